#pragma once

#include "engine/analysis/core/executor.h"
#include "engine/analysis/host/events.h"

namespace cuda_tidy::host {

/// All that comes of running one function by itself. It depends on nothing but what is listed as read.
struct RootResult {
  const Routine* root = nullptr;
  std::unique_ptr<RunValues> values;
  Events events;
  PartialFunctions partial;
  llvm::DenseSet<std::pair<const Routine*, BlockId>> blocksRun;
  /// The functions that were run, and those whose summary or trace was asked for, which covers their callees.
  llvm::SmallSetVector<const Routine*, 8> functionsRead;
  /// The loads for which the whole program was asked what it stores in a global or a member.
  std::vector<Site> originsRead;
};

/// What the parts of the interpreter share while one root runs.
struct Run {
  Run(Analyses& analyses, RootResult& result, size_t steps)
      : analyses(analyses), result(result), terms(result.values->terms), predicates(terms.predicates),
        memory(result.values->memory), objects(result.values->objects), events(result.events),
        budget(result.partial, *result.root, steps, "it is too long to follow memory to its end") {}

  [[nodiscard]] Site here() const { return cursor.site(); }
  [[nodiscard]] Predicate reach() const { return cursor.reach; }
  Path path() {
    return {.values = result.values.get(),
            .reach = predicates.both(reach(), assumed),
            .guardCount = result.values->guards.size()};
  }
  TermId load(TermId address, ScalarType type = pointerType) { return memory.load(address, type, reach()); }
  TermId loadMember(TermId address, std::string_view name, ScalarType type = pointerType) {
    return load(terms.member(address, symbolOf(name)), type);
  }
  Pointee describe(TermId pointer) { return objects.describe(pointer, reach()); }
  /// Puts the running paths into a set, or takes them out of it.
  void include(Predicate& paths) { paths = predicates.either(paths, reach()); }
  void exclude(Predicate& paths) { paths = predicates.without(paths, reach()); }
  /// What a function's address leads to.
  Target targetOf(TermId function) {
    const Term term = terms[terms.given(function, reach())];
    const Program& program = analyses.program();
    return term.kind == TermKind::Function
               ? program.target(program.routines()[term.number >> 32], static_cast<uint32_t>(term.number))
               : Target();
  }

  Analyses& analyses;
  RootResult& result;
  Terms& terms;
  Predicates& predicates;
  Memory& memory;
  Objects& objects;
  Events& events;
  Budget budget;
  Cursor cursor;
  /// The tests of the running loops that were taken to hold without becoming part of the reach.
  Predicate assumed = Predicate::Always;
  /// The paths on which a call has failed.
  Predicate failed = Predicate::Never;
};

/// A call of a function that has a model.
struct ModelCall {
  const Model& model;
  const Callee& callee;
  /// With a method's object first. A reference to a number or a handle has been loaded.
  llvm::SmallVector<TermId, 8> arguments;
  llvm::ArrayRef<Argument> passing;

  /// `undefined` for a position that is absent.
  [[nodiscard]] TermId operator[](int position) const {
    return position >= 0 && position < std::ssize(arguments) ? arguments[position] : undefined;
  }
};

} // namespace cuda_tidy::host

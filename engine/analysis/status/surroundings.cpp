#include "engine/analysis/status/surroundings.h"

#include "engine/analysis/callbacks.h"

#include <llvm/ADT/SetVector.h>

namespace cuda_tidy {
namespace {

bool catches(const Function& function) {
  return llvm::any_of(function.blocks, std::mem_fn(&Block::isHandler));
}

bool isInParallelRegion(Site site, const EditableFile& file) {
  const Span place = site.get().span;
  return llvm::any_of(site.routine->facts().parallelDirectives, [&](Span directive) {
    return site.function().extent.contains(directive) && directive.file == place.file &&
           directive.begin < place.begin &&
           file.tokenAt(place.begin) <= file.endOfStatement(file.tokenAt(directive.end));
  });
}

} // namespace

bool SurroundingsFinder::startsTeardown(const Routine& routine) const {
  const Function& function = *routine.function;
  const llvm::StringRef name = function.name;
  const llvm::StringRef last = name.substr(name.rfind(':') + 1);
  // Libraries call these by name: they are the protocols of allocators and memory resources.
  if (name.contains('~') || function.runsAtExit || last.starts_with("operator delete") ||
      (function.isMethod &&
       llvm::is_contained({"deallocate", "do_deallocate", "deallocate_async", "deallocate_sync", "destroy"},
                          last)))
    return true;
  // A smart pointer's type is all that names its deleter.
  const bool fitsDeleter = last == "operator()" && function.parameterCount == 2 &&
                           function.result == ScalarType() && function.variables[1].type == pointerType;
  const Program& program = analyses_.program();
  return (fitsDeleter && routine.callers.empty() &&
          !referenceUsedAs(program, routine, CallbackUse::AtOnce)) ||
         referenceUsedAs(program, routine, CallbackUse::Later) ||
         referenceUsedAs(program, routine, CallbackUse::InUnseenCode);
}

std::vector<Site> SurroundingsFinder::possibleCallers(const Routine& routine) const {
  std::vector<Site> callers = analyses_.program().indirectCallers(routine);
  llvm::append_range(callers, routine.callers);
  llvm::append_range(callers, routine.references);
  return callers;
}

SurroundingsFinder::Reach SurroundingsFinder::reachOf(const Routine& routine) {
  const auto [known, isNew] = reaches_.try_emplace(&routine);
  if (!isNew) return known->second;
  const auto isReached = [&](auto isSuch, auto goesOn) {
    llvm::SmallSetVector<const Routine*, 16> reached;
    reached.insert(&routine);
    for (size_t next = 0; next < reached.size(); ++next) {
      const Routine& each = *reached[next];
      if (!goesOn(each)) continue;
      if (isSuch(each)) return true;
      for (const Site caller : possibleCallers(each)) reached.insert(caller.routine);
    }
    return false;
  };
  return known->second = {
             .isTeardown = isReached([&](const Routine& each) { return startsTeardown(each); },
                                     [](const Routine&) { return true; }),
             .forbidsThrow = isReached(
                 [](const Routine& each) { return each.function->cannotThrow || each.function->hasCLinkage; },
                 [&](const Routine& each) { return &each == &routine || !catches(*each.function); })};
}

Surroundings SurroundingsFinder::of(Site site, const EditableFile& file) {
  const Routine& routine = *site.routine;
  const Reach reach = reachOf(routine);
  return {.isTeardown = reach.isTeardown,
          .forbidsThrow = reach.forbidsThrow || !routine.facts().hasExceptions,
          .isNoexcept = routine.function->cannotThrow,
          .isParallel = isInParallelRegion(site, file),
          // Any library may include a header.
          .isInProgram = site.get().span.file == 0 && analyses_.program().isInExecutable(*routine.unit)};
}

} // namespace cuda_tidy

#include "engine/analysis/status/output_tests.h"

#include "engine/ir/control_flow.h"
#include "engine/models/models.h"

#include <set>

namespace cuda_tidy {
namespace {

/// A release follows the test that guards it within this many blocks.
constexpr BlockId guardedBlocks = 4;

/// The variable, member or pointer that an address lies in.
const Op& holderOf(const Routine& routine, const Op& address) {
  const Op* op = &address;
  while (op->kind == OpKind::Element || op->kind == OpKind::Storage ||
         (op->kind == OpKind::Member && routine.facts().members[op->number].identity == 0))
    op = &routine.function->operand(*op, 0);
  return *op;
}

/// Identifies a global or a member in the whole program; 0 for anything else.
uint64_t slotOf(const Program& program, const Routine& routine, const Op& holder) {
  if (holder.kind == OpKind::Member) return routine.facts().members[holder.number].identity;
  return holder.kind == OpKind::Global
             ? reinterpret_cast<uintptr_t>(program.definitionOf(routine, holder.number).second)
             : 0;
}

/// The key of a holder in `Locals`, or `none`.
uint32_t localOf(const Function& function, const Op& holder) {
  if (holder.kind == OpKind::Local) return 2 * holder.number;
  const uint32_t pointer = variableOf(function, holder);
  return pointer == none ? none : (2 * pointer) + 1;
}

} // namespace

class OutputTests::Search {
public:
  /// `isPreset`: the output was given a value before the call.
  Search(OutputTests& tests, bool isPointer, bool isPreset)
      : tests_(tests), program_(tests.analyses_.program()), isPointer_(isPointer), isPreset_(isPreset) {}

  /// Whether what `writer` leaves at `address` is tested afterwards.
  bool isTestedAt(Site writer, const Op& address) {
    const Routine& routine = *writer.routine;
    const Function& function = *routine.function;
    const Op& holder = holderOf(routine, address);
    if (!seen_.emplace(&routine, &holder).second) return false;
    const auto isTestedLater = [&](Site load) {
      return (load.routine != &routine || mayFollow(writer, load.op)) && isTested(load);
    };
    if (const uint64_t slot = slotOf(program_, routine, holder); slot != 0)
      return llvm::any_of(tests_.loadsOf(slot), [&](Site load) {
        return (isPointer_ || load.routine == &routine) &&
               program_.canLink(*routine.unit, *load.routine->unit) && isTestedLater(load);
      });
    const auto& loads = tests_.localsOf(routine).loads;
    const auto own = localOf(function, holder) == none ? loads.end() : loads.find(localOf(function, holder));
    const bool isFound = own != loads.end() && llvm::any_of(own->second, [&](OpId load) {
                           return isTestedLater({&routine, load});
                         });
    // An output that the caller asked for.
    const uint32_t parameter = variableOf(function, holder);
    return isFound ||
           (parameter < function.parameterCount &&
            llvm::any_of(
                routine.callers,
                [&](Site caller) {
                  return parameter + 1 < caller.get().operandCount &&
                         isTestedAt(caller, caller.function().operand(caller.get(), parameter + 1));
                }));
  }

private:
  [[nodiscard]] bool mayFollow(Site first, OpId second) const {
    const auto& flow = tests_.analyses_.of<ControlFlow>(*first.routine);
    const BlockId loop = flow.loopOf(first.function().blockOf(first.op));
    return second > first.op || (loop != none && second >= first.function().blocks[loop].begin);
  }

  bool isTested(Site value) {
    if (!seen_.emplace(value.routine, &value.get()).second) return false;
    const Routine& routine = *value.routine;
    const Function& function = *routine.function;
    return llvm::any_of(tests_.analyses_.of<Uses>(routine).usersOf(value.op), [&](OpId id) {
      const Op& user = function.ops[id];
      const auto isConstant = [&](OpId operand) { return function.ops[operand].kind == OpKind::Constant; };
      switch (user.kind) {
      case OpKind::Assign:
      case OpKind::Phi:
      case OpKind::Convert:
      case OpKind::Not: return isTested({&routine, id});
      case OpKind::Binary:
        return user.type == boolType &&
               (!isPointer_ || llvm::any_of(function.operandsOf(user), isConstant)) &&
               isTested({&routine, id});
      case OpKind::Branch:
        return !function.blocks[function.blockOf(id)].isAssertion && !guardsRelease({&routine, id});
      case OpKind::Store:
        return function.operandsOf(user)[1] == value.op &&
               isTestedAt({&routine, id}, function.operand(user, 0));
      case OpKind::Return:
        // Callers that are not in sight may take null, or false, for the answer.
        return value.get().type == boolType || (routine.callers.empty() && !function.isMain() && isPreset_) ||
               llvm::any_of(routine.callers, [&](Site caller) { return isTested(caller); });
      default: return false;
      }
    });
  }

  /// As in `if (p) cudaFree(p);`, which deals with no failure.
  [[nodiscard]] bool guardsRelease(Site branch) const {
    const Function& function = branch.function();
    const Block& block = function.blocks[function.blockOf(branch.op)];
    const bool whenNonzero = testedValue(function, function.operandsOf(branch.get())[0]).whenNonzero;
    const BlockId first = block.successors[whenNonzero ? 0 : 1];
    const BlockId end = std::min(first + guardedBlocks, block.successors[whenNonzero ? 1 : 0]);
    for (OpId op = function.blocks[first].begin; first < end && op < function.blocks[end - 1].end; ++op) {
      if (function.ops[op].kind != OpKind::Call || function.callOf(function.ops[op]).status == 0) continue;
      const Target target = program_.target(Site{branch.routine, op});
      return effectOf(target.model) == Effect::Free || has(target.model, Attribute::Releases);
    }
    return false;
  }

  OutputTests& tests_;
  const Program& program_;
  bool isPointer_;
  bool isPreset_;
  std::set<std::pair<const Routine*, const Op*>> seen_;
};

llvm::ArrayRef<Site> OutputTests::loadsOf(uint64_t slot) {
  const Program& program = analyses_.program();
  if (!loads_) {
    loads_.emplace();
    for (const Routine& routine : program.routines())
      if (routine.function->runsOnHost() && !routine.unit->isDeviceView)
        forEachOp(routine, [&](Site site, const Op& op) {
          if (op.kind != OpKind::Load) return;
          if (const uint64_t each =
                  slotOf(program, routine, holderOf(routine, routine.function->operand(op, 0)));
              each != 0)
            (*loads_)[each].push_back(site);
        });
  }
  const auto found = loads_->find(slot);
  return found == loads_->end() ? llvm::ArrayRef<Site>() : llvm::ArrayRef(found->second);
}

const OutputTests::Locals& OutputTests::localsOf(const Routine& routine) {
  const auto [known, isNew] = locals_.try_emplace(routine.id);
  Locals& locals = known->second;
  if (isNew)
    forEachOp(routine, [&](Site site, const Op& op) {
      if (op.kind != OpKind::Load && op.kind != OpKind::Store && op.kind != OpKind::Zero) return;
      const uint32_t local = localOf(*routine.function, holderOf(routine, routine.function->operand(op, 0)));
      if (local != none && op.kind == OpKind::Load) locals.loads[local].push_back(site.op);
      if (local != none && op.kind != OpKind::Load) locals.firstStores.try_emplace(local, site.op);
    });
  return locals;
}

bool OutputTests::existFor(Site call) {
  const Routine& routine = *call.routine;
  const Function& function = *routine.function;
  const Model* model = analyses_.program().target(call).model;
  // What a copy brings is data.
  if (call.get().kind != OpKind::Call ||
      !llvm::is_contained({Effect::None, Effect::Allocate, Effect::Inspect}, effectOf(model)))
    return false;
  for (const auto [index, argument] : llvm::enumerate(function.argumentsOf(call.get()))) {
    const Op& address = function.operand(call.get(), index + 1);
    const Op& holder = holderOf(routine, address);
    const bool isAllocated =
        model && model->effect == Effect::Allocate && std::cmp_equal(index, model->destination);
    if (!argument.isWritable || argument.isObject ||
        ((holder.kind == OpKind::Load || variableOf(function, holder) != none) && !isAllocated))
      continue;

    const bool isPointer = isAllocated || (holder.kind == OpKind::Local &&
                                           function.variables[holder.number].type == pointerType);
    const bool isPreset = holder.kind != OpKind::Local ||
                          localsOf(routine).firstStores.lookup_or(localOf(function, holder), none) < call.op;
    if ((isPointer || isPreset) && Search(*this, isPointer, isPreset).isTestedAt(call, address)) return true;
  }
  return false;
}

} // namespace cuda_tidy

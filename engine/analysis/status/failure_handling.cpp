#include "engine/analysis/status/failure_handling.h"

#include "engine/analysis/lost_code.h"
#include "engine/analysis/status/failure_paths.h"
#include "engine/analysis/status/output_tests.h"
#include "engine/analysis/status/status_flow.h"
#include "engine/ir/control_flow.h"
#include "engine/models/models.h"

namespace cuda_tidy {
namespace {

constexpr int deepestCaller = 3;

Effect effectOf(const Program& program, Site site) { return effectOf(program.modelAt(site)); }

/// The ops that the unit's own checkers are used on, unless those let the program carry on silently.
llvm::DenseSet<OpId> checkedOps(const Routine& routine) {
  llvm::DenseSet<OpId> ops;
  const uint32_t index = routine.function - routine.facts().functions.data();
  for (const Checker& checker : routine.facts().checkers)
    if (checker.mayStop || checker.reaction == Checker::Reaction::Unknown)
      for (const Checker::Use use : checker.uses)
        if (use.function == index) ops.insert(use.op);
  return ops;
}

} // namespace

std::vector<FailureHandling::Tolerated> FailureHandling::findTolerated(const Routine& routine) {
  std::vector<Tolerated> tolerated;
  const Program& program = analyses_.program();
  const Function& function = *routine.function;
  const llvm::DenseSet<OpId> checked = checkedOps(routine);
  forEachOp(routine, [&](Site site, const Op& op) {
    if (op.kind != OpKind::Call || checked.contains(site.op)) return;
    const Target target = program.target(site);
    // A helper that only clears the error.
    if (target.routine && target.routine->function->blocks.size() <= 2 &&
        llvm::any_of(toleratedIn(*target.routine), std::mem_fn(&Tolerated::isCleared)))
      tolerated.push_back({.op = site.op, .isCleared = true});
    if (function.callOf(op).status == 0 || effectOf(program, site) == Effect::DescribeError) return;
    const StatusUse use = analyses_.get<StatusFlow>().useOf(site);
    const bool isCleared =
        !use.isUsed() && !use.stored && !use.assertion && effectOf(program, site) == Effect::TakeLastError;
    const bool endsProgram = use.isFatal || (use.isReturned && function.isMain());
    if (isCleared || (!endsProgram && (use.test || (use.isReturned && function.result == boolType))))
      tolerated.push_back(
          {.op = site.op, .test = use.test, .isReturned = use.isReturned, .isCleared = isCleared});
  });
  return tolerated;
}

bool FailureHandling::isToleratedAround(Site site, bool returns) {
  const Function& function = site.function();
  const auto& flow = analyses_.of<ControlFlow>(*site.routine);
  const BlockId block = function.blockOf(site.op);
  const BlockId loop = flow.loopOf(block);
  return llvm::any_of(toleratedIn(*site.routine), [&](const Tolerated& each) {
    if (returns && each.isReturned) return false;
    if (each.op > site.op || (loop != none && each.op >= function.blocks[loop].begin)) return true;
    if (!each.test) return !each.isCleared;
    // After an earlier probe, only the path on which it failed is in doubt.
    const BlockId branch = function.blockOf(each.test.op);
    const BlockId failure = FailurePaths::failureEdge(function, branch);
    const auto [first, second] = function.blocks[branch].successors;
    const BlockId success = first == failure ? second : first;
    return failure == none || flow.predecessors(success).size() != 1 || !flow.dominates(success, block);
  });
}

bool FailureHandling::isToleratedByCallers(const Routine& routine, int depth) {
  if (depth == deepestCaller) return false;
  return llvm::any_of(routine.callers, [&](Site call) {
    const auto follows = [&](const Tolerated& each) {
      return each.op > call.op && (!each.isReturned || call.function().result == boolType);
    };
    return llvm::any_of(toleratedIn(*call.routine), follows) ||
           isToleratedByCallers(*call.routine, depth + 1);
  });
}

bool FailureHandling::leavesErrorBehind(const LinkedUnit& unit) {
  const Program& program = analyses_.program();
  if (!leavingErrors_) {
    leavingErrors_.emplace();
    for (const Routine& routine : program.routines()) {
      if (!routine.function->runsOnHost() || routine.unit->isDeviceView ||
          (!leavingErrors_->empty() && leavingErrors_->back() == routine.unit))
        continue;
      bool isLeft = false;
      forEachOp(routine, [&](Site site, const Op& op) {
        const Effect effect = effectOf(program, site);
        isLeft &= effect != Effect::TakeLastError;
        if (op.kind != OpKind::Call || site.function().callOf(op).status != runtimeStatus ||
            !program.target(site).isLibrary())
          return;
        const bool isOptional = has(program.modelAt(site), Attribute::Optional);
        if (!isOptional && effect != Effect::Allocate && effect != Effect::Register) return;
        const StatusUse use = analyses_.get<StatusFlow>().useOf(site);
        const bool carriesOn =
            !use.isReturned &&
            llvm::is_contained(llvm::map_range(toleratedIn(routine), std::mem_fn(&Tolerated::op)), site.op);
        isLeft |=
            carriesOn ||
            (!use.isUsed() && (isOptional || use.isDiscarded || analyses_.get<OutputTests>().existFor(site)));
      });
      if (isLeft) leavingErrors_->push_back(routine.unit);
    }
  }
  return llvm::any_of(*leavingErrors_,
                      [&](const LinkedUnit* other) { return program.canLink(unit, *other); });
}

bool FailureHandling::mayBeExpected(Site site, bool returns) {
  const Target target = analyses_.program().target(site);
  const bool fetches =
      site.get().kind == OpKind::Launch || effectOf(analyses_.program(), site) == Effect::TakeLastError;
  if (fetches
          ? leavesErrorBehind(*site.routine->unit)
          : (target.model && target.model->failsRoutinely()) || analyses_.get<OutputTests>().existFor(site))
    return true;
  if (isToleratedAround(site, returns) || analyses_.get<LostCode>().mayPrecede(*site.routine)) return true;
  const auto [known, isNew] = byCallers_.try_emplace(site.routine);
  if (isNew) known->second = isToleratedByCallers(*site.routine, 0);
  return known->second;
}

} // namespace cuda_tidy

#include "engine/analysis/status/status_flow.h"

#include "engine/analysis/lost_code.h"
#include "engine/analysis/status/failure_paths.h"
#include "engine/ir/control_flow.h"

namespace cuda_tidy {
namespace {

/// Those of the sorted `ops` in [begin, end).
llvm::ArrayRef<OpId> within(llvm::ArrayRef<OpId> ops, OpId begin, OpId end) {
  return {llvm::lower_bound(ops, begin), llvm::lower_bound(ops, end)};
}

} // namespace

void StatusUse::merge(const StatusUse& other) {
  isRead |= other.isRead;
  isFatal |= other.isFatal;
  isDiscarded |= other.isDiscarded;
  if (!assertion) assertion = other.assertion;
}

/// Follows one value within one function.
class StatusFlow::Tracker {
public:
  Tracker(StatusFlow& flow, const Routine& routine)
      : flow_(flow), routine_(routine), function_(*routine.function), uses_(flow.analyses_.of<Uses>(routine)),
        budget_(partial_, routine, mostSteps, "it is too long to follow a status through") {}

  StatusUse follow(OpId source) {
    source_ = source;
    for (pending_.push_back(source); !pending_.empty() && !budget_.isSpent();) {
      const OpId value = pending_.pop_back_val();
      if (seen_.insert(value).second)
        for (const OpId user : uses_.usersOf(value)) followUse(value, user);
    }
    use_.isRead |= budget_.isSpent();
    if (!use_.test) flow_.analyses_.partial.all.merge(partial_.all);
    return use_;
  }

private:
  /// Past this many steps the status counts as read.
  static constexpr size_t mostSteps = 4000;

  void followUse(OpId value, OpId user) {
    const Op& op = function_.ops[user];
    budget_.spend();
    switch (op.kind) {
    case OpKind::Assign:
      if (!use_.stored) {
        use_.stored = {&routine_, user};
        findOverwrite(user);
      }
      [[fallthrough]];
    case OpKind::Phi:
    case OpKind::Binary:
    case OpKind::Not:
    case OpKind::Convert: pending_.push_back(user); break;
    case OpKind::Discard: use_.isDiscarded = true; break;
    case OpKind::Return: use_.isReturned = true; break;
    case OpKind::Branch: followBranch(user); break;
    case OpKind::Call: followArgument(value, user); break;

    default: use_.isRead = true;
    }
  }

  void followBranch(OpId branch) {
    const Block& block = function_.blocks[function_.blockOf(branch)];
    if (block.isAssertion) {
      use_.assertion = {&routine_, branch};
      return;
    }
    use_.isRead = true;
    if (!use_.test) use_.test = {&routine_, branch};
    auto& failures = flow_.analyses_.get<FailurePaths>();
    for (const BlockId successor : block.successors) {
      use_.isFatal |= failures.dies(routine_, successor);
      use_.isReturned |= !failures.dies(routine_, successor) && failures.fails(routine_, successor);
    }
  }

  void followArgument(OpId value, OpId call) {
    const Routine* callee = flow_.analyses_.program().target(Site{&routine_, call}).routine;
    for (const auto [parameter, operand] :
         llvm::enumerate(function_.operandsOf(function_.ops[call]).drop_front())) {
      if (operand != value) continue;
      if (!callee || parameter >= callee->function->parameterCount) {
        use_.isRead = true;
        continue;
      }
      const StatusUse inner = flow_.useOfParameter(*callee, parameter);
      use_.merge(inner);
      if (inner.isReturned) pending_.push_back(call);
      if (!inner.isUsed() && !inner.assertion) use_.ignoredBy = callee;
    }
  }

  /// Whether anything can still overwrite `variable`, from `block` on.
  bool mayBeAssignedFrom(BlockId block, uint32_t variable) {
    return uses_.assignmentsTo(variable).back() >= function_.blocks[block].begin ||
           flow_.analyses_.of<ControlFlow>(routine_).loopOf(block) != none;
  }

  /// Looks along each path from the assignment for another that comes before any read.
  void findOverwrite(OpId assignment) {
    const uint32_t variable = function_.ops[assignment].number;
    llvm::SmallDenseSet<BlockId> visited;
    for (llvm::SmallVector<OpId> places{assignment + 1}; !places.empty() && budget_.spend();) {
      const OpId op = places.pop_back_val();
      const Block& block = function_.blocks[function_.blockOf(op)];
      const llvm::ArrayRef<OpId> others = within(uses_.assignmentsTo(variable), op, block.end);
      if (!within(uses_.readsOf(variable), op, others.empty() ? block.end : others.front() + 1).empty())
        continue;
      if (!others.empty()) noteOverwrite(assignment, others.front());
      if (!others.empty() || uses_.readsOf(variable).empty()) continue;
      for (const BlockId successor : block.successors)
        if (successor != none && mayBeAssignedFrom(successor, variable) && visited.insert(successor).second)
          places.push_back(function_.blocks[successor].begin);
    }
  }

  void noteOverwrite(OpId store, OpId overwrite) {
    if (use_.isOverwrittenOnSomePath) return;
    use_.overwritten = {&routine_, overwrite};
    // Only where both are sure to run: `if (a) status = f(); if (!a) status = g();` loses nothing.
    const auto& flow = flow_.analyses_.of<ControlFlow>(routine_);
    const BlockId from = function_.blockOf(store);
    const BlockId loop = flow.loopOf(from);
    const bool follows = overwrite > store
                             ? flow.dominates(from, function_.blockOf(overwrite))
                             : overwrite == store && loop != none && flow.dominates(from, flow.loopEnd(loop));
    use_.isOverwrittenOnSomePath = follows && function_.operandsOf(function_.ops[store])[0] == source_ &&
                                   function_.operand(function_.ops[overwrite], 0).kind == OpKind::Call;
  }

  StatusFlow& flow_;
  const Routine& routine_;
  const Function& function_;
  const Uses& uses_;
  OpId source_ = none;
  StatusUse use_;
  llvm::SmallVector<OpId> pending_;
  llvm::SmallDenseSet<OpId> seen_;
  /// It matters only if no test of the status was found.
  PartialFunctions partial_;
  Budget budget_;
};

StatusUse StatusFlow::useOf(Site site) { return Tracker(*this, *site.routine).follow(site.op); }

bool StatusFlow::mayFail(Site call) {
  if (call.function().callOf(call.get()).status == 0) return false;
  const Target target = analyses_.program().target(call);
  if (target.routine) return returnsFailure_.of(target.routine);
  // A function that is given a status and is not in sight may be the one that checks it.
  return llvm::none_of(call.function().operandsOf(call.get()), [&](OpId operand) {
    return call.function().ops[operand].type.kind == ScalarType::Status;
  });
}

bool StatusFlow::mayReturnFailure(const Routine& routine) {

  // What was lost may be what dealt with the failure.
  if (analyses_.get<LostCode>().liesBelow(routine)) return false;
  bool result = false;
  forEachOp(routine, [&](Site site, const Op& op) {
    const bool isSource = op.kind == OpKind::Call ? mayFail(site)
                                                  : op.kind == OpKind::Constant &&
                                                        op.type.kind == ScalarType::Status && op.number != 0;
    if (result || !isSource) return;
    const StatusUse use = useOf(site);
    result = use.isReturned && !use.isFatal;
  });
  return result;
}

} // namespace cuda_tidy

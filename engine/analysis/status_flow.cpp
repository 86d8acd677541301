#include "engine/analysis/status_flow.h"

#include "engine/analysis/failure_paths.h"
#include "engine/analysis/lost_code.h"
#include "engine/ir/control_flow.h"

namespace cuda_tidy {
namespace {

/// Those of the sorted `ops` in [begin, end).
llvm::ArrayRef<OpId> within(llvm::ArrayRef<OpId> ops, OpId begin, OpId end) {
  return {llvm::lower_bound(ops, begin), llvm::lower_bound(ops, end)};
}

} // namespace

void Fate::merge(const Fate& other) {
  isRead |= other.isRead;
  isFatal |= other.isFatal;
  isDiscarded |= other.isDiscarded;
  if (!assertion) assertion = other.assertion;
}

/// Follows one value within one function.
class StatusFlow::Tracker {
public:
  Tracker(StatusFlow& flow, const Routine& routine)
      : flow_(flow), routine_(routine), function_(*routine.function),
        uses_(flow.analyses_.of<Uses>(routine)) {}

  Fate fromValue(OpId value) {
    source_ = value;
    pending_.push_back(value);
    return drain();
  }

  Fate fromParameter(uint32_t parameter) {
    if (function_.variables[parameter].isAddressTaken || function_.hasLostCode) return {.isRead = true};
    followVariable(parameter, 0);
    return drain();
  }

private:
  /// Past this many steps the status counts as read.
  static constexpr size_t budget = 4000;

  Fate drain() {
    while (!pending_.empty() && steps_ < budget) {
      const OpId value = pending_.pop_back_val();
      if (seen_.insert(value).second)
        for (const OpId user : uses_.usersOf(value)) followUse(value, user);
    }
    fate_.isRead |= steps_ >= budget;
    if (steps_ >= budget && !fate_.test)
      flow_.analyses_.notePartial(routine_, "it is too long to follow a status through");
    return fate_;
  }

  void followUse(OpId value, OpId user) {
    const Op& op = function_.ops[user];
    ++steps_;
    switch (op.kind) {
    case OpKind::Binary:
    case OpKind::Not:
    case OpKind::Convert: pending_.push_back(user); break;
    case OpKind::Discard: fate_.isDiscarded = true; break;
    case OpKind::Return: fate_.isReturned = true; break;
    case OpKind::Branch: followBranch(user); break;
    case OpKind::Call: followArgument(value, user); break;
    case OpKind::Store:
      if (const uint32_t variable = privateVariable(function_, op); variable != none) {
        if (!fate_.stored && function_.variables[variable].name) fate_.stored = {&routine_, user};
        followVariable(variable, user + 1);
        break;
      }
      [[fallthrough]];
    default: fate_.isRead = true;
    }
  }

  void followBranch(OpId branch) {
    const Block& block = function_.blocks[function_.blockOf(branch)];
    if (block.isAssertion) {
      fate_.assertion = {&routine_, branch};
      return;
    }
    fate_.isRead = true;
    if (!fate_.test) fate_.test = {&routine_, branch};
    auto& failures = flow_.analyses_.get<FailurePaths>();
    for (const BlockId successor : block.successors) {
      fate_.isFatal |= failures.dies(routine_, successor);
      fate_.isReturned |= !failures.dies(routine_, successor) && failures.fails(routine_, successor);
    }
  }

  void followArgument(OpId value, OpId call) {
    const Routine* callee = flow_.analyses_.program().target(Site{&routine_, call}).routine;
    for (const auto [parameter, operand] :
         llvm::enumerate(function_.operandsOf(function_.ops[call]).drop_front())) {
      if (operand != value) continue;
      if (!callee || parameter >= callee->function->parameterCount) {
        fate_.isRead = true;
        continue;
      }
      const Fate inner = flow_.fateOfParameter(*callee, parameter);
      fate_.merge(inner);
      if (inner.isReturned) pending_.push_back(call);
      if (!inner.isUsed() && !inner.assertion) fate_.ignoredBy = callee;
    }
  }

  /// Whether anything can still read or overwrite `variable`, from `block` on.
  bool mattersFrom(BlockId block, uint32_t variable) {
    const auto reachesBlock = [&](llvm::ArrayRef<OpId> ops) {
      return !ops.empty() && ops.back() >= function_.blocks[block].begin;
    };
    return !uses_.loadsOf(variable).empty() &&
           (reachesBlock(uses_.loadsOf(variable)) || reachesBlock(uses_.storesTo(variable)) ||
            reachesBlock(uses_.opaqueOps()) ||
            flow_.analyses_.of<ControlFlow>(routine_).loopOf(block) != none);
  }

  /// Finds the loads that see what `variable` holds just before `start`.
  void followVariable(uint32_t variable, OpId start) {
    llvm::SmallVector<std::pair<OpId, bool>> places{{start, false}};
    llvm::SmallDenseSet<std::pair<BlockId, unsigned>> visited;
    while (!places.empty() && steps_++ < budget) {
      auto [op, wasRead] = places.pop_back_val();
      const Block& block = function_.blocks[function_.blockOf(op)];
      const llvm::ArrayRef<OpId> stores = within(uses_.storesTo(variable), op, block.end);
      const OpId end = stores.empty() ? block.end : stores.front();
      const llvm::ArrayRef<OpId> loads = within(uses_.loadsOf(variable), op, end);
      fate_.isRead |= !within(uses_.opaqueOps(), op, end).empty();
      llvm::append_range(pending_, loads);
      wasRead |= !loads.empty();
      if (!stores.empty()) {
        if (!wasRead) noteOverwrite(start - 1, end);
        continue;
      }
      for (const BlockId successor : block.successors)
        if (successor != none && mattersFrom(successor, variable) &&
            visited.insert({successor, wasRead}).second)
          places.emplace_back(function_.blocks[successor].begin, wasRead);
    }
    // Code that did not compile, or a catch clause, may be what reads it.
    fate_.isRead |= uses_.loadsOf(variable).empty() && !within(uses_.opaqueOps(), start, none).empty();
  }

  void noteOverwrite(OpId store, OpId overwrite) {
    if (!fate_.stored || fate_.stored.op != store || fate_.isOverwrittenOnSomePath) return;
    fate_.overwritten = {&routine_, overwrite};
    // Only where both are sure to run: `if (a) status = f(); if (!a) status = g();` loses nothing.
    const auto& flow = flow_.analyses_.of<ControlFlow>(routine_);
    const BlockId from = function_.blockOf(store);
    const BlockId loop = flow.loopOf(from);
    const bool follows = overwrite > store
                             ? flow.dominates(from, function_.blockOf(overwrite))
                             : overwrite == store && loop != none && flow.dominates(from, flow.loopEnd(loop));
    fate_.isOverwrittenOnSomePath = follows && function_.operandsOf(function_.ops[store])[1] == source_ &&
                                    function_.operand(function_.ops[overwrite], 1).kind == OpKind::Call;
  }

  StatusFlow& flow_;
  const Routine& routine_;
  const Function& function_;
  const Uses& uses_;
  OpId source_ = none;
  Fate fate_;
  llvm::SmallVector<OpId> pending_;
  llvm::SmallDenseSet<OpId> seen_;
  size_t steps_ = 0;
};

Fate StatusFlow::fateOf(Site site) { return Tracker(*this, *site.routine).fromValue(site.op); }

Fate StatusFlow::fateOfParameter(const Routine& routine, uint32_t parameter) {
  // In a recursion, it counts as read.
  const auto [known, isNew] = parameters_.try_emplace({routine.id, parameter}, Fate{.isRead = true});
  if (!isNew) return known->second;
  const Fate fate = Tracker(*this, routine).fromParameter(parameter);
  return parameters_[{routine.id, parameter}] = fate;
}

bool StatusFlow::mayFail(Site call) {
  if (call.function().callOf(call.get()).status == 0) return false;
  const Target target = analyses_.program().target(call);
  if (target.routine) return mayReturnFailure(*target.routine);
  // A function that is given a status and is not in sight may be the one that checks it.
  return llvm::none_of(call.function().operandsOf(call.get()), [&](OpId operand) {
    return call.function().ops[operand].type.kind == ScalarType::Status;
  });
}

bool StatusFlow::mayReturnFailure(const Routine& routine) {
  if (const auto [known, isNew] = mayReturnFailure_.try_emplace(routine.id, false); !isNew)
    return known->second;
  // What was lost may be what dealt with the failure.
  if (analyses_.get<LostCode>().liesBelow(routine)) return false;
  bool result = false;
  forEachOp(routine, [&](Site site, const Op& op) {
    const bool isSource = op.kind == OpKind::Call ? mayFail(site)
                                                  : op.kind == OpKind::Constant &&
                                                        op.type.kind == ScalarType::Status && op.number != 0;
    if (result || !isSource) return;
    const Fate fate = fateOf(site);
    result = fate.isReturned && !fate.isFatal;
  });
  return mayReturnFailure_[routine.id] = result;
}

} // namespace cuda_tidy

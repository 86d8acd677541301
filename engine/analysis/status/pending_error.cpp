#include "engine/analysis/status/pending_error.h"

#include "engine/analysis/callbacks.h"
#include "engine/analysis/lost_code.h"
#include "engine/analysis/status/failure_paths.h"
#include "engine/analysis/status/status_flow.h"
#include "engine/ir/control_flow.h"
#include "engine/models/models.h"

#include <set>

namespace cuda_tidy {
namespace {

/// A walk that takes more steps without passing a checkpoint ends with no answer.
constexpr size_t stepBudget = 20000;
/// A prime, so that checkpoints do not keep falling on the same op of a repeated statement.
constexpr OpId checkpointSpacing = 61;
/// How many ops from a launch a flag counts as set beside it.
constexpr OpId flagReach = 256;
constexpr size_t mostCallersKept = 32;

Symbol mix(Symbol first, Symbol second) { return (first * 0x9e3779b97f4a7c15) ^ (second + (first >> 29)); }

Symbol variableKey(int64_t variable) {
  return mix(mix(static_cast<Symbol>(OpKind::Load), 0), mix(static_cast<Symbol>(OpKind::Local), variable));
}

/// Equal for conditions that are written alike. Assignments between them are ignored, which can only hide a
/// path.
Symbol conditionKey(const Function& function, OpId value, int depth = 0) {
  const Op& op = function.ops[value];
  if (op.kind == OpKind::Unknown || depth > 8) return mix(none, value);
  if (const uint32_t variable = variableOf(function, op); variable != none) return variableKey(variable);
  Symbol key = mix(static_cast<Symbol>(op.kind),
                   op.kind == OpKind::Call ? 0 : op.number + static_cast<int>(op.operation));
  for (const OpId operand : function.operandsOf(op))
    key = mix(key, conditionKey(function, operand, depth + 1));
  return key;
}

/// The last block that tests each condition.
struct LastTests {
  explicit LastTests(const Function& function) {
    for (BlockId block = 0; block < function.blocks.size(); ++block)
      if (const Op& last = function.terminator(block); last.kind == OpKind::Branch)
        blocks[conditionKey(function, testedValue(function, function.operandsOf(last)[0]).value)] = block;
  }
  llvm::DenseMap<Symbol, BlockId> blocks;
};

} // namespace

void PendingError::Outcomes::merge(const Outcomes& later) {
  isChecked |= later.isChecked;
  if (later.loss) loss = later.loss;
  if (later.doubtfulLoss) doubtfulLoss = later.doubtfulLoss;
  if (later.returns) returns = later.returns;
  if (later.returnsFailure) returnsFailure = later.returnsFailure;
}

PendingError::Conditions PendingError::conditionsAt(Site site) {
  const Function& function = site.function();
  const BlockId block = function.blockOf(site.op);
  const auto& flow = analyses_.of<ControlFlow>(*site.routine);
  Conditions known;
  for (const ControlFlow::Guard guard : flow.guardsOf(block)) {
    // A loop's condition does change.
    const BlockId other = function.blocks[guard.branch].successors[guard.holds ? 1 : 0];
    if (const BlockId loop = flow.loopOf(guard.branch); loop != none && other > flow.loopEnd(loop)) continue;
    const Tested tested = testedValue(function, function.operandsOf(function.terminator(guard.branch))[0]);
    const uint32_t variable = variableOf(function, function.ops[tested.value]);
    const llvm::ArrayRef<OpId> stores =
        variable == none ? llvm::ArrayRef<OpId>() : analyses_.of<Uses>(*site.routine).assignmentsTo(variable);
    if (!stores.empty() && stores.back() > site.op) continue;
    known.try_emplace(conditionKey(function, tested.value), guard.holds == tested.whenNonzero);
  }
  // A flag that is set beside the launch.
  const OpId end = std::min(function.blocks[block].end, site.op + flagReach);
  for (OpId id = site.op - std::min(site.op - function.blocks[block].begin, flagReach); id < end; ++id) {
    const Op& op = function.ops[id];
    if (op.kind == OpKind::Assign && op.type.bits == 1 && function.operand(op, 0).kind == OpKind::Constant)
      known[variableKey(op.number)] = function.operand(op, 0).number != 0;
  }
  return known;
}

/// Follows every path from one op to the end of its function, in source order.
class PendingError::Walk {
public:
  Walk(PendingError& errors, const Routine& routine, const Conditions& known, Deadline deadline)
      : errors_(errors), routine_(routine), function_(*routine.function),
        flow_(errors.analyses_.of<ControlFlow>(routine)), known_(known), deadline_(deadline),
        budget_(errors.analyses_.partial, routine, stepBudget,
                "it is too long to follow the last error through") {}

  Outcomes from(OpId start) {
    const size_t provisionalReads = errors_.callees_.provisionalReads();
    pending_.emplace(start, false);
    while (!pending_.empty() && !found_.loss) {
      const auto [op, entersLoop] = pending_.extract(pending_.begin()).value();
      const BlockId block = function_.blockOf(op);
      if (passes(block, op)) leave(block, entersLoop);
      if (!budget_.isSpent()) continue;
      found_ = {.isChecked = true};
      break;
    }
    for (auto& [checkpoint, before] : llvm::reverse(passed_)) {
      // Within a recursion, a later round may find more.
      if (provisionalReads == errors_.callees_.provisionalReads()) errors_.checkpoints_[checkpoint] = found_;
      before.merge(found_);
      found_ = std::move(before);
    }
    return found_;
  }

private:
  /// Whether the path gets from `op` to the end of its block.
  bool passes(BlockId block, OpId op) {
    for (; op < function_.blocks[block].end; ++op, budget_.spend())
      if ((op % checkpointSpacing == checkpointSpacing - 1 && isKnownFrom(block, op)) ||
          !errors_.step({&routine_, op}, deadline_, found_))
        return false;
    return true;
  }

  /// Takes over what an earlier walk found from here on, or arranges to leave that for later ones.
  bool isKnownFrom(BlockId block, OpId op) {
    // In a loop, what lies ahead includes blocks that this walk has behind it.
    if (flow_.loopOf(block) != none) return false;
    const auto& lastTests = errors_.analyses_.of<LastTests>(routine_).blocks;
    Symbol conditions = 0;
    for (const auto& [key, holds] : known_)
      if (lastTests.contains(key) && lastTests.lookup(key) >= block) conditions += mix(key, holds ? 1 : 2);
    const Checkpoint here{routine_.id, op, deadline_, conditions};
    if (const auto earlier = errors_.checkpoints_.find(here); earlier != errors_.checkpoints_.end()) {
      found_.merge(earlier->second);
      return true;
    }
    if (pending_.empty()) {
      passed_.emplace_back(here, std::exchange(found_, {}));
      budget_.renew();
    }
    return false;
  }

  void leave(BlockId block, bool entersLoop) {
    std::array<BlockId, 2> successors = function_.blocks[block].successors;
    if (const Op& last = function_.terminator(block); last.kind == OpKind::Branch) {
      const Tested tested = testedValue(function_, function_.operandsOf(last)[0]);
      if (const auto truth = known_.find(conditionKey(function_, tested.value)); truth != known_.end())
        successors[truth->second == tested.whenNonzero ? 1 : 0] = none;
      else if (const BlockId failure = FailurePaths::failureEdge(function_, block); failure != none)
        successors[successors[0] == failure ? 0 : 1] = none;
      else if (entersLoop && successors[1] > flow_.loopEnd(block) && successors[0] <= flow_.loopEnd(block))
        successors[1] = none;
    }
    for (const BlockId next : successors) {
      if (next == none || errors_.analyses_.get<FailurePaths>().fails(routine_, next)) continue;
      const bool enters = next > block && flow_.loopEnd(next) != none;
      if (visited_.insert({next, enters}).second) pending_.emplace(function_.blocks[next].begin, enters);
    }
  }

  PendingError& errors_;
  const Routine& routine_;
  const Function& function_;
  const ControlFlow& flow_;
  const Conditions& known_;
  Deadline deadline_;
  /// A loop that is entered is taken to run at least once, so its header is visited in two ways.
  std::set<std::pair<OpId, bool>> pending_;
  llvm::SmallDenseSet<std::pair<BlockId, unsigned>> visited_;
  /// The checkpoints that every remaining path went through, each with what was found since the one before.
  std::vector<std::pair<Checkpoint, Outcomes>> passed_;
  /// Since the last of them.
  Outcomes found_;
  Budget budget_;
};

bool PendingError::step(Site site, Deadline deadline, Outcomes& outcomes) {
  const Op& op = site.get();
  switch (op.kind) {
  case OpKind::Call: return stepIntoCall(site, deadline, outcomes);
  case OpKind::Opaque: outcomes.isChecked = true; return false;
  case OpKind::Launch:
    if (deadline != Deadline::Eventually) outcomes.loss = {.kind = Loss::TooLate, .site = site};
    return deadline == Deadline::Eventually;
  case OpKind::Return:
    (FailurePaths::looksLikeFailure(site.function(), op) ? outcomes.returnsFailure : outcomes.returns) = site;
    return false;
  default: return true;
  }
}

bool PendingError::stepIntoCall(Site call, Deadline deadline, Outcomes& outcomes) {
  const Program& program = analyses_.program();
  Target target = program.target(call);
  const Effect effect = target.model ? target.model->effect : Effect::None;
  const uint8_t status = call.function().callOf(call.get()).status;
  if (effect == Effect::TakeLastError || effect == Effect::PeekLastError) {
    const bool isUsed = !target.isLibrary() || analyses_.get<StatusFlow>().useOf(call).isUsed();
    outcomes.isChecked |= isUsed;
    if (!isUsed && effect == Effect::TakeLastError) outcomes.loss = {.kind = Loss::Discarded, .site = call};
    return !isUsed && effect == Effect::PeekLastError;
  }
  if (effect == Effect::Exit) {
    if (analyses_.get<FailurePaths>().exitsNormally(call))
      outcomes.doubtfulLoss = {.kind = Loss::ProgramEnds, .site = call};
    return false;
  }
  if (target.isLibrary() && status != 0 && deadline != Deadline::Eventually &&
      (deadline == Deadline::Immediately || status != runtimeStatus)) {
    outcomes.loss = {.kind = Loss::TooLate, .site = call};
    return false;
  }
  // Thrust and CUB fetch the last error after their own launches.
  if (runsSkippedCode(call, target) || (target.isLibrary() && has(target.model, Attribute::HasKernels))) {
    outcomes.isChecked = true;
    return false;
  }
  if (target.routine) target.candidates = {target.routine};
  if (target.candidates.empty()) return true;

  // It is not known which candidate runs, so the best one counts.
  std::optional<Outcomes> best;
  const auto rank = [](const Outcomes& each) {
    return std::tuple(each.loss.has_value(), bool(each.returns), !each.isChecked);
  };
  for (const Routine* callee : target.candidates)
    if (Outcomes inner = throughCallee(*callee, call, deadline); !best || rank(inner) < rank(*best))
      best = std::move(inner);
  outcomes.isChecked |= best->isChecked;
  if (best->loss) outcomes.loss = best->loss;
  if (best->doubtfulLoss) outcomes.doubtfulLoss = best->doubtfulLoss;
  return !best->loss && (best->returns || (best->returnsFailure && !best->isChecked));
}

bool PendingError::runsSkippedCode(Site call, const Target& target) {
  if (target.routine || !target.candidates.empty() || target.isLibrary() ||
      effectOf(target.model) != Effect::None)
    return false;
  // A broken signature leaves a declaration whose body was lost.
  return !target.callee || target.callee->isElided || call.routine->facts().lost.hasHostCode ||
         analyses_.get<LostCode>().mayName(*call.routine->unit, wordFor(target.callee->name));
}

PendingError::Outcomes PendingError::throughCallee(const Routine& callee, Site call, Deadline deadline) {
  // A helper often checks only if it is told to.
  std::vector<std::pair<uint32_t, bool>> constants;
  for (const auto [parameter, operand] :
       llvm::enumerate(call.function().operandsOf(call.get()).drop_front())) {
    const Op& argument = call.function().ops[operand];
    if (argument.kind == OpKind::Constant && parameter < callee.function->parameterCount)
      constants.emplace_back(parameter, argument.number != 0);
  }
  return callees_.of({&callee, deadline, std::move(constants)});
}

PendingError::Outcomes PendingError::fromEntry(const Entry& entry) {
  const auto& [routine, deadline, constants] = entry;
  Conditions known;
  for (const auto& [parameter, holds] : constants) known[variableKey(parameter)] = holds;
  return Walk(*this, *routine, known, deadline).from(0);
}

PendingError::Outcomes PendingError::after(Site site, Deadline deadline) {
  const Conditions known = conditionsAt(site);
  Outcomes outcomes = Walk(*this, *site.routine, known, deadline).from(site.op + 1);
  const Site exit = outcomes.returns || outcomes.isChecked ? outcomes.returns : outcomes.returnsFailure;
  if (outcomes.loss || !exit) return outcomes;
  if (deadline == Deadline::Immediately) return {.loss = Loss{.kind = Loss::TooLate, .site = exit}};
  Outcomes outer = returns_.of({site.routine, deadline});
  if (outer.loss && !outer.loss->site) outer.loss->site = exit;
  outer.isChecked |= outcomes.isChecked;
  if (!outer.doubtfulLoss) outer.doubtfulLoss = outcomes.doubtfulLoss;
  return outer;
}

PendingError::Outcomes PendingError::afterReturn(const Routine& routine, Deadline deadline) {

  const Program& program = analyses_.program();
  if (routine.function->isMain()) return {.loss = Loss{.kind = Loss::ProgramEnds}};

  for (const auto& [use, kind] : {std::pair(CallbackUse::FromPython, Loss::ReturnsToPython),
                                  {CallbackUse::OnAnotherThread, Loss::ThreadEnds}})
    if (referenceUsedAs(program, routine, use)) return {.loss = Loss{.kind = kind}};
  std::vector<Site> callers = routine.callers;
  std::erase_if(callers, [](Site site) { return !site.function().runsOnHost(); });
  const bool areGuessed = callers.empty();
  if (callers.empty()) callers = program.indirectCallers(routine);
  // Library code that is handed a function, such as std::for_each, calls it there and then.
  if (callers.empty()) callers = routine.references;
  if (areGuessed && (analyses_.get<LostCode>().mayCall(routine) ||
                     referenceUsedAs(program, routine, CallbackUse::InUnseenCode)))
    return {.isChecked = true};
  if (callers.empty() && !program.hasUsedTwin(routine)) return {.loss = Loss{.kind = Loss::UnknownCaller}};

  Outcomes joined;
  for (const Site caller : callers) {
    if (analyses_.get<FailurePaths>().fails(*caller.routine, caller.function().blockOf(caller.op))) continue;
    Outcomes outcomes = after(caller, deadline);
    if (!outcomes.loss && !outcomes.isChecked) outcomes.loss = outcomes.doubtfulLoss;
    if (areGuessed && !outcomes.loss && outcomes.isChecked) return {.isChecked = true};
    joined.isChecked |= outcomes.isChecked;
    if (!outcomes.loss || joined.loss) continue;
    joined.loss = std::move(outcomes.loss);
    if (caller.get().span) joined.loss->callers.insert(joined.loss->callers.begin(), caller);
    if (joined.loss->callers.size() > mostCallersKept) joined.loss->callers.pop_back();
    if (!areGuessed) break;
  }
  return joined;
}

std::optional<PendingError::Loss> PendingError::lossAfter(Site site, Deadline deadline) {
  const Outcomes outcomes = after(site, deadline);
  return outcomes.loss || outcomes.isChecked ? outcomes.loss : outcomes.doubtfulLoss;
}

} // namespace cuda_tidy

#include "checks/analysis/pending_error.h"

#include "checks/analysis/control_flow.h"
#include "checks/analysis/failure_paths.h"
#include "checks/analysis/status_flow.h"
#include "checks/cuda/api.h"

namespace cuda_tidy {
namespace {

/// A walk that takes more steps ends with no answer.
constexpr size_t stepBudget = 20000;

Symbol mix(Symbol first, Symbol second) { return (first * 0x9e3779b97f4a7c15) ^ (second + (first >> 29)); }

Symbol variableKey(int64_t variable) {
  return mix(mix(static_cast<Symbol>(OpKind::Load), 0), mix(static_cast<Symbol>(OpKind::Local), variable));
}

/// Equal for conditions that are written alike. Assignments between them are ignored, which can only hide a
/// path.
Symbol conditionKey(const Function& function, OpId value, int depth = 0) {
  const Op& op = function.ops[value];
  if (op.kind == OpKind::Unknown || depth > 8) return mix(none, value);
  if (const uint32_t variable = accessedVariable(function, op); variable != none)
    return variableKey(variable);
  Symbol key = mix(static_cast<Symbol>(op.kind),
                   op.kind == OpKind::Call ? 0 : op.number + static_cast<int>(op.operation));
  for (const OpId operand : function.operandsOf(op))
    key = mix(key, conditionKey(function, operand, depth + 1));
  return key;
}

} // namespace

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
    known.try_emplace(conditionKey(function, tested.value), guard.holds == tested.whenNonzero);
  }
  // A flag that is set beside the launch.
  for (OpId id = function.blocks[block].begin; id < function.blocks[block].end; ++id) {
    const Op& op = function.ops[id];
    if (op.kind == OpKind::Store && op.type.bits == 1 && function.operand(op, 1).kind == OpKind::Constant)
      if (const uint32_t variable = privateVariable(function, op);
          variable != none && function.variables[variable].name)
        known[variableKey(variable)] = function.operand(op, 1).number != 0;
  }
  return known;
}

PendingError::Outcomes PendingError::walk(const Routine& routine, OpId start, const Conditions& known,
                                          Deadline deadline) {
  const Function& function = *routine.function;
  const auto& flow = analyses_.of<ControlFlow>(routine);
  auto& failures = analyses_.get<FailurePaths>();
  Outcomes outcomes;
  // A loop that is entered is taken to run at least once, so its header is visited in two ways.
  llvm::SmallVector<std::pair<OpId, bool>> pending{{start, false}};
  llvm::SmallDenseSet<std::pair<BlockId, unsigned>> visited;
  for (size_t steps = 0; !pending.empty() && !outcomes.loss;) {
    auto [op, entersLoop] = pending.pop_back_val();
    const BlockId block = function.blockOf(op);
    steps += function.blocks[block].end - op;
    if (steps > stepBudget && deadline == Deadline::Eventually) return {.isChecked = true};
    while (op < function.blocks[block].end && step({&routine, op}, deadline, outcomes)) ++op;
    if (op < function.blocks[block].end) continue;

    std::array<BlockId, 2> successors = function.blocks[block].successors;
    if (const Op& last = function.terminator(block); last.kind == OpKind::Branch) {
      const Tested tested = testedValue(function, function.operandsOf(last)[0]);
      if (const auto truth = known.find(conditionKey(function, tested.value)); truth != known.end())
        successors[truth->second == tested.whenNonzero ? 1 : 0] = none;
      else if (const BlockId failure = FailurePaths::failureEdge(function, block); failure != none)
        successors[successors[0] == failure ? 0 : 1] = none;
      else if (entersLoop && successors[1] > flow.loopEnd(block) && successors[0] <= flow.loopEnd(block))
        successors[1] = none;
    }
    for (const BlockId next : successors) {
      if (next == none || failures.fails(routine, next)) continue;
      const bool enters = next > block && flow.loopEnd(next) != none;
      if (visited.insert({next, enters}).second) pending.emplace_back(function.blocks[next].begin, enters);
    }
  }
  return outcomes;
}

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
  const Effect effect = target.api ? target.api->effect : Effect::None;
  const uint8_t status = call.function().callOf(call.get()).status;
  if (effect == Effect::TakeLastError || effect == Effect::PeekLastError) {
    const bool isUsed = !target.isLibrary() || analyses_.get<StatusFlow>().fateOf(call).isUsed();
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
  if (program.mayHideCudaCalls(target) || (target.isLibrary() && instantiatesKernels(target.callee->name))) {
    outcomes.isChecked = true;
    return false;
  }
  if (target.routine) target.candidates = {target.routine};
  if (target.candidates.empty()) return true;

  // It is not known which candidate runs, so the kindest one counts.
  std::optional<Outcomes> kindest;
  const auto rank = [](const Outcomes& each) {
    return std::tuple(each.loss.has_value(), bool(each.returns), !each.isChecked);
  };
  for (const Routine* callee : target.candidates)
    if (Outcomes inner = throughCallee(*callee, call, deadline); !kindest || rank(inner) < rank(*kindest))
      kindest = std::move(inner);
  outcomes.isChecked |= kindest->isChecked;
  if (kindest->loss) outcomes.loss = kindest->loss;
  if (kindest->doubtfulLoss) outcomes.doubtfulLoss = kindest->doubtfulLoss;
  return !kindest->loss && (kindest->returns || (kindest->returnsFailure && !kindest->isChecked));
}

PendingError::Outcomes PendingError::throughCallee(const Routine& callee, Site call, Deadline deadline) {
  // A helper often checks only if it is told to.
  Conditions known;
  Symbol context = 0;
  for (const auto [parameter, operand] :
       llvm::enumerate(call.function().operandsOf(call.get()).drop_front())) {
    const Op& argument = call.function().ops[operand];
    if (argument.kind != OpKind::Constant || parameter >= callee.function->parameterCount) continue;
    known[variableKey(static_cast<int64_t>(parameter))] = argument.number != 0;
    context = mix(context, (2 * parameter) + (argument.number != 0 ? 1 : 2));
  }
  // A recursion adds no path of its own.
  const auto [summary, isNew] = callees_.try_emplace({callee.id, deadline, context});
  if (isNew) summary->second = walk(callee, 0, known, deadline);
  return summary->second;
}

PendingError::Outcomes PendingError::after(Site site, Deadline deadline) {
  Outcomes outcomes = walk(*site.routine, site.op + 1, conditionsAt(site), deadline);
  const Site exit = outcomes.returns || outcomes.isChecked ? outcomes.returns : outcomes.returnsFailure;
  if (outcomes.loss || !exit) return outcomes;
  if (deadline == Deadline::Immediately) return {.loss = Loss{.kind = Loss::TooLate, .site = exit}};
  Outcomes outer = afterReturn(*site.routine, deadline);
  if (outer.loss && !outer.loss->site) outer.loss->site = exit;
  outer.isChecked |= outcomes.isChecked;
  if (!outer.doubtfulLoss) outer.doubtfulLoss = outcomes.doubtfulLoss;
  return outer;
}

PendingError::Outcomes PendingError::afterReturn(const Routine& routine, Deadline deadline) {
  const auto [summary, isNew] = returns_.try_emplace({routine.id, deadline});
  if (!isNew) return summary->second;
  const Program& program = analyses_.program();
  if (routine.function->isMain()) return summary->second = {.loss = Loss{.kind = Loss::ProgramEnds}};

  std::vector<Site> callers = routine.callers;
  std::erase_if(callers, [](Site site) { return !site.function().runsOnHost(); });
  const bool areGuessed = callers.empty();
  if (callers.empty()) callers = program.indirectCallers(routine);
  // Library code that is handed a function, such as std::for_each, calls it there and then.
  if (callers.empty()) callers = routine.references;
  if (callers.empty() && !program.hasUsedTwin(routine))
    return summary->second = {.loss = Loss{.kind = Loss::UnknownCaller}};

  Outcomes joined;
  for (const Site caller : callers) {
    if (analyses_.get<FailurePaths>().fails(*caller.routine, caller.function().blockOf(caller.op))) continue;
    Outcomes outcomes = after(caller, deadline);
    if (!outcomes.loss && !outcomes.isChecked) outcomes.loss = outcomes.doubtfulLoss;
    if (areGuessed && !outcomes.loss && outcomes.isChecked) return summary->second = {.isChecked = true};
    joined.isChecked |= outcomes.isChecked;
    if (!outcomes.loss || joined.loss) continue;
    joined.loss = std::move(outcomes.loss);
    if (caller.get().span) joined.loss->callers.insert(joined.loss->callers.begin(), caller);
    if (!areGuessed) break;
  }
  return summary->second = joined;
}

std::optional<PendingError::Loss> PendingError::lossAfter(Site site, Deadline deadline) {
  const Outcomes outcomes = after(site, deadline);
  return outcomes.loss || outcomes.isChecked ? outcomes.loss : outcomes.doubtfulLoss;
}

} // namespace cuda_tidy

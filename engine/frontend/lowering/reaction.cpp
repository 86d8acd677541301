#include "engine/frontend/lowering/reaction.h"

#include "engine/ir/arithmetic.h"
#include "engine/ir/control_flow.h"
#include "engine/models/models.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SetVector.h>

namespace cuda_tidy {
namespace {

using Value = std::optional<int64_t>;

/// Small enough for every status type.
constexpr int64_t someFailure = 7;
constexpr size_t mostSteps = 20000;
constexpr size_t deepestCall = 6;

/// Follows every path that one value of the status allows.
class ProbeRun {
public:
  ProbeRun(const Unit& unit, const Function& probe, int64_t status, bool isLastError)
      : unit_(unit), status_(status), isLastError_(isLastError) {
    const Ending ending = run(probe, {}, 0);
    returnsEarly = ending.returns;
    returnsSuccess = ending.value == 0;
  }

  llvm::SmallSetVector<const Op*, 2> fetches;
  /// The calls of functions without a body, and those among them that are given the status.
  llvm::SmallSetVector<const Callee*, 8> calls;
  llvm::SmallSetVector<const Callee*, 4> receivers;
  bool goesOn = false;
  bool stops = false;
  bool mayThrow = false;
  bool callsCuda = false;
  bool isLost = false;
  bool returnsEarly = false;
  bool returnsSuccess = false;

private:
  struct Ending {
    bool returns = false;
    Value value;
  };
  struct Path {
    BlockId block = 0;
    BlockId from = none;
    llvm::SmallDenseMap<OpId, Value> values;

    llvm::SmallDenseMap<BlockId, unsigned> visits;
  };

  // NOLINTBEGIN(misc-no-recursion): bounded by deepestCall
  Ending run(const Function& function, llvm::ArrayRef<Value> arguments, size_t depth) {
    Ending ending;
    std::vector<Path> paths(1);
    for (const auto [parameter, value] : llvm::enumerate(arguments)) paths[0].values[parameter] = value;
    const ControlFlow flow(function);
    while (!paths.empty() && !isLost) {
      Path path = std::move(paths.back());
      paths.pop_back();
      if (++path.visits[path.block] > 2 || !runBlock(function, flow, path, depth)) continue;
      const Block& block = function.blocks[path.block];
      const Op& last = function.terminator(path.block);
      const Value operand = last.operandCount == 0 ? Value() : path.values[function.operandsOf(last)[0]];
      if (last.kind == OpKind::Return)
        ending = {.returns = true, .value = !ending.returns || ending.value == operand ? operand : Value()};
      if (last.kind == OpKind::Abort) {
        stops = true;
        mayThrow |= !followsCall(function, block);
      }
      for (const auto [index, successor] : llvm::enumerate(block.successors)) {
        // NDEBUG removes an assert, so it decides nothing.
        const bool isRuledOut = operand && !block.isAssertion && (*operand != 0) != (index == 0);
        if (successor == none || isRuledOut) continue;
        paths.push_back(path);
        paths.back().from = std::exchange(paths.back().block, successor);
      }
    }
    return ending;
  }

  /// Otherwise its Abort is a throw.
  static bool followsCall(const Function& function, const Block& block) {
    return block.end - block.begin > 1 && function.ops[block.end - 2].kind == OpKind::Call;
  }

  /// Whether the path reaches the terminator.
  bool runBlock(const Function& function, const ControlFlow& flow, Path& path, size_t depth) {
    const size_t edge =
        llvm::find(flow.predecessors(path.block), path.from) - flow.predecessors(path.block).begin();
    for (OpId id = function.blocks[path.block].begin; id < function.blocks[path.block].end; ++id) {
      const Op& op = function.ops[id];
      isLost |= ++steps_ > mostSteps || op.kind == OpKind::Opaque || op.kind == OpKind::Launch;
      if (op.kind == OpKind::Parameter) continue;
      llvm::SmallVector<Value> operands;
      for (const OpId operand : function.operandsOf(op)) operands.push_back(path.values[operand]);
      const Ending result = op.kind == OpKind::Call
                                ? call(function, op, llvm::ArrayRef(operands).drop_front(), depth)
                                : Ending{.returns = true, .value = evaluate(function, op, operands, edge)};
      if (!result.returns) return false;
      path.values[id] = result.value;
    }
    return true;
  }

  Ending call(const Function& function, const Op& op, llvm::ArrayRef<Value> arguments, size_t depth) {
    const Op& named = function.operand(op, 0);
    if (named.kind != OpKind::Function) {
      mayThrow = true;
      return {.returns = true};
    }
    const Callee& callee = unit_.callees[named.number];
    const llvm::StringRef name = callee.name;
    const Model* model = callee.isLibrary ? findModel(name) : nullptr;
    const Effect effect = model ? model->effect : Effect::None;
    const bool fetchesLastError = effect == Effect::TakeLastError || effect == Effect::PeekLastError;
    if (isLastError_ ? fetchesLastError && fetches.empty() : name.starts_with(probeStatus)) {
      fetches.insert(&op);
      return {.returns = true, .value = status_};
    }
    goesOn |= name.starts_with(probeEnd);
    if (name.starts_with(probeEnd) || name == "__assert_fail") return {};
    if (callee.definition != none && depth < deepestCall)
      return run(unit_.functions[callee.definition], arguments, depth + 1);
    callsCuda |= function.callOf(op).status != 0 && effect != Effect::DescribeError;
    mayThrow |=
        !callee.isLibrary || (name.contains("::") && !name.starts_with("std::")) || name.contains("throw");
    calls.insert(&callee);
    if (llvm::is_contained(arguments, Value(status_))) receivers.insert(&callee);
    return {.returns = true};
  }
  // NOLINTEND(misc-no-recursion)

  static Value evaluate(const Function& function, const Op& op, llvm::ArrayRef<Value> operands, size_t edge) {
    if (op.kind == OpKind::Assign || op.kind == OpKind::Phi)
      return operands[op.kind == OpKind::Phi ? edge : 0];
    if (op.kind == OpKind::Constant) return op.number;
    const Value first = operands.empty() ? Value() : operands.front();
    const Value second = operands.empty() ? Value() : operands.back();
    if (!first || !second) return std::nullopt;
    switch (op.kind) {
    case OpKind::Binary: return fold(op.operation, *first, *second, function.operand(op, 0).type);
    case OpKind::Not: return *first == 0 ? 1 : 0;
    case OpKind::Convert: return wrap(*first, op.type);
    default: return std::nullopt;
    }
  }

  const Unit& unit_;
  int64_t status_;
  bool isLastError_;
  size_t steps_ = 0;
};

} // namespace

std::optional<Checker> withReaction(Checker checker, const Unit& unit, const Function& probe) {
  const bool isLastError = checker.form != Checker::Form::Wrapper;
  const ProbeRun success(unit, probe, 0, isLastError);
  const ProbeRun failure(unit, probe, someFailure, isLastError);
  // One that also synchronizes would change the program's timing, and break a stream capture.
  if (success.isLost || success.stops || success.returnsEarly || success.callsCuda || !success.goesOn)
    return std::nullopt;
  if (failure.isLost || failure.fetches.size() != 1 || failure.returnsSuccess) return std::nullopt;

  using enum Checker::Reaction;
  checker.mayThrow = failure.mayThrow;
  checker.mayStop = failure.stops;
  const auto delegate =
      llvm::find_if(failure.receivers, [&](const Callee* callee) { return success.calls.contains(callee); });
  if (failure.returnsEarly) {
    checker.reaction = Returns;
  } else if (!failure.goesOn) {
    checker.reaction = Stops;
  } else if (failure.stops || failure.calls.size() > success.calls.size()) {
    checker.reaction = Reports;
  } else if (delegate != failure.receivers.end()) {
    checker.reaction = Delegates;
    checker.delegate = (*delegate)->symbol;
  } else {
    return std::nullopt;
  }
  return checker;
}

} // namespace cuda_tidy

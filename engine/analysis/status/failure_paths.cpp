#include "engine/analysis/status/failure_paths.h"

#include "engine/analysis/lost_code.h"
#include "engine/ir/control_flow.h"
#include "engine/models/models.h"

namespace cuda_tidy {

BlockId FailurePaths::failureEdge(const Function& function, BlockId block) {
  const Op& branch = function.terminator(block);
  if (branch.kind != OpKind::Branch) return none;
  const std::array<BlockId, 2>& successors = function.blocks[block].successors;
  if (function.blocks[successors[1]].isHandler) return successors[1];
  const Tested tested = testedValue(function, function.operandsOf(branch)[0]);
  if (function.ops[tested.value].type.kind != ScalarType::Status) return none;
  return successors[tested.whenNonzero ? 0 : 1];
}

bool FailurePaths::looksLikeFailure(const Function& function, const Op& returning) {
  if (returning.operandCount == 0 || function.operand(returning, 0).kind != OpKind::Constant) return false;
  const bool zeroFails = function.result.bits == 1 || function.result.kind == ScalarType::Pointer;
  return zeroFails == (function.operand(returning, 0).number == 0);
}

bool FailurePaths::passesOnFailure(const Routine& routine, BlockId block) {
  const Function& function = *routine.function;
  const auto& uses = analyses_.of<Uses>(routine);
  return llvm::any_of(analyses_.of<ControlFlow>(routine).guardsOf(block, 4), [&](ControlFlow::Guard guard) {
    if (failureEdge(function, guard.branch) != function.blocks[guard.branch].successors[guard.holds ? 0 : 1])
      return false;
    const OpId tested =
        testedValue(function, function.operandsOf(function.terminator(guard.branch))[0]).value;
    const uint32_t variable = variableOf(function, function.ops[tested]);
    const OpId branch = function.blocks[guard.branch].end - 1;
    return variable != none &&
           llvm::none_of(uses.assignmentsTo(variable), [&](OpId store) { return store > branch; }) &&
           llvm::any_of(uses.readsOf(variable), [&](OpId read) {
             return read > branch && function.ops[read].kind == OpKind::Return;
           });
  });
}

bool FailurePaths::exitsNormally(Site call) const {
  const Model* model = analyses_.program().target(call).model;
  if (!model || model->effect != Effect::Exit || call.get().operandCount < 2) return false;
  const Function& function = call.function();
  const Op& code = function.unconverted(function.operand(call.get(), 1));
  if (code.kind == OpKind::Constant) return code.number == 0;
  // A status or a parameter as the exit code marks a helper for fatal errors.
  return code.type.kind != ScalarType::Status && variableOf(function, code) >= function.parameterCount;
}

FailurePaths::Ending FailurePaths::endingWithin(const Routine& routine, BlockId block) {
  const Function& function = *routine.function;
  for (OpId op = function.blocks[block].begin; op < function.blocks[block].end; ++op) {
    if (function.ops[op].kind == OpKind::Opaque && function.hasLostCode) return Ending::Unknown;
    if (function.ops[op].kind != OpKind::Call) continue;
    if (exitsNormally({&routine, op})) return Ending::Normal;
    const Routine* callee = analyses_.program().target(Site{&routine, op}).routine;
    if (callee && dies(*callee, 0)) return Ending::Dies;
    if (callee && analyses_.get<LostCode>().liesBelow(*callee)) return Ending::Unknown;
  }
  const Op& last = function.terminator(block);
  if (last.kind == OpKind::Abort) return Ending::Dies;
  if (last.kind != OpKind::Return) return Ending::Normal;
  if ((function.isMain() || function.result.kind == ScalarType::Status) && looksLikeFailure(function, last))
    return Ending::ReturnsFailure;
  // A return straight out of the branch that handles a failure.
  const auto guards = analyses_.of<ControlFlow>(routine).guardsOf(block, 1);
  const bool handles =
      !guards.empty() && failureEdge(function, guards[0].branch) ==
                             function.blocks[guards[0].branch].successors[guards[0].holds ? 0 : 1];
  return handles && (last.operandCount == 0 || function.operand(last, 0).kind != OpKind::Constant ||
                     looksLikeFailure(function, last))
             ? Ending::ReturnsFailure
             : Ending::Normal;
}

std::vector<FailurePaths::Ending> FailurePaths::findEndings(const Routine& routine) {
  const std::vector<Block>& blocks = routine.function->blocks;
  std::vector endings(blocks.size(), Ending::Normal);
  const auto& flow = analyses_.of<ControlFlow>(routine);
  // Backwards. A loop goes on to whatever follows the exit at its top; without one it goes on normally.
  const auto endingVia = [&](BlockId from, BlockId to) {
    if (to > from) return endings[to];
    const BlockId exit = blocks[to].successors[1];
    return exit != none && exit > flow.loopEnd(to) ? endings[exit] : Ending::Normal;
  };
  for (BlockId block = blocks.size(); block-- > 0;) {

    endings[block] = endingWithin(routine, block);
    const auto [first, second] = blocks[block].successors;
    if (endings[block] == Ending::Normal && first != none)
      endings[block] = std::min(endingVia(block, first), endingVia(block, second == none ? first : second));
  }
  // A main that always returns 1 is not reporting a failure by that.
  if (endings[0] == Ending::ReturnsFailure || (endings[0] == Ending::Dies && routine.function->isMain()))
    std::ranges::fill(endings, Ending::Normal);
  // Nor is code that always runs on a path of failure.
  for (BlockId block = 0; endings[block] == Ending::Unknown;) {
    endings[block] = Ending::Normal;
    const auto [first, second] = blocks[block].successors;
    if (first == none || second != none) break;
    block = first;
  }
  return endings;
}

} // namespace cuda_tidy

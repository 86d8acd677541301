#include "engine/ir/control_flow.h"

namespace cuda_tidy {

ControlFlow::ControlFlow(const Function& function)
    : function_(function), predecessors_(function.blocks.size()), dominators_(function.blocks.size(), none),
      guarded_(function.blocks.size()), loopEnds_(function.blocks.size(), none),
      loops_(function.blocks.size(), none) {
  for (const auto [id, block] : llvm::enumerate(function.blocks))
    for (const BlockId successor : block.successors)
      if (block.isReachable && successor != none) predecessors_[successor].push_back(id);
  findDominators();
  findLoops();
}

/// Cooper, Harvey and Kennedy's method. Source order stands in for reverse postorder.
void ControlFlow::findDominators() {
  dominators_[0] = 0;
  for (BlockId block = 1; block < dominators_.size(); ++block) {
    BlockId common = none;
    // From the last, so that many jumps to one label climb the tree once between them.
    for (BlockId other : llvm::reverse(predecessors_[block])) {
      // An edge back to a loop's header cannot change what dominates it, short of a jump into the loop.
      if (other >= block) continue;
      while (common != none && common != other)
        (common > other ? common : other) = dominators_[std::max(common, other)];
      common = other;
    }
    dominators_[block] = common == none ? 0 : common;
    const bool isGuarded =
        predecessors_[block].size() == 1 && function_.terminator(dominators_[block]).kind == OpKind::Branch;
    guarded_[block] = isGuarded ? block : guarded_[dominators_[block]];
  }
}

void ControlFlow::findLoops() {
  std::vector<BlockId> open;
  for (BlockId block = 0; block < loops_.size(); ++block) {
    while (!open.empty() && loopEnds_[open.back()] < block) open.pop_back();
    if (!predecessors_[block].empty() && predecessors_[block].back() >= block) {
      hasLoops_ = true;
      open.push_back(block);
      loopEnds_[block] = block;
      // A goto can make loops overlap. The outer one then grows to hold the inner.
      for (const BlockId header : open)
        loopEnds_[header] = std::max(loopEnds_[header], predecessors_[block].back());
    }
    if (!open.empty()) loops_[block] = open.back();
  }
}

bool ControlFlow::dominates(BlockId dominator, BlockId block) const {
  while (block > dominator) block = dominators_[block];
  return block == dominator;
}

llvm::SmallVector<ControlFlow::Guard> ControlFlow::guardsOf(BlockId block, size_t limit) const {
  llvm::SmallVector<Guard> guards;
  for (block = guarded_[block]; block != 0 && guards.size() < limit; block = guarded_[dominators_[block]]) {
    const BlockId above = dominators_[block];
    guards.push_back({.branch = above, .holds = function_.blocks[above].successors[0] == block});
  }
  return guards;
}

Uses::Uses(const Function& function)
    : users_(function.ops.size()), loads_(function.variables.size()), stores_(function.variables.size()) {
  for (const Block& block : function.blocks) {
    for (OpId id = block.begin; block.isReachable && id < block.end; ++id) {
      const Op& op = function.ops[id];
      if (op.kind == OpKind::Opaque) opaque_.push_back(id);
      for (const OpId operand : function.operandsOf(op))
        if (users_[operand].empty() || users_[operand].back() != id) users_[operand].push_back(id);
      if (const uint32_t variable = accessedVariable(function, op); variable != none)
        (op.kind == OpKind::Load ? loads_ : stores_)[variable].push_back(id);
    }
  }
}

uint32_t accessedVariable(const Function& function, const Op& op) {
  if (op.kind != OpKind::Load && op.kind != OpKind::Store) return none;
  const Op& address = function.operand(op, 0);
  return address.kind == OpKind::Local ? address.number : none;
}

uint32_t privateVariable(const Function& function, const Op& op) {
  const uint32_t variable = accessedVariable(function, op);
  return variable == none || function.variables[variable].isAddressTaken ? none : variable;
}

OpId onlyValueOf(const Function& function, const Uses& uses, const Op& load) {
  const uint32_t variable = privateVariable(function, load);
  if (variable == none || variable < function.parameterCount || uses.storesTo(variable).size() != 1)
    return none;
  return function.operandsOf(function.ops[uses.storesTo(variable).front()])[1];
}

Tested testedValue(const Function& function, OpId condition) {
  Tested tested{.value = condition, .whenNonzero = true};
  const auto isZero = [&](OpId id) {
    return function.ops[id].kind == OpKind::Constant && function.ops[id].number == 0;
  };
  while (true) {
    const Op& op = function.ops[tested.value];
    const llvm::ArrayRef<OpId> operands = function.operandsOf(op);
    const bool compares = op.kind == OpKind::Binary && op.operation == Operator::NotEqual;
    if (op.kind == OpKind::Not) tested.whenNonzero = !tested.whenNonzero;
    if (op.kind == OpKind::Not || op.kind == OpKind::Convert || (compares && isZero(operands[1])))
      tested.value = operands[0];
    else if (compares && isZero(operands[0]))
      tested.value = operands[1];
    else
      return tested;
  }
}

} // namespace cuda_tidy

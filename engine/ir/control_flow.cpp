#include "engine/ir/control_flow.h"

namespace cuda_tidy {

ControlFlow::ControlFlow(const Function& function) : function_(function), nodes_(function.blocks.size()) {
  for (const auto [id, block] : llvm::enumerate(function.blocks))
    for (const BlockId successor : block.successors)
      if (successor != none) nodes_[successor].predecessors.push_back(id);
  findDominators();
  numberDominatorTree();
  findLoops();
}

/// Cooper, Harvey and Kennedy's method. Source order stands in for reverse postorder.
void ControlFlow::findDominators() {
  for (BlockId block = 1; block < nodes_.size(); ++block) {
    Node& node = nodes_[block];
    BlockId common = none;
    // From the last, so that many jumps to one label climb the tree once between them.
    for (BlockId other : llvm::reverse(node.predecessors)) {
      // An edge back to a loop's header cannot change what dominates it, short of a jump into the loop.
      if (other >= block) continue;
      while (common != none && common != other)
        (common > other ? common : other) = nodes_[std::max(common, other)].dominator;
      common = other;
    }
    node.dominator = common == none ? 0 : common;
    const bool isGuarded =
        node.predecessors.size() == 1 && function_.terminator(node.dominator).kind == OpKind::Branch;
    node.guarded = isGuarded ? block : nodes_[node.dominator].guarded;
  }
}

void ControlFlow::numberDominatorTree() {
  for (const Node& node : llvm::reverse(llvm::drop_begin(nodes_)))
    nodes_[node.dominator].dominated += node.dominated;
  std::vector<uint32_t> nextChild(nodes_.size(), 1);
  for (BlockId block = 1; block < nodes_.size(); ++block) {
    Node& node = nodes_[block];
    node.preorder = nodes_[node.dominator].preorder + nextChild[node.dominator];
    nextChild[node.dominator] += node.dominated;
  }
}

void ControlFlow::findLoops() {
  std::vector<BlockId> open;
  for (BlockId block = 0; block < nodes_.size(); ++block) {
    Node& node = nodes_[block];
    while (!open.empty() && loopEnd(open.back()) < block) open.pop_back();
    if (!node.predecessors.empty() && node.predecessors.back() >= block) {
      hasLoops_ = true;
      isReducible_ &= llvm::all_of(node.predecessors,
                                   [&](BlockId from) { return from < block || dominates(block, from); });
      if (!open.empty()) node.outerLoop = open.back();
      open.push_back(block);
      node.loopEnd = block;
      // A goto can make loops overlap. The outer one then grows to hold the inner.
      for (const BlockId header : open)
        nodes_[header].loopEnd = std::max(loopEnd(header), node.predecessors.back());
    }
    if (!open.empty()) node.loop = open.back();
  }
}

llvm::SmallVector<ControlFlow::Guard> ControlFlow::guardsOf(BlockId block, size_t limit) const {
  llvm::SmallVector<Guard> guards;
  for (block = nodes_[block].guarded; block != 0 && guards.size() < limit;
       block = nodes_[nodes_[block].dominator].guarded) {
    const BlockId above = nodes_[block].dominator;
    guards.push_back({.branch = above, .holds = function_.blocks[above].successors[0] == block});
  }
  return guards;
}

Uses::Uses(const Function& function)
    : users_(function.ops.size()), reads_(function.variables.size()),
      assignments_(function.variables.size()) {
  for (const auto [index, op] : llvm::enumerate(function.ops)) {
    const auto add = [id = static_cast<OpId>(index)](llvm::SmallVectorImpl<OpId>& ops) {
      if (ops.empty() || ops.back() != id) ops.push_back(id);
    };
    const uint32_t own = variableOf(function, op);
    if (own != none && op.kind == OpKind::Load) add(reads_[own]);
    if (own != none && (op.kind == OpKind::Store || op.kind == OpKind::Assign)) add(assignments_[own]);
    for (const OpId operand : function.operandsOf(op)) {
      add(users_[operand]);
      const uint32_t read = variableOf(function, function.ops[operand]);
      if (read != none && function.ops[operand].kind != OpKind::Load &&
          (op.kind != OpKind::Phi || read != own))
        add(reads_[read]);
    }
  }
}

uint32_t variableOf(const Function& function, const Op& op) {
  if (op.kind == OpKind::Parameter || op.kind == OpKind::Assign || op.kind == OpKind::Phi) return op.number;
  if (op.kind != OpKind::Load && op.kind != OpKind::Store) return none;
  const Op& address = function.operand(op, 0);
  return address.kind == OpKind::Local ? address.number : none;
}

OpId sourceOf(const Function& function, OpId value) {
  while (function.ops[value].kind == OpKind::Assign || function.ops[value].kind == OpKind::Convert)
    value = function.operandsOf(function.ops[value]).front();
  return value;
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

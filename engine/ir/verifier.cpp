#include "engine/ir/verifier.h"

#include "engine/ir/control_flow.h"
#include "engine/support/text.h"

namespace cuda_tidy {
namespace {

bool isTerminator(const Op& op) { return op.kind >= OpKind::Jump; }

size_t successorCountOf(const Op& op) {
  if (op.kind == OpKind::Branch) return 2;
  return op.kind == OpKind::Jump ? 1 : 0;
}

/// The size of the table that the op's number indexes, if it does.
std::optional<size_t> tableSizeOf(const Unit& unit, const Function& function, const Op& op) {
  switch (op.kind) {
  case OpKind::Parameter: return function.parameterCount;
  case OpKind::Assign:
  case OpKind::Phi:
  case OpKind::Local: return function.variables.size();
  case OpKind::Global: return unit.globals.size();
  case OpKind::Function: return unit.callees.size();
  case OpKind::Member: return unit.members.size();
  case OpKind::Call:
  case OpKind::Launch: return function.calls.size();
  default: return std::nullopt;
  }
}

/// What must hold before the control flow can be worked out.
std::vector<std::string> verifyLayout(const Unit& unit, const Function& function) {
  std::vector<std::string> faults;
  OpId next = 0;
  for (const auto [id, block] : llvm::enumerate(function.blocks)) {
    if (block.begin != next || block.end <= block.begin || block.end > function.ops.size())
      return {text("block {0} does not follow the one before it", id)};
    next = block.end;
    for (const auto [index, successor] : llvm::enumerate(block.successors))
      if (index < successorCountOf(function.terminator(id)) ? successor >= function.blocks.size()
                                                            : successor != none)
        faults.push_back(text("block {0} has the wrong successors", id));
  }
  if (next == 0 || next != function.ops.size()) return {"the blocks do not cover the ops"};
  for (const auto [id, op] : llvm::enumerate(function.ops)) {
    if (isTerminator(op) != (id + 1 == function.blocks[function.blockOf(id)].end))
      faults.push_back(text("%{0}: a block ends with its only terminator", id));
    if (const auto size = tableSizeOf(unit, function, op); size && std::cmp_greater_equal(op.number, *size))
      faults.push_back(text("%{0} names something that does not exist", id));
    if (op.firstOperand + op.operandCount > function.operands.size() ||
        llvm::any_of(function.operandsOf(op), [&](OpId operand) { return operand >= function.ops.size(); }))
      faults.push_back(text("%{0} has an operand that does not exist", id));
  }
  return faults;
}

} // namespace

std::vector<std::string> verify(const Unit& unit, const Function& function) {
  std::vector<std::string> faults = verifyLayout(unit, function);
  if (!faults.empty()) return faults;
  const ControlFlow flow(function);
  for (const auto [id, op] : llvm::enumerate(function.ops)) {
    const BlockId block = function.blockOf(id);
    const bool isPhi = op.kind == OpKind::Phi;
    if ((op.kind == OpKind::Parameter) != (id < function.parameterCount))
      faults.push_back(text("%{0}: the parameters come first", id));
    if (op.kind == OpKind::Local && !function.variables[op.number].isInMemory)
      faults.push_back(text("%{0} is the address of a variable that is not in memory", id));
    if (isPhi && (op.operandCount != flow.predecessors(block).size() ||
                  (id != function.blocks[block].begin && function.ops[id - 1].kind != OpKind::Phi))) {
      faults.push_back(text("%{0}: a phi starts its block, and has a value for each predecessor", id));
      continue;
    }
    for (const auto [index, operand] : llvm::enumerate(function.operandsOf(op))) {
      const BlockId user = isPhi ? flow.predecessors(block)[index] : block;
      if (flow.isReducible() &&
          (!flow.dominates(function.blockOf(operand), user) || (!isPhi && operand >= id)))
        faults.push_back(text("%{0} uses %{1}, which is not computed on every path to it", id, operand));
    }
  }
  return faults;
}

} // namespace cuda_tidy

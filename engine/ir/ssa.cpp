// Braun and others' construction, one variable at a time.

#include "engine/ir/ssa.h"

#include "engine/ir/control_flow.h"

namespace cuda_tidy {
namespace {

/// Past this many steps, the remaining variables stay in memory.
constexpr size_t mostSteps = 4'000'000;

void dropUnreachableBlocks(Function& function) {
  std::vector<BlockId> newIds(function.blocks.size(), none);
  for (std::vector<BlockId> pending{0}; !pending.empty();) {
    const BlockId next = pending.back();
    pending.pop_back();
    if (next != none && std::exchange(newIds[next], 0) == none)
      llvm::append_range(pending, function.blocks[next].successors);
  }
  std::vector<Block> kept;
  for (const auto [block, id] : llvm::zip(function.blocks, newIds)) {
    if (id == none) continue;
    id = kept.size();
    kept.push_back(block);
  }
  for (Block& block : kept)
    for (BlockId& successor : block.successors)
      if (successor != none) successor = newIds[successor];
  function.blocks = std::move(kept);
}

/// New ops are first appended to the function, and then all ops are put in order.
class Converter {
public:
  explicit Converter(Function& function)
      : function_(function), flow_(function), leadingOps_(function.blocks.size()),
        blocks_(function.blocks.size()) {}

  void run() {
    const std::vector<llvm::SmallVector<Access, 4>> accesses = findAccesses();
    replacements_.assign(function_.ops.size(), none);
    for (uint32_t index = 0; index < function_.parameterCount; ++index)
      addValueOf(index, OpKind::Parameter, 0);
    undefined_ = add({.kind = OpKind::Undefined}, 0);
    for (const auto [index, variable] : llvm::enumerate(function_.variables)) {
      variable.isInMemory |= steps_ > mostSteps || (keepsNamedVariables_ && variable.name);
      if (!variable.isInMemory)
        promote(index, accesses[index]);
      else if (index < function_.parameterCount)
        storeParameter(index);
    }
    reorder();
  }

private:
  struct Access {
    OpId op;
    BlockId block;
  };
  /// What is known of `variable` in one block.
  struct BlockValues {
    uint32_t variable = none;
    OpId atEntry = none;
    OpId lastStored = none;
  };

  std::vector<llvm::SmallVector<Access, 4>> findAccesses() {
    std::vector<llvm::SmallVector<Access, 4>> accesses(function_.variables.size());
    keepsNamedVariables_ = !flow_.isReducible();
    for (const auto [index, block] : llvm::enumerate(function_.blocks)) {
      if (flow_.predecessors(index).size() > UINT16_MAX) steps_ = mostSteps + 1;
      for (OpId id = block.begin; id < block.end; ++id) {
        keepsNamedVariables_ |= function_.ops[id].kind == OpKind::Opaque;
        if (const uint32_t variable = variableOf(function_, function_.ops[id]); variable != none)
          accesses[variable].push_back({id, static_cast<BlockId>(index)});
      }
    }
    return accesses;
  }

  OpId add(const Op& op, BlockId block) {
    function_.ops.push_back(op);
    replacements_.push_back(none);
    return leadingOps_[block].emplace_back(function_.ops.size() - 1);
  }

  OpId addValueOf(uint32_t variable, OpKind kind, BlockId block) {
    return add({.kind = kind, .type = function_.variables[variable].type, .number = variable}, block);
  }

  void setOperands(OpId id, llvm::ArrayRef<OpId> operands) {
    function_.ops[id].firstOperand = function_.operands.size();
    function_.ops[id].operandCount = operands.size();
    llvm::append_range(function_.operands, operands);
  }

  void storeParameter(uint32_t index) {
    const Variable& variable = function_.variables[index];
    const OpId address = add({.kind = OpKind::Local, .type = pointerType, .number = index}, 0);
    setOperands(add({.kind = OpKind::Store, .type = variable.type, .number = variable.bytes}, 0),
                {address, leadingOps_[0][index]});
  }

  BlockValues& valuesIn(BlockId block) {
    if (blocks_[block].variable != variable_) blocks_[block] = {.variable = variable_};
    return blocks_[block];
  }

  void promote(uint32_t variable, llvm::ArrayRef<Access> accesses) {
    variable_ = variable;
    storingBlocks_.clear();
    llvm::SmallVector<Access> loadsAtEntry;
    for (const auto [id, block] : accesses) {
      Op& op = function_.ops[id];
      if (op.kind == OpKind::Load) {
        if ((replacements_[id] = valuesIn(block).lastStored) == none) loadsAtEntry.push_back({id, block});
        continue;
      }
      valuesIn(block).lastStored = id;
      storingBlocks_.push_back(block);
      op = {.kind = OpKind::Assign,
            .type = function_.variables[variable].type,
            .operandCount = 1,
            .firstOperand = op.firstOperand + 1,
            .span = op.span,
            .number = variable};
      if (!function_.variables[variable].name) replacements_[id] = function_.operandsOf(op).front();
    }
    phis_.clear();
    for (const auto [id, block] : loadsAtEntry) {
      const OpId value = valueAtEntry(block);
      replacements_[id] = value;
    }
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows in the loop.
    for (size_t next = 0; next < phis_.size(); ++next) {
      const auto [phi, block] = phis_[next];
      llvm::SmallVector<OpId> operands;
      for (const BlockId from : flow_.predecessors(block))
        operands.push_back(valuesIn(from).lastStored != none ? valuesIn(from).lastStored
                                                             : valueAtEntry(from));
      steps_ += operands.size();
      setOperands(phi, operands);
    }
    for (const Access phi : llvm::reverse(phis_)) removeIfTrivial(phi.op);
  }

  /// Blocks are in source order, so the paths from a block's dominator to it stay between the two, or in its
  /// loop.
  [[nodiscard]] bool isStoredOnWayTo(BlockId block) const {
    const BlockId last = flow_.loopEnd(block) != none ? flow_.loopEnd(block) : block - 1;
    const auto next = std::ranges::upper_bound(storingBlocks_, flow_.immediateDominator(block));
    return flow_.predecessors(block).size() > 1 && next != storingBlocks_.end() && *next <= last;
  }

  OpId valueAtEntry(BlockId block) {
    llvm::SmallVector<BlockId> passed;
    OpId value = none;
    for (; (value = valuesIn(block).atEntry) == none; ++steps_) {
      passed.push_back(block);
      if (block == 0)
        value = variable_ < function_.parameterCount ? leadingOps_[0][variable_] : undefined_;
      else if (isStoredOnWayTo(block))
        value = phis_.emplace_back(Access{addValueOf(variable_, OpKind::Phi, block), block}).op;
      else
        value = valuesIn(block = flow_.immediateDominator(block)).lastStored;
      if (value != none) break;
    }
    for (const BlockId each : passed) valuesIn(each).atEntry = value;
    return value;
  }

  void removeIfTrivial(OpId phi) {
    OpId only = none;
    for (const OpId operand : function_.operandsOf(function_.ops[phi])) {
      const OpId value = resolve(operand);
      if (value == phi) continue;
      if (only != none && only != value) return;
      only = value;
    }
    replacements_[phi] = only;
  }

  [[nodiscard]] OpId resolve(OpId id) const {
    while (replacements_[id] != none) id = replacements_[id];
    return id;
  }

  void reorder() {
    std::vector<OpId> newIds(function_.ops.size(), none);
    std::vector<Op> ops;
    const auto keep = [&](OpId id) {
      const Op& op = function_.ops[id];
      if (replacements_[id] != none ||
          (op.kind == OpKind::Local && !function_.variables[op.number].isInMemory))
        return;
      newIds[id] = ops.size();
      ops.push_back(op);
    };
    for (const auto [block, leading] : llvm::zip(function_.blocks, leadingOps_)) {
      const OpId first = std::exchange(block.begin, ops.size());
      llvm::for_each(leading, keep);
      for (OpId id = first; id < block.end; ++id) keep(id);
      block.end = ops.size();
    }
    std::vector<OpId> operands;
    for (Op& op : ops) {
      const llvm::ArrayRef<OpId> before = function_.operandsOf(op);
      op.firstOperand = operands.size();
      // A value can come from a block that was dropped, such as the rest of an expression that throws.
      for (const OpId operand : before)
        operands.push_back(newIds[newIds[resolve(operand)] != none ? resolve(operand) : undefined_]);
    }
    function_.ops = std::move(ops);
    function_.operands = std::move(operands);
  }

  Function& function_;
  const ControlFlow flow_;
  /// Code that was left out may use any named variable, and a jump into a loop defeats `isStoredOnWayTo`.
  bool keepsNamedVariables_ = false;
  /// By block, the new ops that go before its own.
  std::vector<llvm::SmallVector<OpId, 2>> leadingOps_;
  /// By op, the one that takes its place.
  std::vector<OpId> replacements_;
  OpId undefined_ = none;
  size_t steps_ = 0;

  /// The variable in hand.
  uint32_t variable_ = none;
  std::vector<BlockValues> blocks_;
  std::vector<BlockId> storingBlocks_;
  std::vector<Access> phis_;
};

} // namespace

void convertToSsa(Function& function) {
  dropUnreachableBlocks(function);
  Converter(function).run();
}

} // namespace cuda_tidy

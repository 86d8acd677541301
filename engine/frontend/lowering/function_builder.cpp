#include "engine/frontend/lowering/function_builder.h"

#include "engine/ir/arithmetic.h"
#include "engine/ir/ssa.h"

namespace cuda_tidy {

FunctionBuilder::FunctionBuilder(Function& function) : function_(function) { place(newLabel()); }

OpId FunctionBuilder::add(OpKind kind, llvm::ArrayRef<OpId> operands, int64_t number, ScalarType type,
                          Span span) {
  if (!isOpen_) place(newLabel());
  const bool accesses = kind == OpKind::Load || kind == OpKind::Store;
  for (const OpId operand : operands.drop_front(accesses ? 1 : 0)) {
    const Op& source = function_.ops[operand];
    if (source.kind == OpKind::Local) function_.variables[source.number].isInMemory = true;
  }
  function_.ops.push_back(
      {.kind = kind,
       .type = type,
       .operandCount = static_cast<uint16_t>(std::min<size_t>(operands.size(), UINT16_MAX)),
       .firstOperand = static_cast<uint32_t>(function_.operands.size()),
       .span = span,
       .number = number});
  function_.operands.insert(function_.operands.end(), operands.begin(), operands.end());
  return function_.ops.size() - 1;
}

OpId FunctionBuilder::unknown(llvm::ArrayRef<OpId> operands, ScalarType type) {
  return add(OpKind::Unknown, operands, 0, type);
}

OpId FunctionBuilder::constant(int64_t value, ScalarType type, bool isByteCount) {
  const OpId result = add(OpKind::Constant, {}, value, type);
  function_.ops[result].isByteCount = isByteCount;
  return result;
}

std::optional<int64_t> FunctionBuilder::constantOf(OpId value) const {
  const Op& op = function_.ops[value];
  return op.kind == OpKind::Constant ? std::optional(op.number) : std::nullopt;
}

OpId FunctionBuilder::binary(Operator operation, OpId left, OpId right, ScalarType type, Span span) {
  const std::optional<int64_t> a = constantOf(left);
  const std::optional<int64_t> b = constantOf(right);
  if (a && b)
    if (const auto result = fold(operation, *a, *b, typeOf(left)))
      return constant(*result, type, function_.ops[left].isByteCount || function_.ops[right].isByteCount);
  const OpId result = add(OpKind::Binary, {left, right}, 0, type, span);
  function_.ops[result].operation = operation;
  return result;
}

OpId FunctionBuilder::negation(OpId value) {
  if (const auto known = constantOf(value)) return constant(*known == 0 ? 1 : 0, boolType);
  return add(OpKind::Not, value, 0, boolType);
}

OpId FunctionBuilder::convert(OpId value, ScalarType type, Span span) {
  if (typeOf(value) == type) return value;
  if (const auto known = constantOf(value))
    return constant(wrap(*known, type), type, function_.ops[value].isByteCount);
  if (type == boolType) return binary(Operator::NotEqual, value, constant(0, typeOf(value)), boolType);
  return add(OpKind::Convert, value, 0, type, span);
}

OpId FunctionBuilder::element(OpId address, OpId index, int64_t size) {
  return add(OpKind::Element, {address, index}, size, pointerType);
}

OpId FunctionBuilder::load(OpId address, ScalarType type, int64_t size, Span span) {
  return add(OpKind::Load, address, size, type, span);
}

void FunctionBuilder::store(OpId address, OpId value, int64_t size, Span span) {
  add(OpKind::Store, {address, value}, size, typeOf(value), span);
}

uint32_t FunctionBuilder::addVariable(const Variable& variable) {
  function_.variables.push_back(variable);
  return function_.variables.size() - 1;
}

FunctionBuilder::Label FunctionBuilder::newLabel() {
  placements_.push_back(none);
  return Label(placements_.size() - 1);
}

Block& FunctionBuilder::place(Label label) {
  jump(label);
  placements_[static_cast<uint32_t>(label)] = nextBlock();
  isOpen_ = true;
  return function_.blocks.emplace_back(Block{.begin = static_cast<OpId>(function_.ops.size())});
}

void FunctionBuilder::close(std::array<BlockId, 2> labels) {
  function_.blocks.back().end = function_.ops.size();
  function_.blocks.back().successors = labels;
  isOpen_ = false;
}

void FunctionBuilder::jump(Label target) {
  if (!isOpen_) return;
  add(OpKind::Jump);
  close({static_cast<uint32_t>(target), none});
}

void FunctionBuilder::branch(OpId condition, Label onTrue, Label onFalse, Span span) {
  if (const auto known = constantOf(condition)) {
    jump(*known != 0 ? onTrue : onFalse);
    return;
  }
  add(OpKind::Branch, condition, 0, {}, span);
  close({static_cast<uint32_t>(onTrue), static_cast<uint32_t>(onFalse)});
}

void FunctionBuilder::leave(OpKind kind, llvm::ArrayRef<OpId> operands, Span span) {
  add(kind, operands, 0, {}, span);
  close({none, none});
}

void FunctionBuilder::finish() {
  for (Block& block : function_.blocks) {
    for (BlockId& successor : block.successors) {
      if (successor == none) continue;
      successor = placements_[successor];
      // The label stood in code that did not compile.
      if (successor == none) function_.ops[block.end - 1].kind = OpKind::Abort;
    }
    if (function_.ops[block.end - 1].kind == OpKind::Abort) block.successors = {none, none};
  }
  convertToSsa(function_);
}

} // namespace cuda_tidy

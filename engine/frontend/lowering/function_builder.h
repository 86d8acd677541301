#pragma once

#include "engine/ir/facts.h"

#include <optional>

namespace cuda_tidy {

/// Appends ops and blocks to a Function, folding constants on the way.
class FunctionBuilder {
public:
  /// A block that can be jumped to before it is placed.
  enum class Label : uint32_t {};

  explicit FunctionBuilder(Function& function);

  OpId add(OpKind kind, llvm::ArrayRef<OpId> operands = {}, int64_t number = 0, ScalarType type = {},
           Span span = {});
  OpId unknown(llvm::ArrayRef<OpId> operands = {}, ScalarType type = {});
  OpId constant(int64_t value, ScalarType type = indexType, bool isByteCount = false);
  OpId binary(Operator operation, OpId left, OpId right, ScalarType type, Span span = {});
  OpId negation(OpId value);
  OpId convert(OpId value, ScalarType type, Span span = {});
  OpId local(uint32_t variable) { return add(OpKind::Local, {}, variable, pointerType); }
  OpId element(OpId address, OpId index, int64_t size);
  OpId load(OpId address, ScalarType type, int64_t size, Span span = {});
  void store(OpId address, OpId value, int64_t size, Span span = {});
  uint32_t addVariable(const Variable& variable);
  [[nodiscard]] std::optional<int64_t> constantOf(OpId value) const;
  [[nodiscard]] ScalarType typeOf(OpId value) const { return function_.ops[value].type; }

  Label newLabel();
  /// Starts the label's block here. The block before it falls through.
  Block& place(Label label);
  void jump(Label target);
  void branch(OpId condition, Label onTrue, Label onFalse, Span span = {});
  /// Ends the block with a Return or an Abort.
  void leave(OpKind kind, llvm::ArrayRef<OpId> operands, Span span);
  [[nodiscard]] BlockId nextBlock() const { return function_.blocks.size(); }
  /// Resolves the labels and puts the function into SSA form.
  void finish();

private:
  void close(std::array<BlockId, 2> labels);

  Function& function_;
  std::vector<BlockId> placements_;
  bool isOpen_ = false;
};

} // namespace cuda_tidy

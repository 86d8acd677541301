#include "engine/ir/arithmetic.h"

#include <llvm/Support/MathExtras.h>

namespace cuda_tidy {

int64_t wrap(int64_t value, ScalarType type) {
  if (type.bits == 1) return value != 0 ? 1 : 0;
  if (type.bits == 0 || type.bits >= 64) return value;
  if (type.kind == ScalarType::Signed) return llvm::SignExtend64(value, type.bits);
  return static_cast<int64_t>(value & llvm::maskTrailingOnes<uint64_t>(type.bits));
}

std::optional<int64_t> fold(Operator operation, int64_t left, int64_t right, ScalarType operands) {
  const auto a = static_cast<uint64_t>(left);
  const auto b = static_cast<uint64_t>(right);
  const bool isSigned = operands.kind == ScalarType::Signed;
  const bool less = isSigned ? left < right : a < b;
  const auto result = [&](uint64_t bits) { return wrap(static_cast<int64_t>(bits), operands); };
  switch (operation) {
  case Operator::Add: return result(a + b);
  case Operator::Subtract: return result(a - b);
  case Operator::Multiply: return result(a * b);
  case Operator::Divide:
  case Operator::Remainder:
    if (right == 0 || (left == INT64_MIN && right == -1)) return std::nullopt;
    if (operation == Operator::Divide) return result(isSigned ? left / right : a / b);
    return result(isSigned ? left % right : a % b);
  case Operator::ShiftLeft:
  case Operator::ShiftRight:
    if (b >= 64) return std::nullopt;
    if (operation == Operator::ShiftLeft) return result(a << b);
    return result(isSigned ? left >> b : a >> b);
  case Operator::And: return result(a & b);
  case Operator::Or: return result(a | b);
  case Operator::Xor: return result(a ^ b);
  case Operator::Minimum: return less ? left : right;
  case Operator::Maximum: return less ? right : left;
  case Operator::Less: return less ? 1 : 0;
  case Operator::NotEqual: return a != b ? 1 : 0;
  }
  return std::nullopt;
}

} // namespace cuda_tidy

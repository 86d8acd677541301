#pragma once

#include "engine/ir/facts.h"

#include <optional>

namespace cuda_tidy {

/// `value` as `type` holds it. Unsigned 64-bit values keep their bits.
int64_t wrap(int64_t value, ScalarType type);

/// Applies `operation` to operands of type `operands`. Nothing where the result is undefined.
std::optional<int64_t> fold(Operator operation, int64_t left, int64_t right, ScalarType operands);

constexpr bool isComparison(Operator operation) {
  return operation == Operator::Less || operation == Operator::NotEqual;
}

} // namespace cuda_tidy

#pragma once

#include "engine/analysis/core/terms.h"

#include <map>

namespace cuda_tidy {

/// A sum of products of terms, by the sorted factors of each product. The constant has none.
using Polynomial = std::map<llvm::SmallVector<TermId, 2>, int64_t>;

/// `value` multiplied out, if nothing in it overflows. Nothing if it is too large.
std::optional<Polynomial> polynomialOf(const Terms& terms, TermId value);

/// `factor * symbol + constant`, where `symbol` is a hash of a polynomial, or 0.
struct Linear {
  int64_t factor = 0;
  uint64_t symbol = 0;
  int64_t constant = 0;
  bool operator==(const Linear&) const = default;
};

/// So `w * sizeof(float) * h` and `h * w * 4` are equal.
std::optional<Linear> linearOf(const Terms& terms, TermId value);

} // namespace cuda_tidy

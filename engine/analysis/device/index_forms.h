#pragma once

// The usual ways to size a grid and to number its threads.

#include "engine/analysis/core/terms.h"

namespace cuda_tidy::device {

/// The `n` of `(n + block - 1) / block` or `(n - 1) / block + 1`; else `undefined`.
TermId roundedUpFrom(Terms& terms, TermId grid, TermId block);

/// What `value` grows by with each step of `variable`; `undefined` if it does not grow evenly.
TermId strideIn(Terms& terms, TermId value, TermId variable);

/// Whether the two are one polynomial.
bool areEqual(const Terms& terms, TermId first, TermId second);

} // namespace cuda_tidy::device

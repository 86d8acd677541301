#pragma once

#include "engine/analysis/core/terms.h"

namespace cuda_tidy {

/// Bounds on `value` where `known` holds, if no arithmetic overflows.
Range rangeOf(Terms& terms, TermId value, Predicate known);

} // namespace cuda_tidy

#pragma once

#include "engine/ir/facts.h"

namespace cuda_tidy {

/// Drops the blocks that cannot be reached, adds the Parameter ops, and turns the loads and stores of each
/// variable that need not be in memory into values.
void convertToSsa(Function& function);

} // namespace cuda_tidy

#pragma once

#include "checks/finding.h"

#include <vector>

namespace cuda_tidy {

/// The edits of each finding's first certain fix, sorted, each once. A fix that overlaps an earlier one is
/// left out whole, for the next round.
std::vector<Edit> compatibleEdits(const std::vector<Finding>& findings);

} // namespace cuda_tidy

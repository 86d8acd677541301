#pragma once

#include "checks/finding.h"

#include <vector>

namespace cuda_tidy {

class Sources;

/// Removes the findings that NOLINT comments hide, and returns how many.
size_t removeSuppressed(std::vector<Finding>& findings, Sources& sources);

} // namespace cuda_tidy

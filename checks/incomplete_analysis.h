#pragma once

#include "checks/analysis/facts.h"
#include "checks/finding.h"

namespace cuda_tidy {

/// The one finding for a unit that has problems.
Finding describeProblems(const Unit& unit, bool isAnalysed);

} // namespace cuda_tidy

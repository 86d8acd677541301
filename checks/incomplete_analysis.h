#pragma once

#include "checks/finding.h"
#include "engine/ir/facts.h"

namespace cuda_tidy {

/// The one finding for a unit that has problems. It lies on the first, unless that is in a library or in a
/// file whose findings are not `isShown`.
Finding describeProblems(const Unit& unit, bool isAnalysed,
                         llvm::function_ref<bool(const std::string& file)> isShown);

} // namespace cuda_tidy

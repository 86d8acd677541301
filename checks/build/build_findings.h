#pragma once

#include "checks/check.h"
#include "engine/toolchain/verdict.h"

namespace cuda_tidy {

/// What is wrong with the build for one cause: once for each set of flags, naming all its GPUs.
std::vector<Finding> buildFindings(const Build& build, Sources& sources, Cause cause);

/// The logic of the check that reports `cause`.
template <Cause cause> void reportBuildFaults(CheckContext& context) {
  for (Finding& finding : buildFindings(context.build, context.sources, cause))
    context.report(std::move(finding));
}

} // namespace cuda_tidy

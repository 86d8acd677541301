#pragma once

#include "checks/build/verdict.h"
#include "checks/check.h"

namespace cuda_tidy {

/// Reports what is wrong with the build for one cause: once for each set of flags, naming all its GPUs.
void reportBuildFaults(CheckContext& context, Cause cause);

} // namespace cuda_tidy

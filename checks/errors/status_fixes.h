#pragma once

#include "checks/check.h"
#include "engine/analysis/status/status_flow.h"

namespace cuda_tidy {

// Each gives one fix, or none where no edit is safe.

/// Checks the status of `call`, which is lost as `use` says.
std::vector<Fix> fixesForCall(const CheckContext& context, Site call, const StatusUse& use);

/// Checks the last error straight after `launch`.
std::vector<Fix> fixesForLaunch(const CheckContext& context, Site launch);

} // namespace cuda_tidy

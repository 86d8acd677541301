#pragma once

#include "engine/analysis/host/run.h"

namespace cuda_tidy::host {

/// The runs that cover the reported code from every caller in the program, and all their events.
struct HostRuns : Events {
  explicit HostRuns(Analyses& analyses);
  std::vector<RootResult> roots;
};

} // namespace cuda_tidy::host

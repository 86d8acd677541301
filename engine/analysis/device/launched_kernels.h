#pragma once

#include "engine/analysis/device/launched_kernel.h"

#include <deque>

namespace cuda_tidy::device {

/// The reported kernels, each under a few of its launches, or under none if it has none in sight.
class LaunchedKernels {
public:
  explicit LaunchedKernels(Analyses& analyses);
  std::deque<LaunchedKernel> all;

private:
  void addUnlaunched(Analyses& analyses, const Routine& kernel);

  std::deque<host::RunValues> ownValues_;
  std::deque<host::Launch> ownLaunches_;
};

} // namespace cuda_tidy::device

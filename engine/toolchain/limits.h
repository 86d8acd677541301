#pragma once

#include "engine/toolchain/versions.h"

#include <array>
#include <cstdint>

namespace cuda_tidy {

/// The largest launch that a GPU accepts: a row of limits.tsv.
struct LaunchLimits {
  int64_t threadsPerBlock = 0;
  /// x, y and z.
  std::array<int64_t, 3> block{};
  std::array<int64_t, 3> grid{};
  int64_t sharedBytes = 0;
  /// After cudaFuncSetAttribute has raised the kernel's limit.
  int64_t sharedBytesOptIn = 0;
  int64_t parameterBytes = 0;
  /// False if the row is from memory, which does not justify an error. `parameterBytes` is always documented.
  bool verified = false;
};

/// Nothing for a capability that the table lacks.
std::optional<LaunchLimits> launchLimits(Capability capability, ToolkitVersion toolkit);
/// The limits of the GPU that allows the most, which no launch can pass anywhere.
LaunchLimits widestLaunchLimits();

} // namespace cuda_tidy

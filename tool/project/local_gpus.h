#pragma once

#include "engine/toolchain/build.h"

#include <optional>
#include <vector>

namespace cuda_tidy {

/// Both are empty on a machine without NVIDIA's driver.
struct LocalMachine {
  /// One for each kind of GPU.
  std::vector<TargetGpu> gpus;
  std::optional<DriverVersion> driver;
};

/// Asked once for each process, and without starting CUDA where something cheaper answers.
const LocalMachine& localMachine();

} // namespace cuda_tidy

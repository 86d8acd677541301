#pragma once

#include "checks/build/compile_command.h"

#include <string>
#include <vector>

namespace cuda_tidy {

/// A compute capability: 90 is 9.0.
using Capability = int;

struct TargetGpu {
  std::string name;
  /// More than one where boards of different kinds were sold under one name.
  std::vector<Capability> capabilities;
};

struct BuildUnit {
  const CompileCommand* command = nullptr;
  bool hasDeviceCode = false;
};

/// How the reported files are compiled, and for which GPUs.
struct Build {
  std::vector<BuildUnit> units;
  std::vector<TargetGpu> gpus;
};

/// The virtual architectures that the command compiles device code for, ascending. Never empty for CUDA.
std::vector<Capability> virtualArchitectures(const CompileCommand& command);

} // namespace cuda_tidy

#pragma once

#include "engine/toolchain/compile_command.h"

#include <optional>
#include <string>
#include <vector>

namespace cuda_tidy {

struct TargetGpu {
  std::string name;
  /// More than one where boards of different kinds were sold under one name.
  std::vector<Capability> capabilities;
  bool operator==(const TargetGpu&) const = default;
};

struct BuildUnit {
  const CompileCommand* command = nullptr;
  bool hasDeviceCode = false;
};

/// How the reported files are compiled, and for which GPUs.
struct Build {
  std::vector<BuildUnit> units;
  std::vector<TargetGpu> gpus;
  /// --toolkit, which replaces the version of every command's own.
  std::optional<ToolkitVersion> toolkit;
  /// The driver that the targets run, if it is known.
  std::optional<DriverVersion> driver;
  /// The GPUs of this machine, where a command says -arch=native.
  std::vector<Capability> nativeCapabilities;
  /// The compile_commands.json in use, if any.
  std::string database;
  /// For the summary: what is not checked, and how to turn it on.
  std::vector<std::string> notices;
};

/// The virtual architectures that the command compiles device code for, ascending, and among equals the one
/// with the most features last. Never empty for CUDA.
std::vector<Architecture> virtualArchitectures(const CompileCommand& command);

/// The flags that, appended to the command, give it code for each target GPU that it fails on.
/// Empty if none fails, or if no flag helps.
std::vector<std::string> flagsToAdd(const Build& build, const CompileCommand& command);

} // namespace cuda_tidy

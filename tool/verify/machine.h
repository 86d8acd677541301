#pragma once

#include "engine/toolchain/build.h"
#include "tool/run/lint.h"

namespace cuda_tidy {

/// What programs are built with, and run on.
struct Machine {
  std::string nvcc;
  /// The GPUs, the driver and nvcc's toolkit.
  Build build;
  /// The same, for a lint.
  TargetOptions targets;
  /// Flags that give code for those GPUs, and flags that give none.
  std::vector<std::string> rightFlags;
  std::vector<std::string> wrongFlags;
  /// Why nothing can run here, and what to do about it.
  std::vector<std::string> problems;
};

/// `compiler` is a name or a path. With `buildOnly`, `gpus` may name the targets, and none need be present.
/// `folder` is for temporary files. Throws UserError if there is no nvcc.
Machine inspectMachine(const std::string& compiler, const std::string& cudaPath,
                       const std::vector<std::string>& gpus, bool buildOnly, const std::string& folder);

/// A program of the toolkit, from beside nvcc or else from PATH. Throws UserError.
std::string toolkitProgram(const Machine& machine, const std::string& name);

} // namespace cuda_tidy

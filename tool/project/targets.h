#pragma once

#include "engine/toolchain/build.h"

#include <string>
#include <vector>

namespace cuda_tidy {

struct Project;

/// --gpu, --toolkit and --driver as the user gave them.
struct TargetOptions {
  std::vector<std::string> gpus;
  std::string toolkit;
  std::string driver;
};

/// A Build without its units. GPUs come from `options`, else `settingsGpus`, else this machine.
/// Throws UserError.
Build describeBuild(const TargetOptions& options, const std::vector<std::string>& settingsGpus,
                    const Project& project);

/// Looks up this machine's GPUs if the command builds for `native`.
void resolveNative(const CompileCommand& command, Build& build);

/// Resolves names, `sm_90`, `9.0` and `local`. Throws UserError, with a suggestion, for an unknown one.
std::vector<TargetGpu> resolveGpus(const std::vector<std::string>& names);

} // namespace cuda_tidy

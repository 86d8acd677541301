#pragma once

#include "engine/toolchain/recipe.h"

#include <string>
#include <vector>

namespace cuda_tidy {

/// From best to worst.
enum class Verdict : uint8_t { Native, Jit, Fails, NoBuild };

const char* verdictName(Verdict verdict);

/// What is to blame, which decides the check that reports it.
enum class Cause : uint8_t { None, Flags, Toolkit, Driver, HostFlag };

/// One thing that is true of a recipe on a GPU.
struct Observation {
  Verdict verdict = Verdict::Native;
  Cause cause = Cause::None;
  /// A clause in which <gpu> stands for the GPU, so that GPUs with the same use can share it.
  std::string reason;
  /// Follows the advice to add `wanted`, if there is any.
  std::string fix;
  /// The images that would put it right.
  Images wanted;
  /// False where it rests on an unverified table entry, an assumption, or which board is meant.
  bool certain = true;
  /// Only a device link that the recipe does not show can settle it.
  bool awaitsLink = false;
  Capability capability = 0;

  [[nodiscard]] std::string reasonFor(llvm::StringRef gpus) const;
  [[nodiscard]] std::string advice(const Recipe& recipe, const Build& build) const;
};

/// What holds whatever the GPU is: a refusal, or a host flag at odds with nvcc.
std::vector<Observation> judgeFlags(const Recipe& recipe, const Build& build);

/// Never empty, the worst first. There are several where more than one thing is wrong.
std::vector<Observation> judge(const Recipe& recipe, const TargetGpu& gpu, const Build& build);

/// "H100 (compute capability 9.0)"
std::string gpuLabel(const TargetGpu& gpu, Capability capability);

} // namespace cuda_tidy

#pragma once

// What the stream and device checks ask about host functions.

#include "engine/analysis/analyses.h"
#include "engine/analysis/core/summaries.h"

namespace cuda_tidy {

inline constexpr llvm::StringRef torchCurrentStream = "c10::cuda::getCurrentCUDAStream()";
inline constexpr llvm::StringRef torchStreamHeader = "c10/cuda/CUDAStream.h";

/// Where a lambda is written, or first called; nothing for other functions.
Site siteOfLambda(const Routine& routine);

class TensorCode {
public:
  explicit TensorCode(Analyses& analyses);

  /// Where the function, or a lambda or a helper of it, takes a PyTorch tensor's memory.
  Site tensorUse(const Routine& routine) {
    return units_.contains(&routine.facts()) ? tensorUses_.of(&routine) : Site();
  }
  /// The first op that selects a device for what follows, itself or in a callee.
  Site deviceChoice(const Routine& routine) { return deviceChoices_.of(&routine); }
  /// Most programs have no tensors at all.
  [[nodiscard]] bool exists() const { return !units_.empty(); }

private:
  Site findTensorUse(const Routine& routine);
  Site findDeviceChoice(const Routine& routine);

  const Program& program_;
  llvm::DenseSet<const Unit*> units_;
  Summaries<const Routine*, Site> tensorUses_{
      [this](const Routine* routine) { return findTensorUse(*routine); }};
  Summaries<const Routine*, Site> deviceChoices_{
      [this](const Routine* routine) { return findDeviceChoice(*routine); }};
};

/// Whether the op starts a kernel.
bool isLaunch(const Program& program, Site site);

} // namespace cuda_tidy

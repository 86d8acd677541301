#pragma once

// What the stream and device checks ask about host functions.

#include "engine/analysis/analyses.h"
#include "engine/models/torch.h"

namespace cuda_tidy {

/// Where a lambda is written, or first called; nothing for other functions.
Site siteOfLambda(const Routine& routine);

class TensorCode {
public:
  explicit TensorCode(Analyses& analyses);

  /// Where the function, or a lambda or a helper of it, takes a PyTorch tensor's memory.
  Site tensorUse(const Routine& routine);
  /// The first op that selects a device for what follows, itself or in a callee.
  Site deviceChoice(const Routine& routine);
  /// Most programs have no tensors at all.
  [[nodiscard]] bool exists() const { return !units_.empty(); }

private:
  const Program& program_;
  llvm::DenseSet<const Unit*> units_;
  llvm::DenseMap<const Routine*, Site> tensorUses_;
  llvm::DenseMap<const Routine*, Site> deviceChoices_;
};

/// Whether the op starts a kernel.
bool isLaunch(const Program& program, Site site);

} // namespace cuda_tidy

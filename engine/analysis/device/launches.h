#pragma once

#include "engine/analysis/analyses.h"
#include "engine/analysis/host/events.h"

namespace cuda_tidy::device {

/// What the host's code knows at each kernel's launches.
class Launches {
public:
  explicit Launches(Analyses& analyses);

  /// A kernel of a device view gets the launches of its twin in the host's view.
  [[nodiscard]] llvm::ArrayRef<const host::Launch*> of(const Routine& kernel) const;
  /// Holds the argument's value in every launch.
  [[nodiscard]] Range argument(const Routine& kernel, size_t index) const;
  /// Holds that axis of the grid or of the block in every launch.
  [[nodiscard]] Range size(const Routine& kernel, BuiltinVariable shape, size_t axis) const;

private:
  llvm::DenseMap<std::pair<const Unit*, Symbol>, std::vector<const host::Launch*>> launches_;
};

} // namespace cuda_tidy::device

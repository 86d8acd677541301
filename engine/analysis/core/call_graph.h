#pragma once

#include "engine/analysis/analyses.h"

namespace cuda_tidy {

/// The program's functions in groups that call or refer to each other.
class CallGraph {
public:
  explicit CallGraph(Analyses& analyses);

  /// Each comes after all that lead to it.
  [[nodiscard]] const std::vector<llvm::SmallVector<const Routine*, 1>>& components() const {
    return components_;
  }
  [[nodiscard]] bool areInOneComponent(const Routine& first, const Routine& second) const {
    return componentOf_[first.id] == componentOf_[second.id];
  }

private:
  std::vector<llvm::SmallVector<const Routine*, 1>> components_;
  std::vector<uint32_t> componentOf_;
};

} // namespace cuda_tidy

#pragma once

#include "engine/analysis/analyses.h"

namespace cuda_tidy::memory {

/// What each function does together with all that it calls, which decides whether it is worth following.
class CallSummaries {
public:
  struct Summary {
    /// Its ops and its callees'; the count stops at a large number.
    uint32_t size = 0;
    /// It calls the CUDA API, launches a kernel, or names memory that is not the host's.
    bool usesCuda = false;
    bool usesDynamicShared = false;
    bool hasLoops = false;
  };

  explicit CallSummaries(Analyses& analyses)
      : analyses_(analyses), summaries_(analyses.program().routines().size()) {}
  const Summary& of(const Routine& routine);
  /// Whether the op itself does what `Summary::usesCuda` names.
  [[nodiscard]] bool usesCuda(Site site) const;

private:
  Analyses& analyses_;
  std::vector<std::optional<Summary>> summaries_;
};

} // namespace cuda_tidy::memory

#pragma once

#include "engine/analysis/analyses.h"
#include "engine/analysis/core/summaries.h"

namespace cuda_tidy::host {

/// What each function does together with all that it calls, which decides whether it is worth following.
class CallSummaries {
public:
  struct Summary {
    /// Its ops and its callees'; the count stops at a large number.
    uint32_t size = 0;
    /// It calls the CUDA API, launches a kernel, or names memory that is not the host's.
    bool usesCuda = false;
    bool usesDynamicShared = false;
    /// It asks the runtime where a pointer points.
    bool inspectsPointers = false;
    bool operator==(const Summary&) const = default;
  };

  explicit CallSummaries(Analyses& analyses)
      : analyses_(analyses), summaries_([this](const Routine* routine) { return summarize(*routine); }) {}
  const Summary& of(const Routine& routine) { return summaries_.of(&routine); }
  /// Whether the op itself does what `Summary::usesCuda` names.
  [[nodiscard]] bool usesCuda(Site site) const;

private:
  Summary summarize(const Routine& routine);

  Analyses& analyses_;
  Summaries<const Routine*, Summary> summaries_;
};

} // namespace cuda_tidy::host

#pragma once

#include "checks/analysis/analyses.h"
#include "checks/analysis/memory/events.h"

namespace cuda_tidy::memory {

/// The memory events of the reported code, from every caller in the program.
struct MemoryFlow : Events {
  explicit MemoryFlow(Analyses& analyses);
};

} // namespace cuda_tidy::memory

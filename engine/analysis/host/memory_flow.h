#pragma once

#include "engine/analysis/analyses.h"
#include "engine/analysis/host/events.h"

namespace cuda_tidy::memory {

/// The memory events of the reported code, from every caller in the program.
struct MemoryFlow : Events {
  explicit MemoryFlow(Analyses& analyses);
};

} // namespace cuda_tidy::memory

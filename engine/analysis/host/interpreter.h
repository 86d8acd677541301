#pragma once

#include "engine/analysis/host/run.h"

namespace cuda_tidy::host {

/// Runs one function of the host's code by itself, following calls into their callees.
RootResult runRoot(Analyses& analyses, const Routine& root);

} // namespace cuda_tidy::host

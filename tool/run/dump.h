#pragma once

#include "engine/analysis/analyses.h"

namespace cuda_tidy {

class Sources;

/// The facts of each reported function, and what the verifier finds wrong with those of any function.
std::string dumpFacts(const Program& program, Sources& sources);
/// The events of each run on the host, and the trace of each reported kernel.
std::string dumpEvents(Analyses& analyses, Sources& sources);

} // namespace cuda_tidy

#pragma once

#include "engine/ir/facts.h"

#include <optional>

namespace cuda_tidy {

/// A probe is a function that uses a would-be checker on `probeStatus()`, and then calls `probeEnd()`.
inline constexpr llvm::StringLiteral probeStatus = "cuda_tidy_status";
inline constexpr llvm::StringLiteral probeEnd = "cuda_tidy_end";

/// Runs a probe with success and with a failure, and fills in how the checker reacts. Nothing unless it
/// fetches the status once, lets success pass and does something about a failure.
std::optional<Checker> withReaction(Checker checker, const Unit& unit, const Function& probe);

} // namespace cuda_tidy

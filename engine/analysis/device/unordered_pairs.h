#pragma once

#include "engine/analysis/device/trace.h"

namespace cuda_tidy::device {

/// Two accesses of shared memory that a path joins without passing a barrier, and that conflict if they meet.
struct UnorderedPair {
  uint32_t first = 0;
  uint32_t second = 0;
  /// The loop that the path goes round, or `none`.
  uint32_t repeated = none;
  /// The loops that it leaves, each with whether it first goes back to their start.
  llvm::SmallVector<std::pair<uint32_t, bool>, 2> left;
  /// The lanes of a warp meet on the way.
  bool passesWarpCall = false;
};

inline bool separates(const Event& event) {
  return event.kind == EventKind::Barrier || event.kind == EventKind::Opaque;
}

/// The shared variable that `address` is in; `none` if it may be one of several.
uint32_t sharedVariableOf(const Terms& terms, TermId address);

/// Those within one iteration come first, each kind ordered by its second access.
std::vector<UnorderedPair> unorderedPairs(Trace& trace, bool& isComplete);

} // namespace cuda_tidy::device

#pragma once

#include "checks/wording.h"
#include "engine/analysis/device/divergence.h"

namespace cuda_tidy::device {

/// Adds the calls that lead to `event`.
inline void addCallsTo(Finding& finding, const CheckContext& context, const Kernel& kernel,
                       const Event& event) {
  addCallNotes(finding, context, kernel.trace.callsTo(event));
}

/// Whether those threads, which skip event `index`, do nothing more.
inline bool onlyExit(Kernel& kernel, size_t index, const Arrival& arrival, const Threads& threads) {
  return (threads & ~arrival.run.threadsIn(kernel.trace.idleAfter(index), arrival.iterations).surely).none();
}

/// Adds the condition on which two threads part on the way to event `index`.
inline void addParting(Finding& finding, Kernel& kernel, size_t index, const Arrival& arrival, size_t present,
                       size_t absent) {
  if (const Site branch = partingBranch(kernel, index, arrival, present, absent))
    addNote(finding, branch.location(),
            "this can go one way for " + arrival.run.shape.nameOf(present) + " and the other for " +
                arrival.run.shape.nameOf(absent));
}

} // namespace cuda_tidy::device

#pragma once

#include "engine/analysis/device/block_run.h"

namespace cuda_tidy::device {

/// One moment at which a block's threads are at an event, or elsewhere.
struct Arrival {
  BlockRun& run;
  const Iterations& iterations;
  Threads present;
  /// They are still running, and do not come.
  Threads absent;
};

/// Tries block shapes, inputs and iterations on event `index` until `isFault` accepts one. Threads that meet
/// `excused` do not count as absent.
bool findArrival(Kernel& kernel, size_t index, Predicate excused,
                 llvm::function_ref<bool(const Arrival&)> isFault);

/// The tests on the way to event `index` that depend on the thread, apart from those that only make it exit.
llvm::SmallVector<TermId> divergentTests(Kernel& kernel, size_t index);

/// False if every launch of the kernel is known to bring all the threads of a block to the event, or none of
/// them.
bool launchesAllowParting(Analyses& analyses, Kernel& kernel, const Event& event);

/// Whether some launch is shown to bring only some of a block's threads there.
bool launchesShowParting(Analyses& analyses, Kernel& kernel, const Event& event);

/// The branch that parts the two threads.
Site partingBranch(Kernel& kernel, size_t index, const Arrival& arrival, size_t present, size_t absent);

} // namespace cuda_tidy::device

#pragma once

#include "engine/analysis/device/block_run.h"

namespace cuda_tidy::device {

/// Two threads use one place in shared memory with no barrier between, and one of them writes.
struct Race {
  const Event* first = nullptr;
  const Event* second = nullptr;
  std::string firstThread;
  std::string secondThread;
  const TracedVariable* variable = nullptr;
  /// The second is in the next iteration of a loop.
  bool crossesIterations = false;
};

/// A read of a shared variable that no thread has written any part of.
struct EarlyRead {
  const Event* read = nullptr;
  const TracedVariable* variable = nullptr;
};

/// A block primitive that works in the shared memory of an earlier one, with no barrier between.
struct StorageReuse {
  const Event* first = nullptr;
  const Event* second = nullptr;
};

struct SharedFaults {
  /// At most one for each stretch between barriers.
  std::vector<Race> races;
  std::vector<EarlyRead> earlyReads;
  std::vector<StorageReuse> reuses;
  /// False if a budget ran out before all accesses were compared.
  bool isComplete = true;
};

SharedFaults findSharedFaults(Kernel& kernel);

} // namespace cuda_tidy::device

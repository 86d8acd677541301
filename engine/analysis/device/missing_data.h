#pragma once

#include "engine/analysis/device/block_run.h"

namespace cuda_tidy::device {

/// A thread reads an element of shared memory that only a thread which has exited would have written.
struct MissingData {
  const Event* write = nullptr;
  const Event* read = nullptr;
  std::string writer;
  std::string reader;
};

/// For the barrier that is event `index`, where the threads that meet `exited` leave without coming to it.
std::optional<MissingData> findMissingData(Kernel& kernel, size_t index, Predicate exited);

} // namespace cuda_tidy::device

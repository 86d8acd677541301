#pragma once

#include "engine/analysis/analyses.h"
#include "engine/analysis/device/uniformity.h"

#include <deque>

namespace cuda_tidy::device {

struct BlockShape {
  std::array<int64_t, 3> size{1, 1, 1};
  /// A launch has it. Otherwise it is a guess.
  bool isKnown = false;

  [[nodiscard]] size_t threads() const { return size[0] * size[1] * size[2]; }
  [[nodiscard]] std::array<int64_t, 3> indexOf(size_t rank) const;
  /// "thread 5", or "thread (5, 1)".
  [[nodiscard]] std::string nameOf(size_t rank) const;
  bool operator==(const BlockShape&) const = default;
};

struct Kernel {
  explicit Kernel(Trace traced) : trace(std::move(traced)), uniformity(trace) {}

  /// The shapes that it is launched with. If none is known, `guess` fills in the axes that it uses.
  [[nodiscard]] llvm::SmallVector<BlockShape, 2> shapes(std::array<int64_t, 3> guess) const;

  Trace trace;
  Uniformity uniformity;
  llvm::SmallVector<BlockShape, 2> knownShapes;
  /// The size that each axis has in all launches, or 0.
  std::array<int64_t, 3> agreedSize{};
};

/// The reported kernels, and the device functions that nothing calls, as the device sees them: a few
/// instances of each, from whichever units have them.
class DeviceRoots {
public:
  explicit DeviceRoots(Analyses& analyses);
  std::vector<const Routine*> routines;
  /// The other instances.
  std::vector<const Routine*> skipped;
};

/// The traces of those roots whose threads work together through barriers, warps or shared memory.
class Kernels {
public:
  explicit Kernels(Analyses& analyses);
  std::deque<Kernel> all;
};

} // namespace cuda_tidy::device

#pragma once

#include "engine/analysis/analyses.h"

namespace cuda_tidy::device {

/// How large an integer can get.
struct Magnitude {
  enum Kind : uint8_t {
    /// The program keeps it to `most`.
    Bounded,
    /// It comes from outside, like a size that a caller or a file gives.
    Open,
    Unknown,
  };
  Kind kind = Unknown;
  uint64_t most = 0;
  /// How many open values are multiplied in it.
  uint8_t degree = 0;
  bool hasBlockIndex = false;
  /// The program can reach `most`, which is no mere limit of the hardware or of a type.
  bool isReached = true;
};

/// Bounds values from above, through variables, calls and launches, and without regard to paths.
class Magnitudes {
public:
  explicit Magnitudes(Analyses& analyses) : analyses_(analyses) {}
  /// Arithmetic is taken to be exact, so the result shows an overflow.
  Magnitude of(Site value);

private:
  Magnitude compute(Site value);
  Magnitude ofBuiltin(const Routine& routine, int64_t number);

  Magnitude ofParameter(const Routine& routine, uint32_t parameter);
  Magnitude ofResult(Site call);

  Analyses& analyses_;
  llvm::DenseMap<std::pair<const Routine*, OpId>, Magnitude> known_;
  int depth_ = 0;
};

} // namespace cuda_tidy::device

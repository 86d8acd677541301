#pragma once

#include "engine/analysis/device/kernels.h"

#include <bitset>

namespace cuda_tidy::device {

inline constexpr size_t mostThreads = 1024;
inline constexpr size_t warpSize = 32;

/// By rank.
using Threads = std::bitset<mostThreads>;
/// A value for each thread, one for all of them, or none if it is unknown.
using Lanes = std::vector<int64_t>;
/// Loops, outermost first, and which iteration each is in. The others are in their first.
using Iterations = llvm::SmallVector<std::pair<uint32_t, uint32_t>, 4>;

inline int64_t laneOf(const Lanes& lanes, size_t rank) { return lanes[lanes.size() == 1 ? 0 : rank]; }
/// `mostThreads` if there is none.
size_t firstOf(const Threads& threads);

/// The threads for which something holds. For those between the two sets, it is unknown.
struct Outcome {
  Threads surely;
  Threads possibly;
};

/// Values for what a kernel's code leaves open.
struct Scenario {
  /// The inputs in this set get `value`. The others are large, so that loops run and bounds hold.
  uint64_t inputs = 0;
  int64_t value = 0;
  /// If not 0, those inputs differ from each other.
  uint64_t seed = 0;
  int64_t blockIndex = 0;
  /// Data in memory is 0 or 1, which is safe as an index.
  bool hasSmallData = false;
};

/// A test that all threads agree on, and that no varying value shares an input with.
struct Assumption {
  TermId test = 0;
  bool holds = false;
  /// The scenario says otherwise.
  bool isForced = false;
};

/// Works out terms for each thread of one block. Uniformity says where threads may differ; this shows that
/// two of them do.
class BlockRun {
public:
  BlockRun(Kernel& kernel, BlockShape shape, Scenario scenario);

  /// Assumes whatever uniform tests it takes for some thread to meet `goal`.
  void favour(Predicate goal);
  const Lanes& valueOf(TermId term, const Iterations& iterations);
  Outcome threadsIn(Predicate predicate, const Iterations& iterations);
  /// The threads that get as far as these iterations, if they enter the loops.
  Threads survivors(const Iterations& iterations);

  /// Where an address in shared memory lies.
  struct Place {
    size_t variable;
    int64_t offset;
  };
  static Place placeOf(int64_t address);

  const BlockShape shape;
  const Threads everyone;
  llvm::SmallVector<Assumption> assumptions;

private:
  Lanes compute(TermId id, const Iterations& iterations);
  [[nodiscard]] Lanes builtin(int64_t number) const;
  [[nodiscard]] int64_t inputValue(TermId id, uint64_t identity) const;
  Lanes arbitrary(TermId id, const Iterations& iterations);
  Lanes choice(const Term& term, const Iterations& iterations);
  Lanes vote(const Term& term, const Iterations& iterations);
  Lanes carried(const Term& term, const Iterations& iterations);
  Outcome outcomeOf(TermId test, const Iterations& iterations);
  Outcome walk(Predicate predicate, const Iterations& iterations,
               llvm::SmallDenseMap<Predicate, Outcome>& seen);

  Kernel& kernel_;
  const Terms& terms_;
  Scenario scenario_;
  /// Its values stay in place as it grows.
  std::unordered_map<uint64_t, Lanes> values_;
  size_t work_ = 0;
  int depth_ = 0;
};

} // namespace cuda_tidy::device

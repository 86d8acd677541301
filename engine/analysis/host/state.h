#pragma once

#include "engine/analysis/host/values.h"

namespace cuda_tidy::memory {

struct Range {
  int64_t low = INT64_MIN;
  int64_t high = INT64_MAX;
  [[nodiscard]] bool isExact() const { return low == high; }
};

/// What is kept about objects, or about the path as a whole, besides memory's contents. Each is 0 by default.
enum class Track : uint8_t {
  /// By condition: its truth. By number: its Range.
  Assumed,
  /// By object: 1 while this code must free it, and a Mark once it is freed.
  Life,
  /// By object: a Space that replaces its own, plus 1.
  NewSpace,
  /// By object: a Mark of the work on the GPU that may still use it.
  Pending,
  /// By Flag.
  Flags,
};

/// `FirstUnrecordedMark` is one more than the number of marks when an event was last recorded.
enum Flag : uint8_t { GlobalsEpoch, HasFailed, IsCapturing, FirstUnrecordedMark };

/// All that is known at one point, on all the paths that lead there.
class State {
public:
  explicit State(Values& values) : values_(&values) {}
  [[nodiscard]] size_t size() const { return cells_.size(); }

  ValueId read(Place place);
  void write(Place place, ValueId value);
  /// Sets the whole of the object at `place`: to zeros, to undefined, or to an opaque value.
  void fill(Place place, ValueId value);
  void copy(Place destination, Place source);
  /// Forgets the contents of the objects, from `first` on, that are gone.
  void drop(ObjectId first, llvm::function_ref<bool(ObjectId)> isGone);
  void drop(ObjectId object) {
    drop(object, [&](ObjectId each) { return each == object; });
  }
  /// `roots`, and every object that can be reached through them.
  llvm::SmallVector<ObjectId> reachable(llvm::ArrayRef<ObjectId> roots);
  /// The objects that have contents, and those that the contents point into.
  void forEachLink(llvm::function_ref<void(ObjectId holder, ObjectId pointee)> visit);
  [[nodiscard]] llvm::SmallVector<ObjectId> objectsWithContents() const;

  ValueId get(Track track, uint32_t key);
  void set(Track track, uint32_t key, ValueId value);
  void clear(Track track, llvm::function_ref<bool(uint32_t key, ValueId value)> matches);
  [[nodiscard]] llvm::SmallVector<std::pair<uint32_t, ValueId>> entries(Track track) const;

  /// `value` without the choices that the assumptions decide.
  ValueId resolve(ValueId value);
  /// What it can be, after resolving.
  llvm::SmallVector<ValueId, 2> alternatives(ValueId value);
  std::optional<bool> truth(ValueId condition);
  Range range(ValueId value, int depth = 0);
  void assume(ValueId condition, bool holds);

  /// Values that differ become a choice, if the two states disagree on some condition.
  void join(State& other);
  /// Makes this state, at a loop's header, stand for `next` and later iterations too. `firstNew` is the first
  /// object made in the loop. True if a value changed.
  bool widen(State& next, ObjectId firstNew, llvm::DenseSet<ValueId>& widened);

private:
  struct Cell {
    /// The object or the track, and then the path or the key.
    uint64_t key;
    ValueId value;
  };
  static constexpr uint32_t trackCount = 5;
  static uint64_t keyOf(Place place) { return (uint64_t{place.object + trackCount} << 32) | place.path; }
  static uint64_t keyOf(Track track, uint32_t key) {
    return (uint64_t{static_cast<uint8_t>(track)} << 32) | key;
  }
  static bool isTrack(uint64_t key) { return (key >> 32) < trackCount; }
  static Place placeOf(uint64_t key) {
    return {static_cast<ObjectId>(key >> 32) - trackCount, static_cast<PathId>(key)};
  }

  [[nodiscard]] llvm::ArrayRef<Cell> group(uint64_t key) const;
  [[nodiscard]] ValueId find(uint64_t key) const;
  void put(uint64_t key, ValueId value);
  /// The cell's value, or the default that stands in for it.
  ValueId valueAt(uint64_t key);
  void narrow(ValueId value, Range limit);
  template <class Combine> void combine(State& other, Combine differing);

  Values* values_;
  /// Sorted by key.
  std::vector<Cell> cells_;
};

} // namespace cuda_tidy::memory

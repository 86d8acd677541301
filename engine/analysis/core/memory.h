#pragma once

#include "engine/analysis/core/terms.h"

#include <llvm/ADT/SetVector.h>

namespace cuda_tidy {

/// The contents of objects on all paths at once, as a log of writes that each have a condition. Two different
/// roots are taken to be different objects.
class Memory {
public:
  /// Counts the writes.
  using Time = uint32_t;
  /// How much lies at an address.
  enum class Extent : uint8_t {
    /// The object there, with its members.
    Object,
    /// All the elements of the array that it is in.
    Array,
  };

  explicit Memory(Terms& terms) : terms_(terms), predicates_(terms.predicates) {}

  [[nodiscard]] Time now() const { return writes_.size(); }
  /// The writes that loads have looked at.
  [[nodiscard]] size_t work() const { return work_; }

  TermId load(TermId address, ScalarType type, Predicate reach) {
    return loadAt(now(), address, type, reach);
  }
  /// What was there before write `time`.
  TermId loadAt(Time time, TermId address, ScalarType type, Predicate reach);
  void store(TermId address, TermId value, Predicate reach);
  /// Each part becomes zero, undefined, or the same part of `whole`.
  void fill(TermId address, TermId whole, Predicate reach, Extent extent = Extent::Object);
  void forget(TermId address, Predicate reach, Extent extent = Extent::Object);
  void copy(TermId destination, TermId source, Predicate reach, Extent extent = Extent::Object);

  [[nodiscard]] bool wasWritten(TermId root) const { return logs_.contains(root); }
  /// The places in an object that a pointer was ever put in, and the roots of those pointers.
  [[nodiscard]] llvm::ArrayRef<TermId> pointerCells(TermId root) const;
  [[nodiscard]] llvm::ArrayRef<TermId> everPointedTo(TermId root) const;
  /// The objects that a pointer into `root` was ever put in.
  [[nodiscard]] llvm::ArrayRef<TermId> everHeldBy(TermId root) const;
  /// The values that were last put at or within `address`, or nothing if there are too many.
  std::optional<llvm::SmallVector<TermId>> contents(TermId address, Predicate reach);

  struct Write {
    enum Kind : uint8_t { Store, Fill, Copy };
    Kind kind = Store;
    Extent extent = Extent::Object;
    TermId address = undefined;
    /// For a Copy, the source.
    TermId value = undefined;
    Predicate reach = Predicate::Never;
    /// The last write to the same root.
    Time previous = none;
  };
  [[nodiscard]] llvm::ArrayRef<Write> since(Time time) const {
    return llvm::ArrayRef(writes_).drop_front(time);
  }

  /// A place that one pass through a loop read, and left with another value for the next.
  struct Change {
    TermId address;
    ScalarType type;
    TermId before;
    TermId after;
  };
  /// Where a pass through a loop starts.
  struct Watch {
    Time time;
    size_t firstRead;
  };
  Watch beginWatch();
  /// The changes since `watch` on the paths that go round again.
  llvm::SmallVector<Change> endWatch(Watch watch, Predicate repeats);

private:
  enum class Overlap : uint8_t { None, Maybe, Sure };
  struct Log {
    Time last = none;
    bool wasReadSinceLast = false;
    llvm::SmallSetVector<TermId, 2> cells;
    llvm::SmallSetVector<TermId, 2> pointees;
  };
  struct Read {
    TermId address;
    ScalarType type;
    Time time;
    /// One more than the oldest write that it saw; 0 if it saw the initial contents.
    Time oldest;
  };

  void add(Write write);
  void notePointer(TermId cell, llvm::ArrayRef<TermId> pointees);
  [[nodiscard]] uint8_t depthOf(TermId address) const {
    return terms_[address].isStep() ? terms_[address].size : 0;
  }
  [[nodiscard]] Overlap overlap(const Write& write, TermId address) const;
  TermId valueFrom(Time write, TermId address, ScalarType type, Predicate reach);
  TermId uncertainValue(Time write, TermId address, ScalarType type, Predicate reach, TermId earlier);
  TermId initialValue(TermId address, ScalarType type);
  TermId samePlace(const Write& write, TermId address, TermId other);

  Terms& terms_;
  Predicates& predicates_;
  std::vector<Write> writes_;
  llvm::DenseMap<TermId, Log> logs_;
  llvm::DenseMap<TermId, llvm::SmallVector<TermId, 1>> holders_;
  std::vector<Read> reads_;
  int watches_ = 0;
  int depth_ = 0;
  size_t work_ = 0;
};

} // namespace cuda_tidy

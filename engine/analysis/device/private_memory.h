#pragma once

#include "engine/analysis/device/terms.h"

#include <llvm/ADT/SmallVector.h>

namespace cuda_tidy::device {

/// A thread's own variables. There is one state for all paths: a store under a condition leaves a choice
/// between the new value and the old.
class PrivateMemory {
public:
  explicit PrivateMemory(Terms& terms) : terms_(terms) {}

  TermId load(TermId address, ScalarType type, Predicate reach);
  void store(TermId address, TermId value, Predicate reach);
  /// Gives a whole object zeros, or contents that are a function of `value`.
  void fill(TermId address, TermId value, Predicate reach);
  void copy(TermId destination, TermId source, Predicate reach);
  /// Makes unknown whatever `pointer` may point into.
  void forget(TermId pointer);
  /// One value that stands for the object's contents.
  TermId contents(TermId address, Predicate reach);
  [[nodiscard]] bool holdsValue(TermId address) const { return cells_.contains(address); }

  void beginLoop();
  /// Replaces what the loop stored by its final value. False if an iteration read a value that an earlier one
  /// would have changed.
  bool endLoop(uint32_t loop, Predicate reach);

private:
  struct Cell {
    TermId value = 0;
    /// The threads that have stored to it.
    Predicate written = Predicate::Never;
    /// Positions in `log_`.
    size_t lastWrite = 0;
    size_t lastRead = 0;
  };
  struct Object {
    llvm::SmallVector<TermId, 2> cells;
    /// An address, and what its parts hold unless they have a cell. Later ones win.
    llvm::SmallVector<std::pair<TermId, TermId>, 1> fills;
    Predicate written = Predicate::Never;
  };
  struct OpenLoop {
    size_t logStart = 0;
    TermId firstTerm = 0;
    bool isExact = true;
  };

  /// The object, if the address is a fixed place in one; else 0.
  [[nodiscard]] TermId objectOf(TermId address) const;
  [[nodiscard]] bool isWithin(TermId address, TermId outer) const;
  TermId rebase(TermId address, TermId from, TermId to);
  /// 0 if no fill covers the address.
  TermId filledValue(TermId address, ScalarType type);

  Terms& terms_;
  llvm::DenseMap<TermId, Cell> cells_;
  llvm::DenseMap<TermId, Object> objects_;
  /// The addresses that were stored to or filled, in order.
  std::vector<TermId> log_{0};
  std::vector<OpenLoop> loops_;
};

} // namespace cuda_tidy::device

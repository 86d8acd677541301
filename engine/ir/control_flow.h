#pragma once

#include "engine/ir/facts.h"

#include <llvm/ADT/SmallVector.h>

namespace cuda_tidy {

/// The shape of one function's reachable blocks.
class ControlFlow {
public:
  explicit ControlFlow(const Function& function);

  [[nodiscard]] llvm::ArrayRef<BlockId> predecessors(BlockId block) const { return predecessors_[block]; }
  /// `none` for the entry.
  [[nodiscard]] BlockId immediateDominator(BlockId block) const {
    return block == 0 ? none : dominators_[block];
  }
  /// Whether every path to `block` passes `dominator`.
  [[nodiscard]] bool dominates(BlockId dominator, BlockId block) const;
  /// The last block of the loop that starts at `header`; `none` if none does. Loops nest.
  [[nodiscard]] BlockId loopEnd(BlockId header) const { return loopEnds_[header]; }
  /// The header of the innermost loop that holds `block`, or `none`.
  [[nodiscard]] BlockId loopOf(BlockId block) const { return loops_[block]; }
  [[nodiscard]] bool hasLoops() const { return hasLoops_; }

  /// A branch, and which of its successors was taken.
  struct Guard {
    BlockId branch;
    bool holds;
  };
  /// The branches whose outcome is known in `block`, innermost first and at most `limit`.
  [[nodiscard]] llvm::SmallVector<Guard> guardsOf(BlockId block, size_t limit = 32) const;

private:
  void findDominators();
  void findLoops();

  const Function& function_;
  std::vector<llvm::SmallVector<BlockId, 2>> predecessors_;
  std::vector<BlockId> dominators_;
  /// The nearest dominator, or the block itself, that only a branch leads to; else the entry.
  std::vector<BlockId> guarded_;
  std::vector<BlockId> loopEnds_;
  std::vector<BlockId> loops_;
  bool hasLoops_ = false;
};

/// Who uses each value, and who touches each variable.
class Uses {
public:
  explicit Uses(const Function& function);

  [[nodiscard]] llvm::ArrayRef<OpId> usersOf(OpId value) const { return users_[value]; }
  [[nodiscard]] llvm::ArrayRef<OpId> loadsOf(uint32_t variable) const { return loads_[variable]; }
  [[nodiscard]] llvm::ArrayRef<OpId> storesTo(uint32_t variable) const { return stores_[variable]; }
  /// The code that did not compile.
  [[nodiscard]] llvm::ArrayRef<OpId> opaqueOps() const { return opaque_; }

private:
  std::vector<llvm::SmallVector<OpId, 2>> users_;
  std::vector<llvm::SmallVector<OpId, 2>> loads_;
  std::vector<llvm::SmallVector<OpId, 2>> stores_;
  std::vector<OpId> opaque_;
};

/// The variable that a Load or a Store accesses whole; otherwise `none`.
uint32_t accessedVariable(const Function& function, const Op& op);
/// The same, if nothing else can reach the variable.
uint32_t privateVariable(const Function& function, const Op& op);
/// What a Load reads, if that is a private variable that is assigned once; otherwise `none`.
OpId onlyValueOf(const Function& function, const Uses& uses, const Op& load);

/// A condition with its negations and its comparisons against zero taken off.
struct Tested {
  OpId value;
  /// The condition holds when `value` is not zero.
  bool whenNonzero;
};
Tested testedValue(const Function& function, OpId condition);

} // namespace cuda_tidy

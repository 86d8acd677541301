#pragma once

#include "engine/ir/facts.h"

#include <llvm/ADT/SmallVector.h>

namespace cuda_tidy {

/// The shape of one function's blocks.
class ControlFlow {
public:
  explicit ControlFlow(const Function& function);

  /// Ascending, which is the order of a Phi's operands.
  [[nodiscard]] llvm::ArrayRef<BlockId> predecessors(BlockId block) const {
    return nodes_[block].predecessors;
  }
  /// `none` for the entry.
  [[nodiscard]] BlockId immediateDominator(BlockId block) const {
    return block == 0 ? none : nodes_[block].dominator;
  }
  /// Whether every path to `block` passes `dominator`.
  [[nodiscard]] bool dominates(BlockId dominator, BlockId block) const {
    return nodes_[block].preorder - nodes_[dominator].preorder < nodes_[dominator].dominated;
  }
  /// The last block of the loop that starts at `header`; `none` if none does. Loops nest.
  [[nodiscard]] BlockId loopEnd(BlockId header) const { return nodes_[header].loopEnd; }
  /// The header of the innermost loop that holds `block`, or `none`.
  [[nodiscard]] BlockId loopOf(BlockId block) const { return nodes_[block].loop; }
  /// The header of the loop around the one that starts at `header`, or `none`.
  [[nodiscard]] BlockId outerLoop(BlockId header) const { return nodes_[header].outerLoop; }
  [[nodiscard]] bool isInLoop(BlockId block, BlockId header) const {
    return header <= block && block <= loopEnd(header);
  }
  [[nodiscard]] bool hasLoops() const { return hasLoops_; }
  /// False if a goto enters a loop anywhere but at its header. Dominators are then not exact.
  [[nodiscard]] bool isReducible() const { return isReducible_; }

  /// A branch, and which of its successors was taken.
  struct Guard {
    BlockId branch;
    bool holds;
  };
  /// The branches whose outcome is known in `block`, innermost first and at most `limit`.
  [[nodiscard]] llvm::SmallVector<Guard> guardsOf(BlockId block, size_t limit = 32) const;

private:
  struct Node {
    llvm::SmallVector<BlockId, 2> predecessors;
    BlockId dominator = 0;
    /// Its place in a walk of the dominator tree, and the size of its subtree.
    uint32_t preorder = 0;
    uint32_t dominated = 1;
    /// The nearest dominator, or the block itself, that only a branch leads to; else the entry.
    BlockId guarded = 0;
    BlockId loopEnd = none;
    BlockId loop = none;
    BlockId outerLoop = none;
  };

  void findDominators();
  void numberDominatorTree();
  void findLoops();

  const Function& function_;
  std::vector<Node> nodes_;
  bool hasLoops_ = false;
  bool isReducible_ = true;
};

/// Who uses each value, and who touches each variable. All lists ascend.
class Uses {
public:
  explicit Uses(const Function& function);

  [[nodiscard]] llvm::ArrayRef<OpId> usersOf(OpId value) const { return users_[value]; }
  /// The ops that use or load a value of the variable.
  [[nodiscard]] llvm::ArrayRef<OpId> readsOf(uint32_t variable) const { return reads_[variable]; }
  [[nodiscard]] llvm::ArrayRef<OpId> assignmentsTo(uint32_t variable) const { return assignments_[variable]; }

private:
  std::vector<llvm::SmallVector<OpId, 2>> users_;
  std::vector<llvm::SmallVector<OpId, 2>> reads_;
  std::vector<llvm::SmallVector<OpId, 2>> assignments_;
};

/// The variable that the op is a value of, or that it loads or stores whole; otherwise `none`.
uint32_t variableOf(const Function& function, const Op& op);
/// The op behind any assignments and integer conversions.
OpId sourceOf(const Function& function, OpId value);

/// A condition with its negations and its comparisons against zero taken off.
struct Tested {
  OpId value;
  /// The condition holds when `value` is not zero.
  bool whenNonzero;
};
Tested testedValue(const Function& function, OpId condition);

} // namespace cuda_tidy

#pragma once

#include "engine/analysis/host/run.h"

namespace cuda_tidy::host {

/// Which allocations the running code must still free, and where it loses the last pointer to one.
class Ownership {
public:
  explicit Ownership(Run& run) : run_(run) {}

  /// The allocation is made unless `status` is a failure.
  void acquire(TermId root, TermId status);
  void release(TermId root, Predicate paths);
  void releaseAll();
  /// No leak of it is reported on any path.
  void abandon(TermId root) { release(root, Predicate::Always); }
  [[nodiscard]] bool isAllocation(TermId root) const { return indexes_.contains(root); }
  [[nodiscard]] bool hasAllocations() const { return !allocations_.empty(); }
  /// Grows with each allocation and each release.
  [[nodiscard]] size_t changes() const { return changes_; }

  /// The roots of all that the pointers may lead to, on any path and at any time so far.
  llvm::SmallVector<TermId> reachableFrom(llvm::ArrayRef<TermId> pointers);
  /// Code that is not followed may now free what the pointers lead to.
  void handOver(llvm::ArrayRef<TermId> pointers);
  void handOverContents(TermId holder);

  /// What a failed allocation has left as the runtime's last error.
  [[nodiscard]] TermId lastError() const { return lastError_; }

  void findLeaksOnReturn(TermId result);
  void findLeaksOnThrow();
  /// `carried` holds the values that the next iteration starts with.
  void findLeaksOnRepeat(BlockId header, llvm::ArrayRef<TermId> carried);
  void findLeaksOnOverwrite(TermId oldPointer);
  /// The frame's variables hold nothing any more.
  void endFrame(const Frame& frame);

private:
  struct Allocation {
    TermId root;
    TermId status;
    CallPath path;
    Predicate isOwned;
  };
  /// What still holds a pointer, besides live objects.
  struct Holders {
    llvm::ArrayRef<TermId> values;
    /// The frame's SSA variables that are set before this op.
    OpId assignedBefore = 0;
    /// Whether a variable of the running frame counts.
    llvm::function_ref<bool(TermId)> keeps;
  };

  void findLeaks(const Holders& holders, llvm::MutableArrayRef<Allocation> candidates);
  llvm::MutableArrayRef<Allocation> madeInFrame();
  bool isHeld(TermId root, const Holders& holders);
  bool isHeldByValue(TermId root, OpId before);
  bool wasMade(const Allocation& allocation);
  bool failureEndsProgram();

  Run& run_;
  std::vector<Allocation> allocations_;
  llvm::DenseMap<TermId, size_t> indexes_;
  llvm::DenseSet<TermId> endedVariables_;
  TermId lastError_ = undefined;
  size_t changes_ = 0;
};

} // namespace cuda_tidy::host

#pragma once

#include "engine/analysis/host/ownership.h"

namespace cuda_tidy::host {

/// Which of the host's branches are followed, and how often its loops are run.
class HostControl : public Executor {
protected:
  HostControl(Run& run, Ownership& ownership)
      : Executor(run.analyses, run.terms, run.memory, run.budget, run.cursor), run_(run),
        ownership_(ownership) {}

  /// After a call: puts back the paths that ended in it, if leaving them out makes the reach too large.
  void simplifyReach(Predicate entry);

  Run& run_;
  Ownership& ownership_;

private:
  struct OpenLoop {
    const Frame* frame;
    BlockId header;
    BlockId last;
    /// What becomes of the header's test if its outcome is not known.
    bool mustLeave = false;
    /// In the last pass, that test was taken to hold.
    bool wasForced = false;
    /// In the last pass its outcome was known, and this is how far its two sides were apart.
    std::optional<int64_t> gap;
    /// The values of `outputsOfLoop` on the paths that have left.
    llvm::SmallVector<TermId, 4> outputs;
  };
  /// What one pass through a loop left for the next.
  struct Pass {
    bool repeats = false;
    bool changesOwnership = false;
    llvm::SmallVector<Memory::Change> changes;
  };

  void runLoop(BlockId header, BlockId last) override;
  void leaveBlock(BlockId block, TermId operand) override;

  Pass runPass(OpenLoop& loop);
  Pass runExactPasses(OpenLoop& loop);
  [[nodiscard]] int64_t strideOf(BlockId header) const;
  /// Makes what changed stand for any iteration. True if something changed for the first time.
  bool widen(BlockId header, const Pass& pass, llvm::DenseSet<uint64_t>& widened);

  void branch(BlockId block, TermId condition);
  bool forcesLoop(BlockId block, TermId condition, Predicate holds, bool isNewTest);
  bool isFollowed(BlockId block, BlockId next);
  void follow(BlockId from, BlockId to, Predicate paths);
  bool throwsToSurvivor(BlockId block);

  std::vector<OpenLoop*> loops_;
};

} // namespace cuda_tidy::host

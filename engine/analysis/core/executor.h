#pragma once

#include "engine/analysis/analyses.h"
#include "engine/analysis/core/memory.h"
#include "engine/ir/control_flow.h"

#include <llvm/ADT/Sequence.h>

namespace cuda_tidy {

/// One running call.
struct Frame {
  const Routine& routine;
  const Function& function;
  const ControlFlow& flow;
  Frame* caller;
  /// Terms from this one on were made during the call.
  TermId firstTerm;
  /// The op that is running.
  OpId op = 0;
  std::vector<TermId> values;
  /// For each Phi, its value on the paths that have arrived.
  std::vector<TermId> incoming;
  /// The address of each variable that is in memory.
  std::vector<TermId> variables;
  /// The paths that wait at each block.
  std::vector<Predicate> arrivals;
  TermId result = undefined;
  Predicate returned = Predicate::Never;
  int loopDepth = 0;
};

/// Where a run stands.
struct Cursor {
  Frame* frame = nullptr;
  /// The paths, or the threads, that get here.
  Predicate reach = Predicate::Always;

  [[nodiscard]] Site site() const { return {&frame->routine, frame->op}; }
  [[nodiscard]] CallPath callPath() const;
  /// Whether the op is in a loop's condition. A loop that waits for a value to change is meant to race.
  [[nodiscard]] bool isPolling() const;
};

/// For each loop's header, the ops in the loop whose values are used after it.
struct LoopOutputs {
  explicit LoopOutputs(const Function& function);
  llvm::DenseMap<BlockId, llvm::SmallVector<OpId, 4>> byHeader;
};

/// Runs functions on terms, for all paths at once. Blocks are in source order, so one pass meets each after
/// all its forward edges. The host and the device differ in what memory and calls do, and in how they treat a
/// loop.
class Executor {
public:
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;

protected:
  using Arguments = llvm::ArrayRef<TermId>;

  Executor(Analyses& analyses, Terms& terms, Memory& memory, Budget& budget, Cursor& cursor)
      : analyses_(analyses), program_(analyses.program()), terms_(terms), predicates_(terms.predicates),
        memory_(memory), budget_(budget), cursor_(cursor) {}
  virtual ~Executor() = default;

  /// Runs any op but a terminator and those that only compute.
  virtual TermId execute(const Op& op, Arguments operands) = 0;
  /// Runs the blocks from `header` to `last`, which paths have arrived at.
  virtual void runLoop(BlockId header, BlockId last) = 0;
  /// Runs the block's terminator.
  virtual void leaveBlock(BlockId block, TermId operand) = 0;
  virtual void noteAssignment(TermId /*value*/) {}
  /// Sees each op that can go wrong for some numbers: a 32-bit product, a division, or the narrowing of a
  /// 64-bit number.
  virtual void noteArithmetic(TermId left, TermId right) = 0;

  /// Returns the frame as the function left it. The reach is then that of its returns.
  Frame enter(const Routine& routine, Arguments arguments);
  void runBlocks(BlockId first, BlockId last);
  void runBlock(BlockId block);
  /// Sends paths along an edge.
  void arrive(BlockId from, BlockId to, Predicate paths);
  void returnValue(TermId value);
  /// The Phi ops that start the block.
  [[nodiscard]] llvm::iota_range<OpId> phisOf(BlockId block) const;
  [[nodiscard]] llvm::ArrayRef<OpId> outputsOfLoop(BlockId header) const;
  [[nodiscard]] bool isRunning(const Routine& routine) const;
  [[nodiscard]] int callDepth() const { return callDepth_; }
  [[nodiscard]] Frame& frame() const { return *cursor_.frame; }

  Analyses& analyses_;
  const Program& program_;
  Terms& terms_;
  Predicates& predicates_;
  Memory& memory_;
  Budget& budget_;
  Cursor& cursor_;

private:
  TermId evaluate(const Op& op);
  /// Spends the steps, and those for the work that memory and predicates have done since.
  bool spend(size_t steps);

  int callDepth_ = 0;
  size_t workPaidFor_ = 0;
};

} // namespace cuda_tidy

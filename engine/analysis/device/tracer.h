#pragma once

#include "engine/analysis/core/executor.h"
#include "engine/analysis/device/trace.h"

namespace cuda_tidy::device {

/// Runs a kernel for all threads and paths at once, and writes its trace. `Memory` holds a thread's own
/// objects.
class Tracer : Executor {
public:
  Tracer(Analyses& analyses, Trace& trace, Memory& memory, Budget& budget, Cursor& cursor)
      : Executor(analyses, trace.terms, memory, budget, cursor), trace_(trace) {}

  /// Returns the function's result.
  TermId follow(const Routine& routine, Arguments arguments);

private:
  struct OpenLoop {
    const Frame* frame;
    BlockId header;
    /// The edges by which threads leave it.
    llvm::SmallVector<std::pair<BlockId, BlockId>, 2> exits;
  };
  /// A variable in memory that a loop assigns, and its Carried term.
  using CarriedVariables = llvm::SmallVector<std::pair<TermId, TermId>>;

  // tracer.cpp
  void runLoop(BlockId header, BlockId last) override;
  void leaveBlock(BlockId block, TermId operand) override;
  CarriedVariables carryVariables(BlockId header, BlockId last, uint32_t loop);
  void endIteration(uint32_t loop, Memory::Time start, TermId firstTerm, BlockId header);
  void takeEdge(BlockId from, BlockId to, Predicate threads);
  void trap();
  [[nodiscard]] Event eventHere(EventKind kind) const;
  Event& emit(EventKind kind);

  // tracer_ops.cpp
  TermId execute(const Op& op, Arguments operands) override;
  void noteArithmetic(TermId left, TermId right) override;
  TermId addressOfGlobal(uint32_t index);
  [[nodiscard]] bool isPrivate(TermId address) const { return terms_[address].has(PointsToObject); }
  /// True if it is of shared memory.
  bool access(EventKind kind, TermId address, int64_t bytes, TermId value = undefined,
              const Model* model = nullptr);
  TermId load(TermId address, ScalarType type, int64_t bytes);
  void store(TermId address, TermId value, int64_t bytes);
  void copyObject(TermId destination, TermId source, int64_t bytes);
  void fill(TermId address, TermId value, int64_t bytes = 0);
  TermId call(Arguments arguments);
  TermId modelledCall(Effect effect, const Model* model, Arguments arguments);
  TermId warpCall(const Model* model, Arguments arguments);
  TermId groupBarrier(const Model* model, Arguments arguments);
  void waitForCopies(TermId pending);
  TermId groupQuery(Effect effect, Arguments arguments);
  TermId pureCall(Symbol name, Arguments arguments);
  TermId unknownCall(Arguments arguments, bool maySynchronize);

  Trace& trace_;
  std::vector<OpenLoop*> loops_;
  Predicate returned_ = Predicate::Never;
  Predicate trapped_ = Predicate::Never;
  uint32_t call_ = none;
  uint32_t loop_ = none;
  /// A running function has returned inside a loop, and the innermost one has.
  bool hasReturnInLoop_ = false;
  bool returnsFromLoop_ = false;
  llvm::DenseMap<const Global*, TermId> globals_;
  /// How often the memory behind each base address was written.
  llvm::DenseMap<TermId, int64_t> versions_;
  int64_t barriers_ = 0;
  /// The asynchronous copies that have not been waited for.
  std::vector<Event> copies_;
};

} // namespace cuda_tidy::device

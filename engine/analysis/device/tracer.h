#pragma once

#include "engine/analysis/device/private_memory.h"
#include "engine/analysis/device/trace.h"

namespace cuda_tidy::device {

/// Runs a kernel on symbols, for all threads and paths at once, and writes its trace.
class Tracer {
public:
  Tracer(const Program& program, Trace& trace, llvm::function_ref<bool(const Routine&)> cooperates)
      : program_(program), trace_(trace), terms_(trace.terms), predicates_(trace.terms.predicates),
        memory_(trace.terms), cooperates_(cooperates) {}

  /// Returns the function's result.
  TermId run(const Routine& routine, llvm::ArrayRef<TermId> arguments);

private:
  struct OpenLoop {
    uint32_t id = 0;
    BlockId header = 0;
    BlockId last = 0;
    Predicate entry = Predicate::Never;
    /// The address of each variable that it assigns, and the variable's Carried term.
    llvm::SmallVector<std::pair<TermId, TermId>> carried;
    llvm::SmallVector<BlockId, 2> exits;
  };

  struct Frame {
    const Routine& routine;
    const Function& function;
    std::vector<TermId> values;
    /// The address of each variable.
    std::vector<TermId> variables;
    /// The threads that have arrived at each block.
    std::vector<Predicate> arrivals;
    llvm::SmallVector<OpenLoop, 2> loops;
    TermId result = 0;
    bool returnsFromLoop = false;
  };

  // tracer.cpp
  void runBlock(Frame& frame, BlockId block);
  void leaveBlock(Frame& frame, BlockId block);
  void follow(Frame& frame, BlockId from, BlockId to, Predicate threads);
  void beginLoop(Frame& frame, BlockId header, BlockId last);
  void endLoop(Frame& frame);
  void trap();
  Event& emit(EventKind kind, Site site);
  bool isOverBudget();

  // tracer_ops.cpp
  TermId evaluate(Frame& frame, Site site);
  TermId globalAddress(const Routine& routine, uint32_t index);
  TermId load(Site site, TermId address, ScalarType type);
  void write(Site site, TermId address, EventKind kind = EventKind::Write);
  void fill(Site site, TermId address, TermId value);
  [[nodiscard]] TermId baseOf(TermId address) const;
  TermId call(Site site, llvm::ArrayRef<TermId> arguments);
  TermId intrinsicCall(Site site, const Intrinsic& intrinsic, llvm::ArrayRef<TermId> arguments);
  TermId libraryCall(Site site, Symbol name, llvm::ArrayRef<TermId> arguments);
  TermId unknownCall(Site site, llvm::ArrayRef<TermId> arguments, bool maySynchronize);

  const Program& program_;
  Trace& trace_;
  Terms& terms_;
  Predicates& predicates_;
  PrivateMemory memory_;
  llvm::function_ref<bool(const Routine&)> cooperates_;

  Predicate reach_ = Predicate::Always;
  Predicate returned_ = Predicate::Never;
  Predicate trapped_ = Predicate::Never;
  uint32_t call_ = none;
  uint32_t loop_ = none;
  llvm::SmallVector<const Routine*> running_;
  size_t steps_ = 0;
  llvm::DenseMap<const Global*, TermId> globals_;
  /// How often the memory behind each base address was written.
  llvm::DenseMap<TermId, int64_t> versions_;
  int64_t barriers_ = 0;
};

} // namespace cuda_tidy::device

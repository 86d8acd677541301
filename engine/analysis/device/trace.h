#pragma once

// What a kernel does that its threads must agree on, with its callees inlined and each loop passed once.

#include "engine/analysis/device/terms.h"
#include "engine/ir/program.h"
#include "engine/models/intrinsics.h"

namespace cuda_tidy::device {

enum class EventKind : uint8_t {
  Barrier,
  /// A call that a warp's lanes make together.
  WarpCall,
  /// Code that is not followed, and may synchronize or write shared memory.
  Opaque,
  Read,
  Write,
  Atomic,
  LoopBegin,
  /// Threads leave `loop` here.
  LoopExit,
  LoopEnd,
};

struct Event {
  EventKind kind = EventKind::Opaque;
  Site site;
  /// Indexes `Trace::calls`; `none` in the kernel itself.
  uint32_t call = none;
  /// The innermost loop around it.
  uint32_t loop = none;
  /// The threads that get here, of those that start this iteration of each loop.
  Predicate reach = Predicate::Never;
  /// The threads that have returned from a function that is still running, or have trapped.
  Predicate returned = Predicate::Never;
  /// In shared memory.
  TermId address = 0;
  /// Where a Write's value was loaded from; 0 if it was not.
  TermId source = 0;
  /// Of a WarpCall; 0 if it has none.
  TermId mask = 0;
  TermId width = 0;
  const Intrinsic* intrinsic = nullptr;

  [[nodiscard]] bool isAccess() const { return address != 0; }
};

struct TracedLoop {
  uint32_t parent = none;
  /// Its LoopBegin and LoopEnd among the events.
  uint32_t begin = 0;
  uint32_t end = 0;
  /// The threads that go round again, and those that have returned by then.
  Predicate repeats = Predicate::Never;
  Predicate returned = Predicate::Never;
  /// If not, terms are right for the first iteration only.
  bool isExact = true;
};

struct TracedCall {
  Site site;
  uint32_t caller = none;
};

struct TracedBranch {
  Site site;
  Predicate holds = Predicate::Never;
};

struct SharedVariable {
  Location name;
  /// 0 if the launch sets its size.
  int64_t bytes = 0;
};

struct Trace {
  const Routine* root = nullptr;
  Terms terms;
  std::vector<Event> events;
  std::vector<TracedLoop> loops;
  std::vector<TracedCall> calls;
  std::vector<TracedBranch> branches;
  std::vector<SharedVariable> shared;
  /// False if the budget ran out, and events are missing at the end.
  bool isComplete = true;
  /// It writes through a pointer that was lost track of, and may be to shared memory.
  bool hasStrayWrites = false;

  /// The calls that lead to the event, innermost first.
  [[nodiscard]] llvm::SmallVector<Site> callsTo(const Event& event) const;
  /// Outermost first.
  [[nodiscard]] llvm::SmallVector<uint32_t> loopsAround(const Event& event) const;
  /// The threads that returned before event `index` and take part in nothing after it: they have exited.
  Predicate exitedBefore(size_t index);
};

/// `arguments` holds those of a kernel that are the same in every launch.
Trace traceOf(const Program& program, const Routine& root, llvm::ArrayRef<std::optional<int64_t>> arguments,
              llvm::function_ref<bool(const Routine&)> cooperates);

} // namespace cuda_tidy::device

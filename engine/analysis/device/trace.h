#pragma once

// What a kernel does, for any launch, with its callees inlined and each loop passed once.

#include "engine/analysis/analyses.h"
#include "engine/analysis/core/summaries.h"
#include "engine/analysis/core/terms.h"
#include "engine/models/model.h"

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
  /// A memory fence, in a kernel that has no flag to go with it.
  Fence,
  Arithmetic,
  Return,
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
  /// Some of the threads in `reach` may have returned inside an earlier loop.
  bool followsLoopWithReturn = false;
  /// It is in a loop's condition.
  bool isPolling = false;
  TermId address = undefined;
  /// The size of an access; 0 if it is not known.
  uint32_t bytes = 0;
  /// What its address must be a multiple of; 0 if that is not known.
  uint8_t alignment = 0;
  /// Among the accesses: the number of `Trace::events` before it.
  uint32_t position = 0;
  /// What a Write stores, a shuffle's lane or distance, or an operation's first operand; and its second.
  TermId value = undefined;
  TermId second = undefined;
  /// The shared memory that a block primitive works in.
  TermId storage = undefined;
  /// A Barrier of the whole grid.
  bool isGridWide = false;
  /// Of a WarpCall, if it has them.
  TermId mask = undefined;
  TermId width = undefined;
  const Model* model = nullptr;

  [[nodiscard]] bool isAccess() const { return address != undefined; }
};

struct TracedLoop {
  uint32_t parent = none;
  /// Its LoopBegin and LoopEnd among the events.
  uint32_t begin = 0;
  uint32_t end = 0;
  /// The threads that go round again, and those that have returned by then.
  Predicate repeats = Predicate::Never;
  Predicate returned = Predicate::Never;
  /// Each variable that it carries, and the op that gives that its next value.
  llvm::SmallVector<std::pair<TermId, Site>, 2> carried;
  /// If not, terms are right for the first iteration only.
  bool isExact = true;
};

struct TracedCall {
  Site site;
  uint32_t caller = none;
};

struct TracedBranch {
  Site site;
  TermId condition = undefined;
  Predicate holds = Predicate::Never;
};

/// A shared, device or local variable.
struct TracedVariable {
  Location name;
  /// 0 if it is not known, or the launch sets it.
  int64_t bytes = 0;
};

struct Trace {
  const Routine* root = nullptr;
  Terms terms;
  std::vector<TermId> parameters;
  /// What the threads of a block must agree on. The accesses among these are of shared memory.
  std::vector<Event> events;
  /// Every access of global and shared memory, and of an element of a local array.
  std::vector<Event> accesses;
  /// The products, divisions and narrowing conversions.
  std::vector<Event> arithmetic;
  /// Where the kernel itself returns inside a loop.
  std::vector<Event> returnsInLoops;
  std::vector<TracedLoop> loops;
  std::vector<TracedCall> calls;
  std::vector<TracedBranch> branches;
  /// By the number of a Variable term that points to shared memory, and of one that does not.
  std::vector<TracedVariable> shared;
  std::vector<TracedVariable> globals;
  /// By Object term.
  llvm::DenseMap<TermId, TracedVariable> localArrays;
  /// The `placeKeyOf` each address that is written.
  llvm::DenseSet<std::pair<TermId, Symbol>> writtenPlaces;
  /// False if the budget ran out, and events are missing at the end.
  bool isComplete = true;
  /// It writes through a pointer that was lost track of, and may be to shared memory.
  bool hasStrayWrites = false;
  /// It calls code that is not followed, which may access any memory.
  bool hasSkippedCalls = false;

  /// The calls that lead to the event, innermost first.
  [[nodiscard]] llvm::SmallVector<Site> callsTo(const Event& event) const;
  /// Outermost first.
  [[nodiscard]] llvm::SmallVector<uint32_t> loopsAround(const Event& event) const;
  /// The threads that returned before event `index` and take part in nothing after it: they have exited.
  Predicate exitedBefore(size_t index);
  /// The threads that do not come to event `index`, and do nothing after it.
  Predicate idleAfter(size_t index);
  /// The pointer that the address is reached from, also through loops.
  [[nodiscard]] TermId baseOf(TermId address) const;
  /// Its base, and its last member or 0.
  [[nodiscard]] std::pair<TermId, Symbol> placeKeyOf(TermId address) const;
};

inline constexpr const char* tooLongToTrace = "it is too long to follow its threads to the end";

/// The one way to run device code.
class Traces {
public:
  explicit Traces(Analyses& analyses);

  /// The trace for any arguments, which is made once.
  Trace& of(const Routine& kernel);
  /// `arguments` holds those that are known.
  Trace make(const Routine& root, llvm::ArrayRef<std::optional<int64_t>> arguments);
  /// Whether the function, or one that it calls, uses barriers, warps or shared memory.
  bool cooperates(const Routine& routine) { return cooperates_.of(&routine); }

private:
  Analyses& analyses_;
  std::map<const Routine*, Trace> traces_;
  Summaries<const Routine*, bool> cooperates_;
};

/// What a Call means in device code; None for a function that only computes.
Effect deviceEffectOf(const Target& target);

} // namespace cuda_tidy::device

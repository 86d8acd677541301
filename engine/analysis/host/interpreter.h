#pragma once

#include "engine/analysis/analyses.h"
#include "engine/analysis/host/events.h"

#include <map>

namespace cuda_tidy::memory {

/// The ops that some run has reached.
using Coverage = llvm::DenseSet<std::pair<const Routine*, BlockId>>;

/// Runs one function on abstract values, following calls into their callees. States are joined wherever paths
/// meet, so what it knows holds on every path, and its cost does not grow with their number.
class Interpreter {
public:
  Interpreter(Analyses& analyses, Events& events, Coverage& coverage);
  void run(const Routine& root);

private:
  struct Frame {
    const Routine& routine;
    Frame* caller;
    /// The op that is running.
    OpId op = 0;
    /// Objects from this one on were made during the call.
    ObjectId firstObject = 0;
    std::vector<ValueId> results;
    /// The address of each variable once it is used, and last that of the result.
    std::vector<ValueId> variables;
    /// The states waiting at each block; those that have returned wait under `none`.
    std::map<BlockId, std::vector<State>> waiting;
    /// Loops that are running.
    int loopDepth = 0;
  };

  /// Work on the GPU, or the freeing of memory.
  struct Mark {
    Trace trace;
    ValueId stream = undefined;
    /// The Pointer to what the work uses, and its length if that is known.
    ValueId pointer = undefined;
    ValueId bytes = undefined;
    bool writes = false;
    bool coversAll = false;
  };

  struct Allocation {
    Trace trace;
    /// Its Track::Life when it was made.
    ValueId life = undefined;
  };

  /// Set while a kernel is run on behalf of a launch.
  struct KernelRun {
    Launch& launch;
    /// Objects before this one are the host's.
    ObjectId firstObject;
    /// Only the last thread is run, with constant indexes, and only as far as its path is certain.
    bool isLastThread;
    const Frame* launcher;
    std::array<ValueId, 12> builtins{};
    /// A pointer to each of the host's objects that it uses, and whether it writes there.
    std::map<ObjectId, std::pair<ValueId, bool>> used;
    /// What its arguments are sure to point to.
    llvm::SmallVector<ObjectId> given;
    /// It waits for the host to change one of them.
    bool polls = false;
    /// The highest element that the last thread touches.
    int64_t lastElement = -1;
  };

  using Arguments = llvm::ArrayRef<ValueId>;

  // control.cpp
  ValueId enter(const Routine& routine, Arguments arguments);
  void runBlocks(BlockId first, BlockId last);
  void runLoop(BlockId header, BlockId last);
  bool unroll(BlockId header, llvm::function_ref<bool()> iterate);
  void runBlock(BlockId block);
  void branch(BlockId block, ValueId condition);
  bool throwsToSurvivor(BlockId block);
  void unwind();
  void leave(const Op& returning);
  bool resume(BlockId block);
  void send(BlockId block, State state);

  // ops.cpp
  ValueId execute(const Op& op);
  ValueId variable(uint32_t index);
  ValueId global(uint32_t index);
  ValueId storage(const Op& op, ValueId container, ValueId itemSize);
  ValueId load(const Op& op, ValueId address);
  void store(const Op& op, ValueId address, ValueId value);
  ValueId read(ValueId address);
  void write(ValueId address, ValueId value);
  void copyObject(ValueId destination, ValueId source);
  /// With `withNeighbours`, a pointer to an element stands for its whole array.
  void forget(ValueId address, bool withNeighbours);
  /// The pointers that `value` may be, null aside.
  llvm::SmallVector<Value, 2> pointersIn(ValueId value);
  llvm::SmallVector<ObjectId> reachableFrom(Arguments values);

  // calls.cpp
  ValueId call(const Op& op, Arguments operands);
  bool isWorthFollowing(const Routine& callee, Arguments arguments);
  bool isOfInterest(const Routine& callee, Arguments arguments);
  /// Records that the outermost reported function that is running was cut short.
  void notePartial(const char* reason);
  ValueId libraryCall(const Op& op, const Callee& callee, Arguments arguments);
  void graphCall(llvm::StringRef name, Arguments arguments);
  /// True if there is one among the arguments.
  bool noteCallbacks(Arguments arguments);
  void tryDeleter(ValueId deleter, ValueId pointer);
  ValueId unknownCall(const Op& op, Arguments arguments, bool mayUseCuda);
  /// Code that is not followed may now free what the values lead to, and perhaps change it.
  void handOver(Arguments values, bool mayWrite);
  void handOverContents(ObjectId holder);
  void forgetGlobals();
  Target targetOf(ValueId function);

  // api_calls.cpp
  ValueId apiCall(const Op& op, const ApiFunction& api, Arguments arguments);
  ValueId allocate(const ApiFunction& api, Arguments arguments);
  void deallocate(ValueId pointer, Family family, bool waits);
  void transfer(const ApiFunction& api, Arguments arguments);
  void transferByStruct(const ApiFunction& api, Arguments arguments);
  void recordTransfer(Transfer transfer, ValueId destination, ValueId source, ValueId kind, ValueId bytes);
  void performCopy(const ApiFunction& api, Arguments arguments, ValueId destination, ValueId source,
                   ValueId bytes);

  // kernels.cpp
  void launch(ValueId kernel, ValueId grid, ValueId block, ValueId shared, ValueId stream,
              Arguments arguments, llvm::ArrayRef<Argument> passing);
  void launchByApi(const Op& op, const ApiFunction& api, Arguments arguments);
  void runKernel(KernelRun& run, Arguments arguments, llvm::ArrayRef<Argument> passing);
  void kernelAccess(const Value& pointer, int64_t bytes, bool writes);
  void noteGuard(const Op& comparison, ValueId index, ValueId limit);

  // lifetimes.cpp
  Memory describePointer(ValueId pointer);
  Memory describe(ObjectId object);
  /// The mark that the track holds on every path.
  const Mark* markOn(Track track, ObjectId object);
  ValueId addMark(Mark mark);
  void hostAccess(ValueId address, int64_t bytes, bool writes, int argument = ApiFunction::absent);
  void apiAccess(Arguments arguments);
  bool isPolling();
  void reportRace(const Value& pointer, Race::Kind kind);
  void markWritten(ValueId pointer, bool byKernel = false);
  void startWork(Mark work);
  /// Waits for `stream`, or for everything if that is undefined.
  void synchronize(ValueId stream = undefined);
  void awaitEvent();
  void endLifetime(ObjectId object);
  void findLeaks();
  bool failureEndsProgram();

  [[nodiscard]] const Function& function() const { return *frame_->routine.function; }
  [[nodiscard]] Site here() const { return {&frame_->routine, frame_->op}; }
  [[nodiscard]] static Trace traceOf(const Frame& frame);
  [[nodiscard]] Trace trace() const { return traceOf(*frame_); }

  Analyses& analyses_;
  const Program& program_;
  Events& events_;
  Coverage& coverage_;
  Values values_;
  State state_;
  /// False once the running path has ended.
  bool isAlive_ = true;
  bool isInMain_ = false;
  bool isUnrolling_ = false;
  Frame* frame_ = nullptr;
  KernelRun* kernel_ = nullptr;
  size_t steps_ = 0;
  size_t stepLimit_ = 0;
  llvm::DenseMap<const Global*, ValueId> globals_;
  std::deque<Mark> marks_;
  /// The work of the running stream capture, and that of each graph by its handle.
  std::vector<Mark> captured_;
  std::map<ValueId, std::vector<Mark>> graphs_;
  llvm::DenseMap<ObjectId, Allocation> allocations_;
  /// Host objects that a copy of a kernel's results was aimed at, and that copy.
  llvm::DenseMap<ObjectId, std::pair<size_t, ObjectId>> awaitedResults_;
  llvm::DenseSet<std::pair<const Op*, ObjectId>> reported_;
};

} // namespace cuda_tidy::memory

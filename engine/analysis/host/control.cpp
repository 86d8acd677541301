// Frames, blocks and loops.

#include "engine/analysis/failure_paths.h"
#include "engine/analysis/host/interpreter.h"
#include "engine/ir/control_flow.h"

#include <llvm/Support/SaveAndRestore.h>

namespace cuda_tidy::memory {
namespace {

/// The steps of one run. Past half of them, no more calls are followed.
constexpr size_t stepBudget = 600'000;
/// Copying or joining this many cells costs one step.
constexpr size_t cellsPerStep = 32;
constexpr int mostWidenings = 3;
/// The most iterations, and steps, spent on running one loop to its end.
constexpr int mostUnrolled = 8;
constexpr size_t unrollingSteps = 4000;

} // namespace

Interpreter::Interpreter(Analyses& analyses, Events& events, Coverage& coverage)
    : analyses_(analyses), program_(analyses.program()), events_(events), coverage_(coverage),
      state_(values_), stepLimit_(stepBudget) {}

void Interpreter::run(const Routine& root) {
  isInMain_ = root.function->isMain();
  if (const Routine* initializer = program_.initializerOf(*root.unit); initializer && root.function->isMain())
    enter(*initializer, {});
  if (isAlive_) enter(root, {});
}

Trace Interpreter::traceOf(const Frame& frame) {
  Trace trace{.site = {&frame.routine, frame.op}};
  for (const Frame* caller = frame.caller; caller; caller = caller->caller)
    trace.calls.push_back({&caller->routine, caller->op});
  return trace;
}

ValueId Interpreter::enter(const Routine& routine, Arguments arguments) {
  const Function& callee = *routine.function;
  Frame frame{.routine = routine,
              .caller = frame_,
              .firstObject = values_.objectCount(),
              .results = std::vector<ValueId>(callee.ops.size()),
              .variables = std::vector<ValueId>(callee.variables.size() + 1)};
  const llvm::SaveAndRestore current(frame_, &frame);
  steps_ += callee.ops.size() / cellsPerStep;
  for (uint32_t i = 0; i < callee.parameterCount; ++i)
    write(variable(i), i < arguments.size() ? arguments[i] : values_.opaque());
  const ObjectId result = values_[variable(callee.variables.size())].a;
  send(0, std::move(state_));
  runBlocks(0, callee.blocks.size() - 1);
  if (steps_ >= stepLimit_) notePartial("it is too long to follow memory to its end");
  // Out of steps, the paths that returned are not all of them.
  isAlive_ = resume(none) && steps_ < stepLimit_;
  const ValueId returned = state_.read({result, rootPath});
  state_.drop(result);
  return returned == undefined ? values_.opaque() : returned;
}

void Interpreter::send(BlockId block, State state) { frame_->waiting[block].push_back(std::move(state)); }

/// Makes the join of the states that wait at `block` the current one.
bool Interpreter::resume(BlockId block) {
  auto node = frame_->waiting.extract(block);
  if (!node || node.mapped().empty()) return false;
  // From the last, since the later arms of a chain of conditions are the closer kin.
  state_ = std::move(node.mapped().back());
  for (State& other : llvm::drop_begin(llvm::reverse(node.mapped()))) {
    steps_ += 1 + (other.size() / cellsPerStep);
    state_.join(other);
  }
  return true;
}

void Interpreter::runBlocks(BlockId first, BlockId last) {
  const auto& flow = analyses_.of<ControlFlow>(frame_->routine);
  while (steps_ < stepLimit_) {
    const auto next = frame_->waiting.lower_bound(first);
    if (next == frame_->waiting.end() || next->first > last) return;
    const BlockId block = next->first;
    first = block + 1;
    if (!resume(block)) continue;
    if (const BlockId end = flow.loopEnd(block); end != none) {
      runLoop(block, end);
      first = end + 1;
    } else {
      runBlock(block);
    }
  }
}

/// The first iteration runs on the values as they are, and so does the second if the first allocated or
/// freed. Then the state is widened to stand for all the others.
void Interpreter::runLoop(BlockId header, BlockId last) {
  const llvm::SaveAndRestore depth(frame_->loopDepth, frame_->loopDepth + 1);
  const auto iterate = [&] {
    runBlocks(header + 1, last);
    const bool repeats = resume(header) && steps_ < stepLimit_;
    frame_->op = function().blocks[last].end - 1;
    if (repeats) findLeaks();
    return repeats;
  };
  const ObjectId firstNew = values_.objectCount();
  State general = state_;
  steps_ += general.size() / cellsPerStep;

  // A loop is taken to run at least once, or nothing that it sets up or waits for would be certain after it.
  const BlockId exit = function().blocks[header].successors[1];
  const bool testsFirst = exit != none && exit > last && header != last;
  const size_t exitsBefore = testsFirst ? frame_->waiting[exit].size() : 0;
  runBlock(header);
  std::optional<State> skipped;
  if (testsFirst && frame_->waiting[exit].size() > exitsBefore) {
    skipped = std::move(frame_->waiting[exit].back());
    frame_->waiting[exit].pop_back();
  }
  if (!iterate()) {
    if (skipped) send(exit, std::move(*skipped));
    return;
  }

  if (testsFirst && !skipped && unroll(header, iterate)) return;

  const bool needsExactValues = kernel_ && kernel_->isLastThread;
  if (needsExactValues || state_.entries(Track::Life) != general.entries(Track::Life)) {
    State second = state_;
    runBlock(header);
    if (!iterate() || needsExactValues) return;
    llvm::DenseSet<ValueId> widened;
    general.widen(second, firstNew, widened);
  }
  llvm::DenseSet<ValueId> widened;
  general.widen(state_, firstNew, widened);
  for (int round = 0; round < mostWidenings; ++round) {
    state_ = general;
    steps_ += 3 * general.size() / cellsPerStep;
    runBlock(header);
    if (!iterate() || !general.widen(state_, firstNew, widened)) return;
  }
}

/// Runs the rest of a short loop whose condition is known each time. If it is no such loop, the state is
/// kept.
bool Interpreter::unroll(BlockId header, llvm::function_ref<bool()> iterate) {
  if (kernel_ || isUnrolling_ || steps_ > stepLimit_ / 8) return false;
  const llvm::SaveAndRestore unrolling(isUnrolling_, true);
  const std::array<BlockId, 2>& successors = function().blocks[header].successors;
  const size_t limit = steps_ + unrollingSteps;
  State before = state_;
  auto waiting = frame_->waiting;
  for (const auto& [block, states] : waiting) steps_ += states.size() * before.size() / cellsPerStep;
  for (int round = 0; round < mostUnrolled && steps_ < limit; ++round) {
    const size_t exits = frame_->waiting[successors[1]].size();
    runBlock(header);
    if (frame_->waiting[successors[1]].size() > exits && !frame_->waiting[successors[0]].empty()) break;
    if (!iterate()) return true;
  }
  state_ = std::move(before);
  frame_->waiting = std::move(waiting);
  return false;
}

void Interpreter::runBlock(BlockId block) {
  const Block& ops = function().blocks[block];
  if (!kernel_) coverage_.insert({&frame_->routine, block});
  steps_ += ops.end - ops.begin;
  isAlive_ = true;
  for (OpId id = ops.begin; id + 1 < ops.end; ++id) {
    frame_->op = id;
    const ValueId result = execute(function().ops[id]);
    if (!isAlive_ || steps_ >= stepLimit_) return;
    frame_->results[id] = result;
  }
  frame_->op = ops.end - 1;
  const Op& last = function().terminator(block);
  if (last.kind == OpKind::Jump)
    send(ops.successors[0], std::move(state_));
  else if (last.kind == OpKind::Branch)
    branch(block, frame_->results[function().operandsOf(last)[0]]);
  else if (last.kind == OpKind::Return)
    leave(last);
  else if (throwsToSurvivor(block))
    unwind();
}

/// Whether the block throws out of its function, to a caller that catches and carries on.
bool Interpreter::throwsToSurvivor(BlockId block) {
  const Block& ops = function().blocks[block];
  // A throw releases its operand, which a call that does not return does not.
  if (kernel_ || allocations_.empty() || ops.end - ops.begin < 2 ||
      function().terminator(block).kind != OpKind::Abort ||
      function().ops[ops.end - 2].kind != OpKind::Release ||
      llvm::any_of(function().blocks, [](const Block& each) { return each.isHandler; }))
    return false;
  for (const Frame* caller = frame_->caller; caller; caller = caller->caller) {
    const Function& outer = *caller->routine.function;
    const BlockId call = outer.blockOf(caller->op);
    // A try statement starts with a branch to each handler, and these follow its body.
    for (BlockId start = call; start-- > 0;)
      if (const BlockId handler = outer.blocks[start].successors[1];
          handler != none && handler > call && outer.blocks[handler].isHandler)
        return !analyses_.get<FailurePaths>().fails(caller->routine, handler);
  }
  return false;
}

/// Loses the function's plain pointers. Objects may have destructors, so what they lead to is kept.
void Interpreter::unwind() {
  if (values_.constantOf(state_.get(Track::Flags, HasFailed)) != 0) return;
  llvm::SmallDenseSet<ObjectId> pointers;
  for (const auto [address, declared] : llvm::zip(frame_->variables, function().variables))
    if (address != undefined && declared.type == pointerType) pointers.insert(values_[address].a);
  state_.forEachLink([&](ObjectId, ObjectId pointee) { pointers.erase(pointee); });
  state_.drop(0, [&](ObjectId object) { return pointers.contains(object); });
  findLeaks();
}

void Interpreter::branch(BlockId block, ValueId condition) {
  const std::array<BlockId, 2>& successors = function().blocks[block].successors;
  if (const std::optional<bool> holds = state_.truth(condition))
    return send(successors[*holds ? 0 : 1], std::move(state_));
  if (kernel_ && kernel_->isLastThread) return;
  auto& failures = analyses_.get<FailurePaths>();
  const auto isFollowed = [&](BlockId next) {
    // What a catch clause finds depends on where the exception came from, which is not followed.
    return !function().blocks[next].isHandler &&
           (!failures.dies(frame_->routine, next) || failures.dies(frame_->routine, 0) ||
            (next != FailurePaths::failureEdge(function(), block) && throwsToSurvivor(next)));
  };
  for (const bool holds : {true, false}) {
    const BlockId next = successors[holds ? 0 : 1];
    if (!isFollowed(next)) continue;
    const bool isNeededAgain = holds && isFollowed(successors[1]);
    State taken = isNeededAgain ? state_ : std::move(state_);
    if (isNeededAgain) steps_ += taken.size() / cellsPerStep;
    taken.assume(condition, holds);
    if (next == FailurePaths::failureEdge(function(), block))
      taken.set(Track::Flags, HasFailed, values_.constant(1));
    send(next, std::move(taken));
    if (!isNeededAgain) return;
  }
}

void Interpreter::leave(const Op& returning) {
  const ValueId result = frame_->variables.back();
  if (returning.operandCount != 0) write(result, frame_->results[function().operandsOf(returning)[0]]);
  llvm::SmallVector<ObjectId> locals;
  for (const ValueId address : llvm::drop_end(frame_->variables))
    if (address != undefined) locals.push_back(values_[address].a);
  llvm::sort(locals);
  state_.drop(frame_->firstObject, [&](ObjectId object) { return llvm::binary_search(locals, object); });
  steps_ += state_.size() / cellsPerStep;
  if (!function().isMain()) findLeaks();
  send(none, std::move(state_));
}

} // namespace cuda_tidy::memory

#include "engine/analysis/host/host_control.h"

#include "engine/analysis/status/failure_paths.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace cuda_tidy::host {
namespace {

using enum Predicate;

/// Past this many nodes, a test whose failure ends the program becomes a Guard and not part of the reach.
constexpr size_t largestGuardedReach = 24;
constexpr size_t largestReach = 64;
constexpr int mostWidenings = 3;
/// The most iterations, and steps, spent on running one loop to its end.
constexpr int mostUnrolled = 8;
constexpr size_t unrollingSteps = 4000;

} // namespace

/// The first iteration runs on the values as they are, and so do the others of a short loop. Then what
/// changes is widened to stand for all the rest.
void HostControl::runLoop(BlockId header, BlockId last) {
  const llvm::ArrayRef<OpId> outputs = outputsOfLoop(header);
  OpenLoop loop{.frame = &frame(),
                .header = header,
                .last = last,
                .outputs = llvm::SmallVector<TermId, 4>(outputs.size())};
  loops_.push_back(&loop);
  Pass pass = runExactPasses(loop);
  llvm::DenseSet<uint64_t> widened;
  for (int round = 0; pass.repeats && round < mostWidenings; ++round) {
    // Where the paths leave in mid-iteration, they must see what a later iteration has freed.
    if (!widen(header, pass, widened) && round != 0 &&
        (loop.wasForced || round > 1 || !pass.changesOwnership))
      break;
    pass = runPass(loop);
  }
  loop.mustLeave = true;
  if (pass.repeats && loop.wasForced) runPass(loop);
  frame().arrivals[header] = Never;
  loops_.pop_back();
  for (const auto [op, value] : llvm::zip(outputs, loop.outputs)) frame().values[op] = value;
}

HostControl::Pass HostControl::runPass(OpenLoop& loop) {
  const llvm::SaveAndRestore assumed(run_.assumed);
  const size_t changes = ownership_.changes();
  const Memory::Watch watch = memory_.beginWatch();
  loop.wasForced = false;
  loop.gap.reset();
  runBlock(loop.header);
  runBlocks(loop.header + 1, loop.last);
  cursor_.reach = budget_.isSpent() ? Never : frame().arrivals[loop.header];
  Pass pass{.repeats = cursor_.reach != Never,
            .changesOwnership = changes != ownership_.changes(),
            .changes = memory_.endWatch(watch, cursor_.reach)};
  if (pass.repeats && pass.changesOwnership) {
    frame().op = frame().function.blocks[loop.last].end - 1;
    ownership_.findLeaksOnRepeat(loop.header, llvm::map_to_vector(phisOf(loop.header), [&](OpId phi) {
                                   return frame().incoming[phi];
                                 }));
  }
  return pass;
}

/// About how far the fastest of the loop's counters and pointers moves in each of the next few iterations.
int64_t HostControl::strideOf(BlockId header) const {
  const auto positionOf = [&](TermId value) {
    return terms_[value].type == pointerType ? terms_.constantOf(terms_[value].b).value_or(0)
                                             : terms_.constantOf(value).value_or(0);
  };
  int64_t stride = 1;
  const Function& function = frame().function;
  for (const OpId phi : phisOf(header)) {
    const int64_t moved = std::abs((positionOf(frame().incoming[phi]) % INT32_MAX) -
                                   (positionOf(frame().values[phi]) % INT32_MAX));
    const Op& step = function.ops[sourceOf(function, function.operandsOf(function.ops[phi]).back())];
    const bool doubles = step.kind == OpKind::Binary &&
                         (step.operation == Operator::Multiply || step.operation == Operator::ShiftLeft);
    stride = std::max(stride, doubles ? moved << (mostUnrolled / 2) : moved);
  }
  return stride;
}

HostControl::Pass HostControl::runExactPasses(OpenLoop& loop) {
  const size_t start = budget_.spent();
  Pass pass = runPass(loop);
  for (int count = 1; pass.repeats; ++count) {
    const int64_t left = loop.gap ? *loop.gap / strideOf(loop.header) : INT64_MAX;
    const bool isShort = count <= mostUnrolled && left <= mostUnrolled &&
                         budget_.spent() - start < unrollingSteps && budget_.isUnder(8);
    // What the first iteration allocates or frees, the second may lose or use.
    if (!isShort && !(count == 1 && (pass.changesOwnership || (loop.gap > 0 && left <= 1)))) break;
    pass = runPass(loop);
  }
  return pass;
}

bool HostControl::widen(BlockId header, const Pass& pass, llvm::DenseSet<uint64_t>& widened) {
  bool isNew = false;
  for (const OpId phi : phisOf(header)) {
    TermId& next = frame().incoming[phi] = terms_.given(frame().incoming[phi], cursor_.reach);
    if (next == frame().values[phi]) continue;
    next = terms_.blend(frame().values[phi], next, frame().function.ops[phi].type, terms_.size());
    isNew |= widened.insert(uint64_t{phi} << 32).second;
  }
  for (const Memory::Change& change : pass.changes) {
    // The next iteration has another address for it.
    if (terms_[change.address].has(HasUnknown)) continue;
    memory_.store(change.address, terms_.blend(change.before, change.after, change.type, terms_.size()),
                  cursor_.reach);
    isNew |= widened.insert(change.address).second && !terms_[change.before].has(HasUnknown);
  }
  return isNew;
}

void HostControl::leaveBlock(BlockId block, TermId operand) {
  run_.result.blocksRun.insert({&frame().routine, block});
  switch (frame().function.terminator(block).kind) {
  case OpKind::Jump: return follow(block, frame().function.blocks[block].successors[0], cursor_.reach);
  case OpKind::Branch: return branch(block, operand);
  case OpKind::Return:
    if (!frame().function.isMain()) ownership_.findLeaksOnReturn(operand);
    return returnValue(operand);
  default:
    if (throwsToSurvivor(block)) ownership_.findLeaksOnThrow();
  }
}

void HostControl::follow(BlockId from, BlockId to, Predicate paths) {
  for (OpenLoop* loop : llvm::reverse(loops_)) {
    if (paths == Never || loop->frame != &frame() || frame().flow.isInLoop(to, loop->header)) break;
    for (const auto [op, value] : llvm::zip(outputsOfLoop(loop->header), loop->outputs))
      value = terms_.select(paths, frame().values[op], value);
  }
  arrive(from, to, paths);
}

/// A loop that counts is taken to run at least once and to end, or nothing that it sets up or waits for would
/// be certain after it. True if the block is the header of such a loop, and the paths have been sent on.
bool HostControl::forcesLoop(BlockId block, TermId condition, Predicate holds, bool isNewTest) {
  const auto [body, exit] = frame().function.blocks[block].successors;
  OpenLoop* loop = loops_.empty() ? nullptr : loops_.back();
  if (!loop || loop->frame != &frame() || loop->header != block || loop->last == block ||
      exit != loop->last + 1)
    return false;
  const Function& function = frame().function;
  const Op& test =
      function.ops[testedValue(function, function.operandsOf(function.terminator(block)).front()).value];
  const bool counts = test.kind == OpKind::Binary && test.operation == Operator::Less;
  const Predicate staying = predicates_.both(cursor_.reach, holds);
  if (staying == Never ||
      (!counts && (test.type.kind == ScalarType::Status || (!isNewTest && staying != cursor_.reach))))
    return false;
  if (terms_.constantOf(condition)) {
    const auto sideOf = [&](size_t index) {
      return terms_.constantOf(frame().values[function.operandsOf(test)[index]]).value_or(0) % INT32_MAX;
    };
    loop->gap = counts ? std::abs(sideOf(1) - sideOf(0)) : 0;
  }
  loop->wasForced = true;
  if (!loop->mustLeave) run_.assumed = predicates_.both(run_.assumed, holds);
  follow(block, loop->mustLeave ? exit : body, cursor_.reach);
  return true;
}

bool HostControl::isFollowed(BlockId block, BlockId next) {
  auto& failures = analyses_.get<FailurePaths>();
  // What a catch clause finds depends on where the exception came from, which is not followed.
  return !frame().function.blocks[next].isHandler &&
         (!failures.dies(frame().routine, next) || failures.dies(frame().routine, 0) ||
          (next != FailurePaths::failureEdge(frame().function, block) && throwsToSurvivor(next)));
}

void HostControl::branch(BlockId block, TermId condition) {
  const std::array<BlockId, 2>& successors = frame().function.blocks[block].successors;
  const uint32_t testsBefore = predicates_.testCount();
  const Predicate holds = terms_.isNonzeroWithin(condition, cursor_.reach);
  const bool isNewTest = predicates_.isOneTestAbove(holds, testsBefore);
  if (forcesLoop(block, condition, holds, isNewTest)) return;
  const Predicate taken = predicates_.both(cursor_.reach, holds);
  if (taken == Never || taken == cursor_.reach)
    return follow(block, successors[taken == Never ? 1 : 0], cursor_.reach);

  const std::array followed{isFollowed(block, successors[0]), isFollowed(block, successors[1])};
  // Programs check very many statuses, and no later condition needs to repeat those that were fatal.
  if (isNewTest && followed[0] != followed[1] && (predicates_[holds].traits & HasInput) == 0) {
    predicates_.settle(followed[0] ? holds : predicates_.negation(holds));
    return follow(block, successors[followed[0] ? 0 : 1], cursor_.reach);
  }
  if (followed[0] != followed[1] && predicates_.hasMoreNodesThan(cursor_.reach, largestGuardedReach)) {
    run_.result.values->guards.push_back(
        {.where = cursor_.reach, .holds = followed[0] ? holds : predicates_.negation(holds)});
    return follow(block, successors[followed[0] ? 0 : 1], cursor_.reach);
  }
  for (const auto [next, paths, goesOn] :
       llvm::zip(successors, std::array{taken, predicates_.without(cursor_.reach, holds)}, followed)) {
    if (!goesOn) continue;
    if (next == FailurePaths::failureEdge(frame().function, block) && ownership_.hasAllocations())
      run_.failed = predicates_.either(run_.failed, paths);
    follow(block, next, paths);
  }
}

void HostControl::simplifyReach(Predicate entry) {
  if (cursor_.reach == entry || !predicates_.hasMoreNodesThan(cursor_.reach, largestReach)) return;
  const Predicate survives = predicates_.given(cursor_.reach, entry);
  if (predicates_.isOneTestAbove(survives, 0)) return;
  run_.result.values->guards.push_back({.where = entry, .holds = survives});
  cursor_.reach = entry;
}

/// Whether the block throws out of its function, to a caller that catches and carries on.
bool HostControl::throwsToSurvivor(BlockId block) {
  const Function& function = frame().function;
  const Block& ops = function.blocks[block];
  // A throw releases its operand, which a call that does not return does not.
  if (!ownership_.hasAllocations() || ops.end - ops.begin < 2 ||
      function.terminator(block).kind != OpKind::Abort || function.ops[ops.end - 2].kind != OpKind::Release ||
      llvm::any_of(function.blocks, std::mem_fn(&Block::isHandler)))
    return false;
  for (const Frame* caller = frame().caller; caller; caller = caller->caller) {
    const Function& outer = caller->function;
    const BlockId call = outer.blockOf(caller->op);
    // A try statement starts with a branch to each handler, and these follow its body.
    for (BlockId start = call; start-- > 0;)
      if (const BlockId handler = outer.blocks[start].successors[1];
          handler != none && handler > call && outer.blocks[handler].isHandler)
        return !analyses_.get<FailurePaths>().fails(caller->routine, handler);
  }
  return false;
}

} // namespace cuda_tidy::host

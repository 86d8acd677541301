#include "engine/analysis/core/executor.h"

#include <llvm/Support/SaveAndRestore.h>

namespace cuda_tidy {
namespace {

using enum Predicate;

/// These take about as long as running one op.
constexpr size_t writesPerStep = 16;
constexpr size_t predicatesPerStep = 2;
constexpr size_t clearedPerStep = 64;

} // namespace

CallPath Cursor::callPath() const {
  CallPath path{.site = site()};
  for (const Frame* caller = frame->caller; caller; caller = caller->caller)
    path.calls.push_back({&caller->routine, caller->op});
  return path;
}

bool Cursor::isPolling() const {
  if (frame->loopDepth == 0) return false;
  const BlockId block = frame->function.blockOf(frame->op);
  const BlockId loop = frame->flow.loopOf(block);
  return frame->function.terminator(block).kind == OpKind::Branch &&
         (block == loop || block == frame->flow.loopEnd(loop));
}

LoopOutputs::LoopOutputs(const Function& function) {
  const ControlFlow flow(function);
  for (BlockId block = 0; block < function.blocks.size(); ++block) {
    for (OpId user = function.blocks[block].begin; user < function.blocks[block].end; ++user)
      for (const OpId value : function.operandsOf(function.ops[user]))
        for (BlockId loop = flow.loopOf(function.blockOf(value)); loop != none && !flow.isInLoop(block, loop);
             loop = flow.outerLoop(loop))
          byHeader[loop].push_back(value);
  }
  for (auto& [header, outputs] : byHeader) {
    llvm::sort(outputs);
    outputs.erase(llvm::unique(outputs), outputs.end());
  }
}

bool Executor::spend(size_t steps) {
  const size_t work = (memory_.work() / writesPerStep) + (predicates_.work() / predicatesPerStep);
  if (predicates_.isExhausted()) budget_.exhaust();
  return budget_.spend(steps + work - std::min(work, std::exchange(workPaidFor_, work)));
}

Frame Executor::enter(const Routine& routine, Arguments arguments) {
  const Function& function = *routine.function;
  Frame callee{.routine = routine,
               .function = function,
               .flow = analyses_.of<ControlFlow>(routine),
               .caller = cursor_.frame,
               .firstTerm = terms_.size(),
               .values = std::vector<TermId>(function.ops.size()),
               .incoming = std::vector<TermId>(function.blocks.size() > 1 ? function.ops.size() : 0),
               .arrivals = std::vector(function.blocks.size(), Never)};
  for (const Variable& variable : function.variables)
    callee.variables.push_back(variable.isInMemory ? terms_.fresh(TermKind::Object, pointerType) : undefined);
  for (uint32_t index = 0; index < function.parameterCount; ++index)
    callee.values[index] =
        index < arguments.size() ? arguments[index] : terms_.unknown(function.variables[index].type);
  callee.arrivals[0] = cursor_.reach;
  {
    const llvm::SaveAndRestore running(cursor_.frame, &callee);
    const llvm::SaveAndRestore deeper(callDepth_, callDepth_ + 1);
    spend(function.ops.size() / clearedPerStep);
    runBlocks(0, function.blocks.size() - 1);
  }
  // Out of steps, the paths that returned are not all of them.
  cursor_.reach = budget_.isSpent() ? Never : callee.returned;
  callee.result = terms_.given(callee.result, cursor_.reach);
  return callee;
}

void Executor::runBlocks(BlockId first, BlockId last) {
  for (BlockId block = first; block <= last && !budget_.isSpent(); ++block) {
    if (frame().arrivals[block] == Never) continue;
    const BlockId end = frame().flow.loopEnd(block);
    if (end == none) {
      runBlock(block);
      continue;
    }
    const llvm::SaveAndRestore depth(frame().loopDepth, frame().loopDepth + 1);
    runLoop(block, end);
    block = end;
  }
}

void Executor::runBlock(BlockId block) {
  Frame& current = frame();
  const Block& ops = current.function.blocks[block];
  cursor_.reach = std::exchange(current.arrivals[block], Never);
  for (current.op = ops.begin; current.op + 1 < ops.end; ++current.op) {
    current.values[current.op] = evaluate(current.function.ops[current.op]);
    if (!spend(1) || cursor_.reach == Never) return;
  }
  const llvm::ArrayRef<OpId> operands = current.function.operandsOf(current.function.terminator(block));
  if (spend(1)) leaveBlock(block, operands.empty() ? undefined : current.values[operands.front()]);
}

TermId Executor::evaluate(const Op& op) {
  const Frame& current = frame();
  if (op.kind == OpKind::Phi) return terms_.given(current.incoming[current.op], cursor_.reach);
  llvm::SmallVector<TermId, 8> in;
  for (const OpId operand : current.function.operandsOf(op))
    in.push_back(terms_.given(current.values[operand], cursor_.reach));
  switch (op.kind) {
  case OpKind::Parameter: return current.values[current.op];
  case OpKind::Assign: noteAssignment(in[0]); return in[0];
  case OpKind::Undefined:
  case OpKind::Discard: return undefined;
  case OpKind::Constant: return terms_.constant(op.number, op.type, op.isByteCount);
  case OpKind::Function:
    return terms_.make({.kind = TermKind::Function,
                        .type = pointerType,
                        .number = (int64_t{current.routine.id} << 32) | op.number});
  case OpKind::Member: return terms_.member(in[0], current.routine.facts().members[op.number].name);
  case OpKind::Element: return terms_.element(in[0], in[1], op.number);
  case OpKind::Binary:
    if ((op.operation == Operator::Multiply && op.type.bits == 32) ||
        ((op.operation == Operator::Divide || op.operation == Operator::Remainder) &&
         terms_.constantOf(in[1]).value_or(0) == 0))
      noteArithmetic(in[0], in[1]);
    return terms_.binary(op.operation, in[0], in[1], op.type);
  case OpKind::Not: return terms_.negation(in[0]);
  case OpKind::Convert:
    if (op.type.bits == 32 && current.function.operand(op, 0).type.bits == 64)
      noteArithmetic(in[0], undefined);
    return terms_.convert(in[0], op.type);
  // Without operands it is a floating-point literal, or something else that no thread has its own of.
  case OpKind::Unknown: return terms_.derived(terms_.size(), in, op.type);
  default: return execute(op, in);
  }
}

llvm::iota_range<OpId> Executor::phisOf(BlockId block) const {
  const Function& function = frame().function;
  OpId end = function.blocks[block].begin;
  while (function.ops[end].kind == OpKind::Phi) ++end;
  return llvm::seq(function.blocks[block].begin, end);
}

void Executor::arrive(BlockId from, BlockId to, Predicate paths) {
  if (paths == Never) return;
  Frame& current = frame();
  const llvm::ArrayRef<BlockId> predecessors = current.flow.predecessors(to);
  const size_t edge = llvm::lower_bound(predecessors, from) - predecessors.begin();
  for (const OpId phi : phisOf(to)) {
    const TermId value = current.values[current.function.operandsOf(current.function.ops[phi])[edge]];
    current.incoming[phi] =
        current.arrivals[to] == Never ? value : terms_.select(paths, value, current.incoming[phi]);
  }
  current.arrivals[to] = predicates_.either(current.arrivals[to], paths);
}

void Executor::returnValue(TermId value) {
  frame().result = terms_.select(cursor_.reach, value, frame().result);
  frame().returned = predicates_.either(frame().returned, cursor_.reach);
}

llvm::ArrayRef<OpId> Executor::outputsOfLoop(BlockId header) const {
  const auto& outputs = analyses_.of<LoopOutputs>(frame().routine).byHeader;
  const auto found = outputs.find(header);
  return found == outputs.end() ? llvm::ArrayRef<OpId>() : found->second;
}

bool Executor::isRunning(const Routine& routine) const {
  const Frame* each = cursor_.frame;
  while (each && &each->routine != &routine) each = each->caller;
  return each != nullptr;
}

} // namespace cuda_tidy

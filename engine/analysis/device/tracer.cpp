// The tracer's control flow.

#include "engine/analysis/device/tracer.h"

#include <llvm/Support/SaveAndRestore.h>

namespace cuda_tidy::device {

using enum Predicate;

TermId Tracer::follow(const Routine& routine, Arguments arguments) {
  const Predicate entry = cursor_.reach;
  const Predicate returnedBefore = returned_;
  const llvm::SaveAndRestore outer(hasReturnInLoop_);
  const llvm::SaveAndRestore inner(returnsFromLoop_, false);
  const TermId result = enter(routine, arguments).result;
  cursor_.reach = budget_.isSpent() ? Never : predicates_.without(entry, trapped_);
  returned_ = predicates_.either(returnedBefore, trapped_);
  return result == undefined || returnsFromLoop_ ? terms_.unknown(routine.function->result) : result;
}

void Tracer::leaveBlock(BlockId block, TermId operand) {
  const auto [onTrue, onFalse] = frame().function.blocks[block].successors;
  switch (frame().function.terminator(block).kind) {
  case OpKind::Jump: return takeEdge(block, onTrue, cursor_.reach);
  case OpKind::Branch: {
    const Predicate holds = terms_.isNonzeroWithin(operand, cursor_.reach);
    trace_.branches.push_back({.site = cursor_.site(), .condition = operand, .holds = holds});
    takeEdge(block, onTrue, predicates_.both(cursor_.reach, holds));
    return takeEdge(block, onFalse, predicates_.without(cursor_.reach, holds));
  }
  case OpKind::Return:
    returnValue(operand);
    returnsFromLoop_ |= frame().loopDepth != 0;
    if (frame().loopDepth != 0 && !frame().caller)
      trace_.returnsInLoops.emplace_back(eventHere(EventKind::Return)).position = trace_.accesses.size();
    returned_ = predicates_.either(returned_, cursor_.reach);
    return;
  default: trap();
  }
}

void Tracer::trap() {
  returned_ = predicates_.either(returned_, cursor_.reach);
  // What holds in one iteration means nothing after the loop.
  if (loop_ == none) trapped_ = predicates_.either(trapped_, cursor_.reach);
  cursor_.reach = Never;
}

void Tracer::takeEdge(BlockId from, BlockId to, Predicate threads) {
  if (threads == Never) return;
  OpenLoop* loop = loops_.empty() || loops_.back()->frame != &frame() ? nullptr : loops_.back();
  if (loop && !frame().flow.isInLoop(to, loop->header)) {
    emit(EventKind::LoopExit).reach = threads;
    loop->exits.emplace_back(from, to);
  } else if (to > from || (loop && to == loop->header)) {
    arrive(from, to, threads);
  } else {
    // A jump into a loop.
    budget_.exhaust();
  }
}

Tracer::CarriedVariables Tracer::carryVariables(BlockId header, BlockId last, uint32_t loop) {
  const Function& function = frame().function;
  for (const OpId phi : phisOf(header)) {
    const TermId first = terms_.given(frame().incoming[phi], cursor_.reach);
    frame().incoming[phi] =
        terms_.carried(loop, first != undefined ? first : terms_.unknown(), function.ops[phi].type);
  }
  CarriedVariables carried;
  for (OpId id = function.blocks[header].begin; id < function.blocks[last].end; ++id) {
    const uint32_t variable =
        function.ops[id].kind == OpKind::Store ? variableOf(function, function.ops[id]) : none;
    if (variable == none || llvm::is_contained(llvm::make_first_range(carried), frame().variables[variable]))
      continue;
    const TermId address = frame().variables[variable];
    const ScalarType type = function.variables[variable].type;
    if (const TermId first = memory_.load(address, type, cursor_.reach); first != undefined)
      memory_.store(address, carried.emplace_back(address, terms_.carried(loop, first, type)).second,
                    cursor_.reach);
  }
  return carried;
}

void Tracer::runLoop(BlockId header, BlockId last) {
  const auto id = static_cast<uint32_t>(trace_.loops.size());
  const Predicate entry = cursor_.reach = frame().arrivals[header];
  trace_.loops.push_back(
      {.parent = std::exchange(loop_, id), .begin = static_cast<uint32_t>(trace_.events.size())});
  emit(EventKind::LoopBegin);
  const TermId firstTerm = terms_.size();
  const Memory::Time start = memory_.now();
  const CarriedVariables carried = carryVariables(header, last, id);
  const Memory::Watch watch = memory_.beginWatch();
  OpenLoop open{.frame = &frame(), .header = header};
  loops_.push_back(&open);
  runBlock(header);
  runBlocks(header + 1, last);
  loops_.pop_back();

  TracedLoop& loop = trace_.loops[id];
  loop.repeats = std::exchange(frame().arrivals[header], Never);
  for (const OpId phi : phisOf(header)) {
    if (terms_[frame().values[phi]].kind != TermKind::Carried) continue;
    terms_.setNext(frame().values[phi], terms_.given(frame().incoming[phi], loop.repeats));
    loop.carried.emplace_back(
        frame().values[phi],
        Site{&frame().routine, frame().function.operandsOf(frame().function.ops[phi]).back()});
  }
  for (const auto& [address, value] : carried)
    terms_.setNext(value, memory_.load(address, terms_[value].type, loop.repeats));
  loop.isExact = llvm::all_of(memory_.endWatch(watch, loop.repeats),
                              [&](const Memory::Change& change) {
                                return llvm::is_contained(llvm::make_first_range(carried), change.address);
                              }) &&
                 !budget_.isSpent();
  loop.returned = returned_;
  loop.end = trace_.events.size();
  cursor_.reach = entry;
  emit(EventKind::LoopEnd);
  loop_ = loop.parent;
  // Later iterations may take branches that the first one rules out.
  if (!loop.isExact) emit(EventKind::Opaque).site = {};
  hasReturnInLoop_ |= returnsFromLoop_;
  endIteration(id, start, firstTerm, header);

  Predicate rest = entry;
  for (const auto& [from, to] : open.exits) {
    const TermId isTaken = terms_.make({.kind = TermKind::Final,
                                        .type = boolType,
                                        .traits = HasUnknown,
                                        .a = terms_.fresh(TermKind::External),
                                        .number = id});
    const Predicate threads =
        &from == &open.exits.back().first ? rest : predicates_.both(rest, terms_.isNonzero(isTaken));
    rest = predicates_.without(rest, threads);
    takeEdge(from, to, threads);
  }
}

/// What the loop computed or stored is now that of whichever iteration was the last.
void Tracer::endIteration(uint32_t loop, Memory::Time start, TermId firstTerm, BlockId header) {
  const auto lastOf = [&](TermId value) {
    return terms_.make({.kind = TermKind::Final,
                        .type = terms_[value].type,
                        .traits = HasUnknown,
                        .a = value,
                        .number = loop});
  };
  for (const OpId output : outputsOfLoop(header))
    if (TermId& value = frame().values[output]; value >= firstTerm && !terms_.constantOf(value))
      value = lastOf(value);
  llvm::SmallDenseSet<TermId, 16> seen;
  for (const Memory::Write& write : llvm::to_vector(memory_.since(start))) {
    // Objects that are younger than the loop belong to calls that have returned.
    if (terms_.rootOf(write.address) >= firstTerm || !seen.insert(write.address).second) continue;
    const TermId value = write.kind == Memory::Write::Store
                             ? memory_.load(write.address, terms_[write.value].type, cursor_.reach)
                             : undefined;
    if (value != undefined)
      memory_.store(write.address, lastOf(value), cursor_.reach);
    else
      memory_.forget(write.address, cursor_.reach, write.extent);
  }
}

Event Tracer::eventHere(EventKind kind) const {
  return {.kind = kind,
          .site = cursor_.site(),
          .call = call_,
          .loop = loop_,
          .reach = cursor_.reach,
          .returned = returned_,
          .followsLoopWithReturn = hasReturnInLoop_};
}

Event& Tracer::emit(EventKind kind) {
  if (kind == EventKind::Barrier || kind == EventKind::Opaque || kind == EventKind::WarpCall) ++barriers_;
  return trace_.events.emplace_back(eventHere(kind));
}

} // namespace cuda_tidy::device

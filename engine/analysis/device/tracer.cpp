// The tracer's control flow. Blocks are in source order, so one pass meets each after all its forward edges.

#include "engine/analysis/device/tracer.h"

#include "engine/ir/control_flow.h"

namespace cuda_tidy::device {
namespace {

using enum Predicate;

constexpr size_t mostSteps = 20'000;

} // namespace

bool Tracer::isOverBudget() {
  trace_.isComplete &= steps_ <= mostSteps && !predicates_.isExhausted();
  return !trace_.isComplete;
}

TermId Tracer::run(const Routine& routine, llvm::ArrayRef<TermId> arguments) {
  const Function& function = *routine.function;
  Frame frame{.routine = routine,
              .function = function,
              .values = std::vector<TermId>(function.ops.size()),
              .arrivals = std::vector(function.blocks.size(), Never)};
  for (size_t index = 0; index < function.variables.size(); ++index) {
    frame.variables.push_back(terms_.fresh(TermKind::Private));
    if (index < function.parameterCount && index < arguments.size())
      memory_.store(frame.variables.back(), arguments[index], reach_);
  }
  const Predicate entry = frame.arrivals[0] = reach_;
  const Predicate returnedBefore = returned_;
  const std::optional<ControlFlow> flow =
      function.blocks.size() > 1 ? std::optional<ControlFlow>(function) : std::nullopt;
  running_.push_back(&routine);
  for (BlockId block = 0; block < function.blocks.size(); ++block) {
    reach_ = frame.arrivals[block];
    if (reach_ != Never && !isOverBudget()) {
      if (flow && flow->loopEnd(block) != none) beginLoop(frame, block, flow->loopEnd(block));
      runBlock(frame, block);
    }
    while (!frame.loops.empty() && frame.loops.back().last == block) endLoop(frame);
  }
  running_.pop_back();
  reach_ = predicates_.without(entry, trapped_);
  returned_ = predicates_.either(returnedBefore, trapped_);
  return frame.result == 0 || frame.returnsFromLoop ? terms_.unknown() : terms_.given(frame.result, reach_);
}

void Tracer::runBlock(Frame& frame, BlockId block) {
  const Block& ops = frame.function.blocks[block];
  steps_ += ops.end - ops.begin;
  for (OpId op = ops.begin; op + 1 < ops.end && reach_ != Never && trace_.isComplete; ++op)
    frame.values[op] = evaluate(frame, {&frame.routine, op});
  if (reach_ != Never && !isOverBudget()) leaveBlock(frame, block);
}

void Tracer::leaveBlock(Frame& frame, BlockId block) {
  const Op& op = frame.function.terminator(block);
  const auto [onTrue, onFalse] = frame.function.blocks[block].successors;
  const TermId operand = op.operandCount == 0 ? 0 : frame.values[frame.function.operandsOf(op).front()];
  if (op.kind == OpKind::Jump) {
    follow(frame, block, onTrue, reach_);
  } else if (op.kind == OpKind::Branch) {
    const Predicate holds = terms_.isNonzero(operand != 0 ? operand : terms_.unknown());
    trace_.branches.push_back(
        {.site = {&frame.routine, frame.function.blocks[block].end - 1}, .holds = holds});
    follow(frame, block, onTrue, predicates_.both(reach_, holds));
    follow(frame, block, onFalse, predicates_.without(reach_, holds));
  } else if (op.kind == OpKind::Return) {
    if (operand != 0)
      frame.result = frame.result == 0 ? operand : terms_.select(reach_, operand, frame.result);
    frame.returnsFromLoop |= !frame.loops.empty();
    returned_ = predicates_.either(returned_, reach_);
  } else {
    trap();
  }
}

void Tracer::trap() {
  returned_ = predicates_.either(returned_, reach_);
  // What holds in one iteration means nothing after the loop.
  if (loop_ == none) trapped_ = predicates_.either(trapped_, reach_);
  reach_ = Never;
}

void Tracer::follow(Frame& frame, BlockId from, BlockId to, Predicate threads) {
  if (threads == Never) return;
  OpenLoop* loop = frame.loops.empty() ? nullptr : &frame.loops.back();
  if (loop && to == loop->header) {
    trace_.loops[loop->id].repeats = predicates_.either(trace_.loops[loop->id].repeats, threads);
  } else if (loop && (to < loop->header || to > loop->last)) {
    emit(EventKind::LoopExit, {}).reach = threads;
    if (!llvm::is_contained(loop->exits, to)) loop->exits.push_back(to);
  } else if (to > from) {
    frame.arrivals[to] = predicates_.either(frame.arrivals[to], threads);
  } else {
    // A jump into a loop.
    trace_.isComplete = false;
  }
}

void Tracer::beginLoop(Frame& frame, BlockId header, BlockId last) {
  OpenLoop loop{
      .id = static_cast<uint32_t>(trace_.loops.size()), .header = header, .last = last, .entry = reach_};
  trace_.loops.push_back({.parent = loop_, .begin = static_cast<uint32_t>(trace_.events.size())});
  loop_ = loop.id;
  emit(EventKind::LoopBegin, {});

  const Function& function = frame.function;
  for (OpId id = function.blocks[header].begin; id < function.blocks[last].end; ++id) {
    const uint32_t variable =
        function.ops[id].kind == OpKind::Store ? accessedVariable(function, function.ops[id]) : none;
    if (variable == none) continue;
    const TermId address = frame.variables[variable];
    if (memory_.holdsValue(address) && !llvm::is_contained(llvm::make_first_range(loop.carried), address))
      loop.carried.emplace_back(address, terms_.carried(loop.id, memory_.load(address, {}, reach_)));
  }
  memory_.beginLoop();
  for (const auto& [address, value] : loop.carried) memory_.store(address, value, reach_);
  frame.loops.push_back(std::move(loop));
}

void Tracer::endLoop(Frame& frame) {
  const OpenLoop open = frame.loops.pop_back_val();
  TracedLoop& loop = trace_.loops[open.id];
  for (const auto& [address, value] : open.carried)
    terms_.setNext(value, memory_.load(address, {}, loop.repeats));
  loop.isExact = memory_.endLoop(open.id, open.entry) && !isOverBudget();
  loop.returned = returned_;
  loop.end = trace_.events.size();
  reach_ = open.entry;
  trace_.events.push_back({.kind = EventKind::LoopEnd, .call = call_, .loop = open.id, .reach = reach_});
  loop_ = loop.parent;
  // Later iterations may take branches that the first one rules out.
  if (!loop.isExact) emit(EventKind::Opaque, {});

  Predicate rest = open.entry;
  for (const BlockId exit : open.exits) {
    const Predicate threads =
        exit == open.exits.back() ? rest : predicates_.both(rest, predicates_.test(terms_.unknown()));
    rest = predicates_.without(rest, threads);
    follow(frame, open.last, exit, threads);
  }
}

Event& Tracer::emit(EventKind kind, Site site) {
  if (kind == EventKind::Barrier || kind == EventKind::Opaque || kind == EventKind::WarpCall) ++barriers_;
  return trace_.events.emplace_back(Event{
      .kind = kind, .site = site, .call = call_, .loop = loop_, .reach = reach_, .returned = returned_});
}

Trace traceOf(const Program& program, const Routine& root, llvm::ArrayRef<std::optional<int64_t>> arguments,
              llvm::function_ref<bool(const Routine&)> cooperates) {
  Trace trace{.root = &root};
  const Function& function = *root.function;
  std::vector<TermId> parameters;
  for (size_t index = 0; index < function.parameterCount; ++index) {
    const ScalarType type = function.variables[index].type;
    if (index < arguments.size() && arguments[index])
      parameters.push_back(trace.terms.constant(*arguments[index], type));
    else
      parameters.push_back(
          trace.terms.fresh(function.side == Side::Kernel ? TermKind::Input : TermKind::Unknown, type));
  }
  Tracer(program, trace, cooperates).run(root, parameters);
  return trace;
}

} // namespace cuda_tidy::device

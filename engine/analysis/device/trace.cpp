#include "engine/analysis/device/trace.h"
#include "engine/analysis/device/tracer.h"
#include "engine/models/models.h"

#include <llvm/Support/TimeProfiler.h>

namespace cuda_tidy::device {
namespace {

constexpr size_t mostSteps = 24'000;
/// What the checks may then spend on conditions.
constexpr size_t workOnTrace = 60'000;

bool usesOtherThreads(const Program& program, Traces& traces, const Routine& routine) {
  bool found = false;
  forEachOp(routine, [&](Site site, const Op& op) {
    if (found) return;
    if (op.kind == OpKind::Global) {
      found =
          llvm::is_contained({Space::Shared, Space::DynamicShared}, routine.facts().globals[op.number].space);
    } else if (op.kind == OpKind::Call) {
      const Target target = program.target(site);
      const Effect effect = deviceEffectOf(target);
      found = target.routine ? traces.cooperates(*target.routine)
                             : effect >= Effect::Barrier && effect <= Effect::Opaque;
    }
  });
  return found;
}

} // namespace

Effect deviceEffectOf(const Target& target) {
  if (target.model && target.model->effect >= Effect::Barrier) return target.model->effect;
  // The toolkit's mathematics is in no namespace.
  const bool computes = !target.isLibrary() || has(target.model, Attribute::Pure) ||
                        !llvm::StringRef(target.callee->name).contains("::");
  return computes ? Effect::None : Effect::Opaque;
}

Traces::Traces(Analyses& analyses)
    : analyses_(analyses), cooperates_([this](const Routine* routine) {
        return usesOtherThreads(analyses_.program(), *this, *routine);
      }) {}

Trace& Traces::of(const Routine& kernel) {
  const auto known = traces_.find(&kernel);
  return known != traces_.end() ? known->second : traces_.emplace(&kernel, make(kernel, {})).first->second;
}

Trace Traces::make(const Routine& root, llvm::ArrayRef<std::optional<int64_t>> arguments) {
  const llvm::TimeTraceScope traced("trace a kernel", root.function->name);
  Trace trace;
  trace.root = &root;
  const Function& function = *root.function;
  for (size_t index = 0; index < function.parameterCount; ++index) {
    const ScalarType type = function.variables[index].type;
    if (index < arguments.size() && arguments[index])
      trace.parameters.push_back(trace.terms.constant(*arguments[index], type));
    else
      trace.parameters.push_back(
          trace.terms.fresh(function.side == Side::Kernel ? TermKind::Input : TermKind::Unknown, type));
  }
  // Whoever relies on the trace reports that it is not complete.
  PartialFunctions unused;
  Budget budget(unused, root, mostSteps, tooLongToTrace);
  Memory memory(trace.terms);
  Cursor cursor;
  Tracer(analyses_, trace, memory, budget, cursor).follow(root, trace.parameters);
  trace.isComplete = !budget.isSpent();
  // With an atomic or a loop that polls, a fence may be part of the kernel's own way to wait.
  if (llvm::any_of(trace.accesses,
                   [](const Event& each) { return each.kind == EventKind::Atomic || each.isPolling; }))
    for (Event& event : trace.events)
      if (event.kind == EventKind::Fence) event.kind = EventKind::Opaque;
  trace.terms.predicates.allow(workOnTrace);
  return trace;
}

Predicate Trace::idleAfter(size_t index) {
  if (events[index].loop != none || !isComplete) return Predicate::Never;
  Predicate idle = terms.predicates.negation(events[index].reach);
  for (const Event& later : llvm::drop_begin(events, index + 1))
    idle = terms.predicates.without(idle, later.reach);
  for (const Event& later : accesses)
    if (later.position > index) idle = terms.predicates.without(idle, later.reach);
  return idle;
}

TermId Trace::baseOf(TermId address) const {
  while (terms[address].isStep() || terms[address].kind == TermKind::Carried ||
         terms[address].kind == TermKind::Final)
    address = terms[address].a;
  return address;
}

std::pair<TermId, Symbol> Trace::placeKeyOf(TermId address) const {
  Term step = terms[address];
  while (step.kind == TermKind::Offset ||
         (step.kind == TermKind::Member && static_cast<Symbol>(step.number) == elementsMember))
    step = terms[step.a];
  return {baseOf(address), step.kind == TermKind::Member ? step.number : 0};
}

llvm::SmallVector<Site> Trace::callsTo(const Event& event) const {
  llvm::SmallVector<Site> sites;
  for (uint32_t call = event.call; call != none; call = calls[call].caller) sites.push_back(calls[call].site);
  return sites;
}

llvm::SmallVector<uint32_t> Trace::loopsAround(const Event& event) const {
  llvm::SmallVector<uint32_t> around;
  for (uint32_t loop = event.loop; loop != none; loop = loops[loop].parent)
    around.insert(around.begin(), loop);
  return around;
}

Predicate Trace::exitedBefore(size_t index) {
  Predicate exited = events[index].returned;
  for (const Event& later : llvm::drop_begin(events, index + 1))
    if (later.kind == events[index].kind && exited != Predicate::Never)
      exited = terms.predicates.without(exited, later.reach);
  return exited;
}

} // namespace cuda_tidy::device

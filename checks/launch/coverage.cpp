// Launches that leave some of a kernel's work undone.

#include "checks/launch/faults.h"
#include "engine/analysis/device/index_forms.h"
#include "engine/support/text.h"

namespace cuda_tidy::host {
namespace {

using device::Event;
using device::EventKind;
using device::LaunchedKernel;

/// A test such as `i < n` that a write depends on.
struct IndexGuard {
  Site site;
  /// In the kernel's terms.
  TermId index;
  TermId bound;
  bool includesBound;
  /// The index that counts the elements: a block's, or a thread's where each block has a row of its own.
  TermId counter;
};

BuiltinVariable variableOf(const Term& builtin) { return static_cast<BuiltinVariable>(builtin.number / 3); }

/// The one block index that the value is made of, with only thread indices and block sizes besides; or the
/// thread index that it is.
TermId counterOf(const Terms& terms, TermId value) {
  if (const Term only = terms[terms.unconverted(value)];
      only.kind == TermKind::Builtin && variableOf(only) == BuiltinVariable::ThreadIdx)
    return terms.unconverted(value);
  const std::optional<Polynomial> parts = polynomialOf(terms, value);
  TermId counter = undefined;
  for (const auto& [factors, times] : parts.value_or(Polynomial())) {
    if (factors.empty() || times < 0) return undefined;
    for (const TermId factor : factors) {
      if (terms[factor].kind != TermKind::Builtin || variableOf(terms[factor]) == BuiltinVariable::GridDim)
        return undefined;
      if (variableOf(terms[factor]) == BuiltinVariable::BlockIdx &&
          std::exchange(counter, factor) != undefined)
        return undefined;
    }
  }
  return counter;
}

llvm::SmallVector<IndexGuard> guardsOf(device::Trace& trace) {
  llvm::SmallVector<IndexGuard> guards;
  Terms& terms = trace.terms;
  for (const device::TracedBranch& branch : trace.branches) {
    const TermId comparison =
        terms[branch.condition].kind == TermKind::Not ? terms[branch.condition].a : branch.condition;
    const Term test = terms[comparison];
    if (!test.is(Operator::Less)) continue;
    for (const bool isFirst : {true, false}) {
      const TermId counter = counterOf(terms, isFirst ? test.a : test.b);
      const Predicate isInside =
          isFirst ? terms.isNonzero(comparison) : terms.predicates.negation(terms.isNonzero(comparison));
      const auto needsIt = [&](const Event& access) {
        return access.kind == EventKind::Read || terms[access.address].has(PointsToObject | PointsToShared) ||
               terms.predicates.implies(access.reach, isInside);
      };
      // Where other threads write too, the test divides the work and does not end it.
      if (counter != undefined && llvm::all_of(trace.accesses, needsIt) && !trace.writtenPlaces.empty())
        guards.push_back(
            {branch.site, isFirst ? test.a : test.b, isFirst ? test.b : test.a, !isFirst, counter});
    }
  }
  return guards;
}

bool usesGridSize(const Terms& terms, size_t axis) {
  for (TermId id = 0; id < terms.size(); ++id)
    if (terms[id].kind == TermKind::Builtin &&
        std::cmp_equal(terms[id].number, (3 * static_cast<size_t>(BuiltinVariable::GridDim)) + axis))
      return true;
  return false;
}

/// Whether a thread also handles elements that lie a whole grid further on.
bool mayCoverMore(LaunchedKernel& kernel, TermId firstMissed) {
  Terms& terms = kernel.terms;
  return llvm::any_of(kernel.trace.loops, [&](const device::TracedLoop& loop) {
    return llvm::any_of(loop.carried, [&](const auto& each) {
      const Term next = kernel.trace.terms[kernel.trace.terms.unconverted(kernel.trace.terms[each.first].b)];
      return next.is(Operator::Add) && device::areEqual(terms, kernel.term(next.b), firstMissed);
    });
  });
}

bool writesOneEach(device::Trace& trace, TermId thread) {
  return llvm::any_of(trace.accesses, [&](const Event& access) {
    bool isExact = true;
    const TermId offset = trace.terms.bytesFromRoot(access.address, isExact);
    return access.kind == EventKind::Write &&
           trace.terms.constantOf(device::strideIn(trace.terms, offset, thread)) == int64_t{access.bytes};
  });
}

std::optional<Fault> shortfall(CheckContext& context, LaunchedKernel& kernel, const IndexGuard& guard) {
  Terms& terms = kernel.terms;
  const Launch& launch = kernel.launch;
  const Term counter = kernel.trace.terms[guard.counter];
  const size_t axis = counter.number % 3;
  const bool countsBlocks = variableOf(counter) == BuiltinVariable::BlockIdx;
  const TermId count = (countsBlocks ? launch.grid : launch.block)[axis];
  const TermId bound = terms.binary(Operator::Add, terms.convert(kernel.term(guard.bound), indexType),
                                    terms.constant(guard.includesBound ? 1 : 0), indexType);
  // A bound that the grid does not depend on is the caller's to keep in step.
  if (terms.variablesIn(bound) != terms.inputsIn(count) || usesGridSize(kernel.trace.terms, axis))
    return std::nullopt;
  // What the first thread of one more block would get, or one more thread.
  Rewriter past(kernel.trace.terms, terms, [&](TermId inKernel) -> std::optional<TermId> {
    const Term term = kernel.trace.terms[inKernel];
    if (term.kind != TermKind::Builtin) return std::nullopt;
    if (variableOf(term) == BuiltinVariable::BlockDim) return launch.block[term.number % 3];
    return inKernel == guard.counter ? count : terms.constant(0, unsignedType);
  });
  const TermId firstMissed = past.term(guard.index);
  // A test of the thread against a constant picks some threads, and counts no elements.
  if (!countsBlocks &&
      (kernel.trace.terms.inputsIn(guard.bound).empty() || !writesOneEach(kernel.trace, guard.counter)))
    return std::nullopt;
  if (mayCoverMore(kernel, firstMissed)) return std::nullopt;
  // Where a thread takes several elements, their number is as a rule a multiple of that.
  const TermId each = device::strideIn(kernel.trace.terms, guard.index,
                                       kernel.trace.terms.builtin(BuiltinVariable::ThreadIdx, axis));
  const TermId lastOfThread = terms.binary(
      Operator::Add, terms.convert(firstMissed, indexType),
      terms.constant(std::max<int64_t>(kernel.trace.terms.constantOf(each).value_or(1), 1) - 1), indexType);
  const std::optional<Witness> witness =
      launch.findWitness({.conditions = {terms.isLess(lastOfThread, bound), terms.isNonzero(firstMissed),
                                         terms.isLess(bound, terms.constant(INT32_MAX / 2))},
                          .wanted = {bound, firstMissed}});
  if (!witness) return std::nullopt;
  const int64_t elements = witness->evaluate(terms, bound).value_or(0);
  return Fault{
      .inputs = withInputs(context, launch, *witness, bound),
      .message = text("covers {0} of {1} elements, so the rest are never processed",
                      witness->evaluate(terms, firstMissed).value_or(0), elements),
      .help = "launch (elements + threads - 1) / threads blocks, or loop over the elements in the kernel",
      .part = countsBlocks ? GridArgument : BlockArgument,
      .severity = Severity::Warning,
      .needsAnySize = elements > mostOrdinaryElements && !terms.constantOf(bound),
      .note = {guard.site.location(), "each thread handles the elements at its own index"}};
}

} // namespace

std::optional<Fault> coverageFault(CheckContext& context, LaunchedKernel& kernel) {
  const Launch& launch = kernel.launch;
  for (const Event& event : kernel.trace.events)
    if (event.isGridWide && !launch.mayBeCooperative &&
        kernel.terms.predicates.implies(launch.reach, kernel.condition(event.reach)))
      return Fault{
          .message = "is not cooperative, but the kernel waits for its whole grid, so it stops with an error",
          .help = "launch it with cudaLaunchCooperativeKernel",
          .note = {event.site.location(), "the grid waits here"}};
  // In a loop, other launches may cover the rest.
  if (launch.isInLoop &&
      llvm::all_of(launch.grid, [&](TermId size) { return kernel.terms.constantOf(size).has_value(); }))
    return std::nullopt;
  // A launch on the rest of a buffer may be given the size of the whole.
  const auto isInside = [&](TermId argument) {
    const Term term = kernel.terms[argument];
    return term.kind == TermKind::Offset && kernel.terms.constantOf(term.b).value_or(0) != 0;
  };
  if (!kernel.trace.isComplete || kernel.trace.hasSkippedCalls || llvm::any_of(launch.arguments, isInside))
    return std::nullopt;
  for (const IndexGuard& guard : guardsOf(kernel.trace))
    if (std::optional<Fault> fault = shortfall(context, kernel, guard)) return fault;
  return std::nullopt;
}

} // namespace cuda_tidy::host

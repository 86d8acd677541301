// Launches that ask for too much shared memory, or for none.

#include "checks/launch/faults.h"
#include "engine/analysis/host/call_summaries.h"
#include "engine/analysis/host/host_runs.h"
#include "engine/analysis/lost_code.h"
#include "engine/support/text.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SmallPtrSet.h>

namespace cuda_tidy::host {
namespace {

/// The calls that may raise a kernel's limit, each with the kernels that it was seen to get; null for an
/// unknown one.
struct OptIns {
  struct Call {
    Site site;
    llvm::SmallPtrSet<const Callee*, 2> kernels;
    bool wasReached = false;
  };

  explicit OptIns(Analyses& analyses) {
    const Program& program = analyses.program();
    for (const Routine& routine : program.routines())
      if (routine.function->runsOnHost())
        forEachOp(routine, [&](Site site, const Op& op) {
          if (effectOf(program.modelAt(site)) == Effect::SetKernelAttribute) calls[&op].site = site;
        });
    for (const SharedLimit& limit : analyses.get<HostRuns>().sharedLimits) {
      if (!calls.contains(&limit.site.get())) continue;
      calls[&limit.site.get()].wasReached = true;
      if (!limit.isOther) calls[&limit.site.get()].kernels.insert(limit.kernel);
    }
  }

  llvm::MapVector<const Op*, Call> calls;
};

/// Whether a call that the launch's own run did not make can have raised its kernel's limit.
bool mayHaveOptedInElsewhere(CheckContext& context, const Launch& launch) {
  const Routine& launcher = *launch.path.site.routine;
  const auto mayCover = [&](const OptIns::Call& call) {
    const Routine& routine = *call.site.routine;
    // The same call in another instance of a template does what this run has seen.
    const auto isSameCall = [&](Site own) {
      return own.routine->unit == routine.unit && own.get().span.file == call.site.get().span.file &&
             own.get().span.begin == call.site.get().span.begin;
    };
    if (!context.analyses.program().canLink(*launcher.unit, *routine.unit) ||
        llvm::any_of(launch.limitCalls, isSameCall))
      return false;
    // An instance of a template whose call is not reached opts in for nothing.
    if (!call.wasReached) return routine.callers.empty() || &routine != &launcher;
    // Each unit has its own record of a kernel, so across units only the name can tell.
    return llvm::any_of(call.kernels, [&](const Callee* kernel) {
      return !kernel || kernel == launch.kernel ||
             (routine.unit != launcher.unit && kernel->name == launch.kernel->name);
    });
  };
  auto& lost = context.analyses.get<LostCode>();
  return !launch.kernel || lost.mayPrecede(launcher) ||
         lost.mayName(*launcher.unit, wordFor(launch.kernel->name)) ||
         llvm::any_of(llvm::make_second_range(context.analyses.get<OptIns>().calls), mayCover);
}

/// The compiler drops a variable that is never read.
int64_t staticBytesOf(CheckContext& context, const Launch& launch) {
  if (!launch.definition) return 0;
  const device::Trace& trace =
      context.analyses.get<device::Traces>().of(context.analyses.program().asDeviceSees(launch.definition));
  llvm::SmallDenseSet<TermId> read;
  int64_t bytes = 0;
  for (const device::Event& access : trace.accesses) {
    const TermId base = trace.baseOf(access.address);
    if (access.kind != device::EventKind::Write && trace.terms[base].kind == TermKind::Variable &&
        trace.terms[base].has(PointsToShared) && read.insert(base).second)
      bytes += trace.shared[trace.terms[base].number].bytes;
  }
  return bytes;
}

std::optional<Fault> missingFault(CheckContext& context, const Launch& launch) {
  if (!launch.definition || !context.analyses.get<CallSummaries>()
                                 .of(context.analyses.program().asDeviceSees(launch.definition))
                                 .usesDynamicShared)
    return std::nullopt;
  device::LaunchedKernel kernel(context.analyses, launch);
  for (const device::Event& access : kernel.trace.accesses) {
    const Term base = kernel.trace.terms[kernel.trace.baseOf(access.address)];
    if (base.kind == TermKind::Variable && base.has(PointsToShared) &&
        kernel.trace.shared[base.number].bytes == 0 &&
        kernel.terms.predicates.overlap(launch.reach, kernel.condition(access.reach)))
      return Fault{
          .message =
              "gives no size for the kernel's extern __shared__ memory, so it stops with an illegal address",
          .help = "pass the size in bytes as the launch's third parameter",
          .note = {access.site.location(), "the kernel uses it here"}};
  }
  return std::nullopt;
}

} // namespace

std::optional<Fault> sharedFault(CheckContext& context, const Launch& launch, const Limits& limits) {
  Terms& terms = launch.values->terms;
  if (launch.rangeOf(launch.sharedBytes).high == 0) return missingFault(context, launch);
  const int64_t fixed = staticBytesOf(context, launch);
  const auto describe = [&](Excess excess, const std::string& limit, const char* help,
                            bool countsStatic = true) {
    excess.fault.message =
        text("asks for {0} bytes of shared memory{1}, over {2}, so it is refused", excess.value,
             fixed != 0 && countsStatic ? text(" besides the kernel's own {0}", fixed) : "", limit);
    excess.fault.help = help;
    excess.fault.part = SharedArgument;
    return excess.fault;
  };
  const std::optional<Excess> overAll =
      findExcess(context, launch, launch.sharedBytes, terms.constant(limits.of.sharedBytesOptIn - fixed));
  const auto tooMuch = [&] {
    return describe(*overAll, text("the limit of {0}{1}", limits.of.sharedBytesOptIn, limits.where),
                    "use smaller tiles");
  };
  if (overAll && overAll->fault.severity == Severity::Error) return tooMuch();

  if (!mayHaveOptedInElsewhere(context, launch)) {
    // A flag that is not followed may say that an earlier call has raised the limit.
    const Predicate hasOwn = terms.predicates.given(launch.hasOwnLimit, launch.reach);
    const Predicate hasNone = (terms.predicates[hasOwn].traits & (HasExternal | HasUnknown)) != 0
                                  ? Predicate::Never
                                  : terms.predicates.negation(hasOwn);
    if (const auto excess = findExcess(context, launch, launch.sharedBytes,
                                       terms.constant(limits.of.sharedBytes - fixed), hasNone))
      return describe(
          *excess, text("the default limit of {0}", limits.of.sharedBytes),
          "raise the kernel's limit first, with cudaFuncSetAttribute and cudaFuncAttributeMaxDynamicSharedMemorySize");
    const TermId own = terms.unconverted(terms.given(launch.ownLimit, launch.reach));
    if (const auto excess =
            own != undefined ? findExcess(context, launch, terms.unconverted(launch.sharedBytes), own, hasOwn)
                             : std::nullopt) {
      Fault fault = describe(*excess, "what the kernel's limit was set to",
                             "set the limit to the size that the launch asks for", /*countsStatic=*/false);
      fault.note = {launch.limitCalls.back().location(), "the limit is set here"};
      return fault;
    }
  }
  // The call that raises the limit refuses a size that no GPU has.
  return overAll && !(overAll->fault.needsAnySize && !launch.limitCalls.empty()) ? std::optional(tooMuch())
                                                                                 : std::nullopt;
}

} // namespace cuda_tidy::host

#include "checks/errors/status_fixes.h"
#include "checks/wording.h"
#include "engine/analysis/status/failure_paths.h"
#include "engine/analysis/status/pending_error.h"
#include "engine/analysis/status/status_flow.h"
#include "engine/ir/control_flow.h"
#include "engine/models/models.h"
#include "engine/support/text.h"

namespace cuda_tidy {
namespace {

bool isLost(const StatusUse& use) {
  if (use.isOverwrittenOnSomePath) return true;
  // After an assert, a cast to void only silences the compiler.
  return !use.isUsed() && (!use.isDiscarded || use.assertion);
}

bool isExcused(Analyses& analyses, Site call, const StatusUse& use) {
  const Target target = analyses.program().target(call);
  const Effect effect = target.model ? target.model->effect : Effect::None;
  if (effect == Effect::DescribeError) return true;
  // It clears the error on purpose.
  if (effect == Effect::TakeLastError && !use.stored && !use.assertion && !use.ignoredBy) return true;
  auto& failures = analyses.get<FailurePaths>();
  const BlockId block = call.function().blockOf(call.op);
  if (failures.fails(*call.routine, block) || failures.passesOnFailure(*call.routine, block)) return true;
  const bool setsLastError =
      target.isLibrary() && isRuntimeName(target.callee->name) && effect != Effect::TakeLastError;
  return setsLastError &&
         !analyses.get<PendingError>().lossAfter(call, PendingError::Deadline::BeforeOtherWork);
}

Finding describe(const CheckContext& context, Site call, const StatusUse& use) {
  const std::string name = calleeName(context, call);
  const StatusType& type = statusType(call.function().callOf(call.get()).status);
  Finding finding = findingAt(
      call, Severity::Warning, "",
      text("compare the status with {0} and react to a failure, or cast it to void to drop it on purpose",
           type.success));
  std::string what = "is dropped";
  if (use.assertion && !use.isUsed()) {
    what = "is read only by assert, which NDEBUG removes";
    if (use.assertion.location().file != finding.location.file ||
        use.assertion.location().begin > finding.location.end ||
        use.assertion.location().end < finding.location.begin)
      addNote(finding, use.assertion.location(), "the assert is here");
  } else if (use.overwritten) {
    what = use.isUsed() ? "can be overwritten before it is read" : "is overwritten before it is read";
    addNote(finding, use.overwritten.location(),
            use.overwritten == use.stored ? "the next iteration overwrites it" : "it is overwritten here");
  } else if (use.ignoredBy) {
    what = text("is passed to '{0}', which ignores it", use.ignoredBy->function->name);
    addNote(finding, use.ignoredBy->location(use.ignoredBy->function->span), "the function is defined here");
  } else if (use.stored) {
    what = "is stored but never read";
  }
  finding.message = text("status of '{0}' {1}, so a failure goes unnoticed", name, what);
  finding.fixes = fixesForCall(context, call, use);
  return finding;
}

void run(CheckContext& context) {
  auto& flow = context.analyses.get<StatusFlow>();
  for (const Routine* routine : context.analyses.program().reportedHostCode()) {
    forEachOp(*routine, [&](Site site, const Op& op) {
      if (op.kind != OpKind::Call || !flow.mayFail(site)) return;
      const StatusUse use = flow.useOf(site);
      if (isLost(use) && !isExcused(context.analyses, site, use))
        context.report(describe(context, site, use));
    });
  }
}

const RegisterCheck registration({
    .name = "unchecked-call",
    .summary = "the status of a CUDA call is dropped, overwritten or read only by assert",
    .page =
        R"(A failed CUDA call prints nothing. The program goes on with a null pointer or stale data, and usually exits 0.

```cuda bad
void upload(float* device, const float* host, size_t bytes) {
  cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice);
}
```

```cuda good
cudaError_t upload(float* device, const float* host, size_t bytes) {
  return cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice);
}
```

It covers the runtime, the driver API, cuBLAS, cuFFT, cuRAND, cuSOLVER, cuSPARSE, cuDNN, NCCL, NVRTC, NVML and CUB,
and the project's functions that pass on one of their statuses. C and C++ files count too. A helper is judged by its
body: one that only asserts, or does nothing, is no check.

It stays quiet for:

- a cast to `void` or an assignment to `std::ignore`;
- a status that is returned, stored where other code can read it, or passed to code that reacts to it;
- a bare `cudaGetLastError();`, which clears the error on purpose;
- a runtime call followed by a checked `cudaGetLastError()`, with no launch and no other library's call between;
- clean-up on a path that already ends in failure.
)",
    .run = run,
});

} // namespace
} // namespace cuda_tidy

#include "checks/errors/status_fixes.h"
#include "checks/wording.h"
#include "engine/analysis/status/failure_paths.h"
#include "engine/analysis/status/pending_error.h"
#include "engine/support/text.h"

namespace cuda_tidy {
namespace {

using Loss = PendingError::Loss;

std::string lossNote(const Loss& loss) {
  switch (loss.kind) {
  case Loss::ProgramEnds: return "the program ends here without fetching the error";
  case Loss::UnknownCaller:
    return text("'{0}' returns here, and no caller is in sight", loss.site.function().name);
  case Loss::ReturnsToPython: return text("'{0}' returns to Python here", loss.site.function().name);
  case Loss::ThreadEnds: return "the thread ends here, and each thread has its own last error";
  case Loss::Discarded: return "the error is fetched and thrown away here";
  case Loss::TooLate: return "this comes before any check";
  }
  return {};
}

void run(CheckContext& context) {
  const bool isImmediate = context.options.launchCheck == LaunchCheck::Immediate;
  const auto deadline =
      isImmediate ? PendingError::Deadline::Immediately : PendingError::Deadline::Eventually;
  for (const Routine* routine : context.analyses.program().reportedHostCode()) {
    forEachOp(*routine, [&](Site site, const Op& op) {
      if (op.kind != OpKind::Launch ||
          context.analyses.get<FailurePaths>().fails(*routine, site.function().blockOf(site.op)))
        return;
      const std::optional<Loss> loss = context.analyses.get<PendingError>().lossAfter(site, deadline);
      if (!loss) return;
      Finding finding = findingAt(
          site, Severity::Warning,
          text("launch of '{0}' is not checked{1}, so if it is refused the kernel silently does not run",
               calleeName(context, site), isImmediate ? " straight away" : ""),
          "check cudaGetLastError() after the launch; a synchronize does not report a refused launch");
      addCallNotes(finding, context, loss->callers);
      addNote(finding, loss->site.location(), lossNote(*loss));
      finding.fixes = fixesForLaunch(context, site);
      context.report(std::move(finding));
    });
  }
}

const RegisterCheck registration({
    .name = "unchecked-launch",
    .summary = "no cudaGetLastError reports a refused kernel launch",
    .page =
        R"(A `<<<>>>` launch returns nothing. When it is refused, for a bad shape or because the build has no code for the GPU,
only `cudaGetLastError` and `cudaPeekAtLastError` say so. `cudaDeviceSynchronize` and `cudaMemcpy` return success.

```cuda bad
__global__ void clear(float* values) { values[threadIdx.x] = 0; }

cudaError_t reset(float* values, int count) {
  clear<<<1, count>>>(values);
  return cudaDeviceSynchronize();
}
```

```cuda good
__global__ void clear(float* values) { values[threadIdx.x] = 0; }

cudaError_t reset(float* values, int count) {
  clear<<<1, count>>>(values);
  return cudaGetLastError();
}
```

A launch is reported when some path from it reaches the end of the program, a caller that is not in sight, or a call
that throws the last error away. The check may be in a macro, a helper, a destructor or every caller, in any file,
and may cover several launches. Paths that already end in failure do not count.

With `launch-check: immediate` in the settings, each launch needs a check before the next CUDA call and before its
function returns, as PyTorch demands.
)",
    .run = run,
});

} // namespace
} // namespace cuda_tidy

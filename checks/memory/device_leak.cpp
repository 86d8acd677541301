#include "checks/memory/evidence.h"

namespace cuda_tidy::host {
namespace {

void run(CheckContext& context) {
  for (const Leak& leak : eventsOf(context).leaks) {
    // The allocation belongs to the function that loses it, not to a wrapper that it calls.
    llvm::SmallVector<Site> chain{leak.path.site};
    llvm::append_range(chain, leak.path.calls);
    const auto* owner = llvm::find_if(chain, [&](Site site) { return site.routine == leak.lost.routine; });
    if (owner == chain.end()) continue;
    Finding finding =
        findingAt(*owner, Severity::Warning,
                  text("{0} made here is never released on some path, so it leaks", familyName(leak.family)),
                  "release it on every path, or hand it to an owner such as std::unique_ptr with a deleter");
    if (owner != chain.begin()) addNote(finding, leak.path.site.location(), "it is made by this call");
    const OpKind kind = leak.lost.get().kind;
    const bool leaves = kind == OpKind::Return || kind == OpKind::Abort;
    if (leaves)
      addNote(
          finding, leak.lost.location(),
          text("the last pointer to it is lost on this {0}", kind == OpKind::Return ? "return" : "throw"));
    else
      addNote(finding, leak.lost.location(), "the last pointer to it is overwritten here");
    if (!leaves && kind != OpKind::Call)
      finding.message = text("{0} made here is not released before the next iteration, so it leaks",
                             familyName(leak.family));
    context.report(std::move(finding));
  }
}

const RegisterCheck registration({
    .name = "device-leak",
    .summary = "device or pinned memory, a stream or an event is lost without being released",
    .page =
        R"(Device memory is scarce, and a function that loses some on each call ends in `cudaErrorMemoryAllocation` far from the
cause.

```cuda bad
cudaError_t warmUp(size_t bytes) {
  void* scratch;
  if (cudaError_t status = cudaMalloc(&scratch, bytes)) return status;
  return cudaMemset(scratch, 0, bytes);
}
```

```cuda good
cudaError_t warmUp(size_t bytes) {
  void* scratch;
  if (cudaError_t status = cudaMalloc(&scratch, bytes)) return status;
  const cudaError_t filled = cudaMemset(scratch, 0, bytes);
  const cudaError_t freed = cudaFree(scratch);
  return filled != cudaSuccess ? filled : freed;
}
```

A leak is reported when the last pointer goes out of scope or is overwritten. It stays quiet for what `main` still
holds when it returns, for a failure that the callers answer by ending the program, and for a pointer that is stored
where other code can see it or is passed to code that is not in sight. A `throw` counts only if a caller catches it and
carries on.
)",
    .run = run,
});

} // namespace
} // namespace cuda_tidy::host

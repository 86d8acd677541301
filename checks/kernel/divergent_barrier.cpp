#include "checks/kernel/evidence.h"
#include "engine/analysis/device/missing_data.h"
#include "engine/support/text.h"

namespace cuda_tidy::device {
namespace {

/// Threads may exit before a barrier, unless the others read what they would have written.
bool checkExits(CheckContext& context, Kernel& kernel, size_t index) {
  const Event& barrier = kernel.trace.events[index];
  const Predicate exited =
      kernel.trace.terms.predicates.either(kernel.trace.exitedBefore(index), kernel.trace.idleAfter(index));
  const std::optional<MissingData> missing = findMissingData(kernel, index, exited);
  if (!missing || !launchesAllowParting(context.analyses, kernel, barrier)) return false;
  Finding finding = findingAt(
      barrier.site, Severity::Warning,
      text(
          "some threads exit before '{0}' without writing their part of shared memory, so the others read what nothing has set",
          calleeName(context, barrier.site)),
      "let every thread load its part and reach the barrier, and guard only the work after it");
  addNote(finding, missing->write->site.location(), missing->writer + " would write it here");
  addNote(finding, missing->read->site.location(), missing->reader + " reads it here");
  addCallsTo(finding, context, kernel, barrier);
  context.report(std::move(finding));
  return true;
}

void checkBarrier(CheckContext& context, Kernel& kernel, size_t index) {
  const Event& barrier = kernel.trace.events[index];
  if (checkExits(context, kernel, index) || divergentTests(kernel, index).empty()) return;
  findArrival(kernel, index, Predicate::Never, [&](const Arrival& arrival) {
    if (arrival.absent.none()) return false;
    if (!launchesAllowParting(context.analyses, kernel, barrier)) return true;
    Finding finding = findingAt(
        barrier.site, Severity::Warning,
        text("'{0}' is reached by only some threads of a block, so the kernel can hang or use data too early",
             calleeName(context, barrier.site)),
        barrier.loop == none
            ? "move the barrier out of the condition, and guard only the work around it"
            : "give every thread the same iterations and the same barriers, and guard only the work around them");
    if (onlyExit(kernel, index, arrival, arrival.absent)) {
      finding.severity = Severity::Remark;
      finding.message =
          text("'{0}' is skipped by threads that then exit, which works but breaks CUDA's rule on paper",
               calleeName(context, barrier.site));
    }
    addParting(finding, kernel, index, arrival, firstOf(arrival.present), firstOf(arrival.absent));
    addCallsTo(finding, context, kernel, barrier);
    context.report(std::move(finding));
    return true;
  });
}

void run(CheckContext& context) {
  for (Kernel& kernel : context.analyses.get<Kernels>().all)
    for (const auto [index, event] : llvm::enumerate(kernel.trace.events))
      if (event.kind == EventKind::Barrier) checkBarrier(context, kernel, index);
}

const RegisterCheck registration({
    .name = "divergent-barrier",
    .summary = "a block barrier is under a condition or loop bound that differs between threads",
    .page =
        R"(Every running thread of a block must reach the same barrier. If some skip it, the others wait for ever, or are
let through by a different barrier and read data that is not ready.

```cuda bad
__global__ void mirror(int* values, int count) {
  __shared__ int tile[256];
  if (threadIdx.x < count) {
    tile[threadIdx.x] = values[threadIdx.x];
    __syncthreads();
    values[threadIdx.x] = tile[count - 1 - threadIdx.x];
  }
}
```

```cuda good
__global__ void mirror(int* values, int count) {
  __shared__ int tile[256];
  if (threadIdx.x < count) tile[threadIdx.x] = values[threadIdx.x];
  __syncthreads();
  if (threadIdx.x < count) values[threadIdx.x] = tile[count - 1 - threadIdx.x];
}
```

Barriers are `__syncthreads` and its variants, the `sync` of a cooperative block, cluster or grid, `bar.sync 0`, and
CUB's block primitives that synchronize, in the kernel or in anything that it calls. A finding names two threads that
part. It uses the block's shape and the kernel's arguments where the launches show them. Threads that only exit, by a
`return` or an enclosing `if`, are a fault when the others read shared memory that they would have written. Otherwise the
`if` gets a remark.

It stays quiet for:

- threads that return early, reach no later barrier, and have no data that others need;
- sizes that every launch keeps to whole blocks;
- conditions on arguments, `blockIdx`, one place in memory, or the result of `__syncthreads_or`;
- conditions that name the thread but come out alike for all, such as a loop over 1024 elements by 256 threads;
- conditions on the result of a shuffle, a vote, or code that is not followed.
)",
    .run = run,
    .readsDeviceCode = true,
});

} // namespace
} // namespace cuda_tidy::device

#include "checks/kernel/evidence.h"
#include "engine/analysis/device/races.h"
#include "engine/support/text.h"

namespace cuda_tidy::device {
namespace {

const char* verbOf(const Event& access) {
  if (access.kind == EventKind::Atomic) return "updates";
  return access.kind == EventKind::Read ? "reads" : "writes";
}

Finding describe(const CheckContext& context, const Kernel& kernel, const Race& race) {
  const std::string name = sourceText(context, race.variable->name);
  const bool overwrites = race.second->kind == EventKind::Write || race.first->kind == EventKind::Read;
  Finding finding = findingAt(
      race.second->site, Severity::Warning,
      overwrites
          ? text(
                "shared '{0}' is changed while another thread may still be using it, with no barrier between",
                name)
          : text(
                "shared '{0}' is read while another thread may not have written it yet, with no barrier between",
                name),
      race.crossesIterations
          ? "end the loop's body with __syncthreads()"
          : "put __syncthreads() between the two, or __syncwarp() if they are always in one warp");
  addNote(finding, race.first->site.location(),
          text("{0} {1} here{2} what {3} then {4}", race.firstThread, verbOf(*race.first),
               race.crossesIterations ? ", one iteration earlier," : "", race.secondThread,
               verbOf(*race.second)));
  addCallsTo(finding, context, kernel, *race.second);
  addCallsTo(finding, context, kernel, *race.first);
  return finding;
}

Finding describe(const CheckContext& context, const Kernel& kernel, const EarlyRead& early) {
  Finding finding = findingAt(
      early.read->site, Severity::Warning,
      text("shared '{0}' is read before any thread writes it, so it holds what an earlier block left",
           sourceText(context, early.variable->name)),
      "initialize it, then call __syncthreads(); shared memory does not start as zero");
  addNote(finding, early.variable->name, "it is declared here");
  addCallsTo(finding, context, kernel, *early.read);
  return finding;
}

Finding describe(const CheckContext& context, const Kernel& kernel, const StorageReuse& reuse) {
  Finding finding = findingAt(
      reuse.second->site, Severity::Warning,
      text(
          "'{0}' uses its temporary storage again with no barrier between, so a fast warp overwrites what another still reads",
          calleeName(context, reuse.second->site)),
      "call __syncthreads() before the storage is used again");
  addNote(finding, reuse.first->site.location(),
          reuse.first < reuse.second ? "it was last used here"
                                     : "it was last used here, one iteration earlier");
  addCallsTo(finding, context, kernel, *reuse.second);
  return finding;
}

void run(CheckContext& context) {
  for (Kernel& kernel : context.analyses.get<Kernels>().all) {
    const SharedFaults faults = findSharedFaults(kernel);
    if (!faults.isComplete && kernel.trace.isComplete)
      context.analyses.partial.note(*kernel.trace.root,
                                    "it has too many shared accesses to compare them all");
    for (const EarlyRead& early : faults.earlyReads) context.report(describe(context, kernel, early));
    for (const StorageReuse& reuse : faults.reuses) context.report(describe(context, kernel, reuse));
    for (const Race& race : faults.races) context.report(describe(context, kernel, race));
  }
}

const RegisterCheck registration({
    .name = "shared-race",
    .summary =
        "threads exchange data through shared memory with no barrier between, or read it before any write",
    .page =
        R"(Without a barrier, a thread may read shared memory before another has written it, or after another has overwritten
it. Such a kernel often passes its tests and fails under load. A tile loop needs two barriers: one after the tile is
loaded, and one before the next load.

```cuda bad
__global__ void sum(const float* in, float* out, int tiles) {
  __shared__ float tile[128];
  float total = 0;
  for (int t = 0; t < tiles; ++t) {
    tile[threadIdx.x] = in[t * 128 + threadIdx.x];
    __syncthreads();
    for (int k = 0; k < 128; ++k) total += tile[k];
  }
  out[threadIdx.x] = total;
}
```

```cuda good
__global__ void sum(const float* in, float* out, int tiles) {
  __shared__ float tile[128];
  float total = 0;
  for (int t = 0; t < tiles; ++t) {
    tile[threadIdx.x] = in[t * 128 + threadIdx.x];
    __syncthreads();
    for (int k = 0; k < 128; ++k) total += tile[k];
    __syncthreads();
  }
  out[threadIdx.x] = total;
}
```

The check works out each thread's addresses, through helpers and pointers, and names two threads that meet. Lanes of
one warp count: they do not run in step since Volta, and `volatile` does not order them. Nor does a fence, and a tile's `sync`
orders only its own lanes. It also reports:

- threads that store different values in one place, or that update a table while others still clear it;
- CUB's temporary storage, used again with no barrier;
- data from `__pipeline_memcpy_async` that another thread reads with no barrier after the wait;
- a read, or an atomic update, of a shared variable that nothing has written any part of.

It stays quiet for:

- threads that keep to their own elements, double buffers, and atomics that meet only atomics;
- lanes of one warp with `__syncwarp` or another warp function between;
- accesses with a barrier between on some path, a fence with a flag, a pipeline of several stages, or code that is not
  followed.
)",
    .run = run,
    .readsDeviceCode = true,
});

} // namespace
} // namespace cuda_tidy::device

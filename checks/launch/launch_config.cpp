#include "checks/launch/faults.h"
#include "checks/memory/evidence.h"
#include "engine/analysis/device/launched_kernels.h"
#include "engine/toolchain/build.h"

namespace cuda_tidy::host {

void report(CheckContext& context, const Launch& launch, const Fault& fault) {
  const Site site = launch.path.site;
  const bool isChevrons = site.get().kind == OpKind::Launch;
  Finding finding =
      findingAt(site, fault.severity,
                text("{0}launch of '{1}' {2}", fault.inputs.empty() ? "" : fault.inputs + "the ",
                     launch.kernel ? launch.kernel->name : calleeName(context, site), fault.message),
                fault.help);
  finding.kind = fault.needsAnySize ? fault.help : "launch";
  if (isChevrons && fault.part >= 0) finding.highlight = argumentLocation(site, fault.part);
  if (!finding.spelling.file.empty()) addNote(finding, finding.spelling, "the launch is written here");
  addNote(finding, fault.note.location, fault.note.message);
  addCallNotes(finding, context, launch.path.calls);
  if (fault.suggestsSwap && isChevrons) {
    if (std::optional<Fix> fix =
            swapArguments(context, site, {{GridArgument, BlockArgument}}, "swap the grid and the block")) {
      // In a helper that is given its shape, the mistake may be one caller's.
      fix->certain = fault.severity == Severity::Error && site.routine->callers.size() <= 1;
      finding.fixes.push_back(std::move(*fix));
    }
  }
  context.report(std::move(finding), fault.needsAnySize);
}

namespace {

std::vector<Limits> limitsFor(const Build& build) {
  std::vector<Limits> all{{.of = widestLaunchLimits()}};
  for (const TargetGpu& gpu : build.gpus)
    if (const std::optional<LaunchLimits> limits = launchLimits(gpu.capabilities.back(), {});
        limits && limits->verified)
      all.push_back({.of = *limits, .where = " on " + gpu.name});
  return all;
}

/// True if the launch is refused for an ordinary input.
bool judgeLimits(CheckContext& context, const Launch& launch, llvm::ArrayRef<Limits> targets) {
  for (const Limits& limits : targets) {
    for (const auto judge : {sharedFault, shapeFault}) {
      const std::optional<Fault> fault = judge(context, launch, limits);
      if (fault) report(context, launch, *fault);
      if (fault && !fault->needsAnySize) return true;
    }
  }
  if (const std::optional<Fault> fault = emptyGridFault(context, launch)) report(context, launch, *fault);
  return false;
}

void run(CheckContext& context) {
  const std::vector<Limits> targets = limitsFor(context.build);
  llvm::DenseSet<const Op*> refused;
  for (const Launch& launch : eventsOf(context).launches)
    if (launch.path.site.routine->isReported && judgeLimits(context, launch, targets))
      refused.insert(&launch.path.site.get());
  for (device::LaunchedKernel& kernel : context.analyses.get<device::LaunchedKernels>().all) {
    checkGridStrideLoops(context, kernel);
    if (!kernel.hasLaunch() || refused.contains(&kernel.launch.path.site.get())) continue;
    if (const std::optional<Fault> fault = coverageFault(context, kernel))
      report(context, kernel.launch, *fault);
  }
}

const RegisterCheck registration({
    .name = "launch-config",
    .summary = "a launch's shape or shared memory is refused, or the launch misses elements",
    .page =
        R"(A launch that breaks a limit is refused, and the kernel does not run. Sizes are followed through `dim3`, helpers and
templates. It is an error if every input fails. It is a warning, which names the input, if the code's own tests and
constants let some input through that fails. A size that nothing bounds is left to [any-size](any-size.md).

```cuda bad
__global__ void clear(float* values, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) values[i] = 0;
}

cudaError_t reset(float* values) {
  const int count = 1 << 20;
  clear<<<256, count / 256>>>(values, count);
  return cudaGetLastError();
}
```

```cuda good
__global__ void clear(float* values, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) values[i] = 0;
}

cudaError_t reset(float* values) {
  const int count = 1 << 20;
  clear<<<count / 256, 256>>>(values, count);
  return cudaGetLastError();
}
```

| fault | reported when |
|---|---|
| a dimension is zero, or over its limit | the grid or the block has such a size, or the grid is no multiple of `__cluster_dims__` |
| too many threads | the block is over the GPU's limit or the kernel's `__launch_bounds__`, or is the occupancy API's grid |
| grid and block swapped | the block is too large and the grid would suit; `--fix` swaps them |
| too much shared memory | static and dynamic together are over 48 KiB with no opt-in, over the opt-in's value, or over the GPU's limit |
| no dynamic shared memory | the kernel uses `extern __shared__` and the launch gives no size |
| not cooperative | the kernel calls `grid.sync()` and is launched with chevrons |
| elements are missed | the kernel tests its index against a count that the grid does not cover: it is rounded down, capped, or sized for another block |
| a grid-stride loop works for one pass only | it steps by less than the grid, returns for one element's sake, or moves a pointer by an element's offset |

Limits are those of the target GPUs (`--gpu`). With none, they are the widest of any GPU.
)",
    .run = run,
    .readsDeviceCode = true,
    .feedsAnySize = true,
});

} // namespace
} // namespace cuda_tidy::host

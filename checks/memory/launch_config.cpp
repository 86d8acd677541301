#include "checks/memory/evidence.h"

#include "engine/analysis/device/launched_kernel.h"
#include "engine/analysis/host/call_summaries.h"
#include "engine/analysis/lost_code.h"
#include "engine/toolchain/build.h"
#include "engine/toolchain/limits.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SmallPtrSet.h>

namespace cuda_tidy::host {
namespace {

constexpr std::array<const char*, 3> axisNames{"x", "y", "z"};

struct Limits {
  LaunchLimits of;
  /// " on H100", or nothing for limits that hold everywhere.
  std::string where;
};

struct Fault {
  std::string message;
  std::string help;
  /// The part of the launch to underline, or -1.
  int part = -1;
  Severity severity = Severity::Error;
  bool suggestsSwap = false;
};

std::vector<Limits> limitsFor(const Build& build) {
  std::vector<Limits> all{{.of = widestLaunchLimits()}};
  for (const TargetGpu& gpu : build.gpus)
    if (const std::optional<LaunchLimits> limits = launchLimits(gpu.capabilities.back(), {});
        limits && limits->verified)
      all.push_back({.of = *limits, .where = " on " + gpu.name});
  return all;
}

using Shape = std::array<Range, 3>;

Shape rangesOf(const Launch& launch, const std::array<TermId, 3>& sizes) {
  return {launch.rangeOf(sizes[0]), launch.rangeOf(sizes[1]), launch.rangeOf(sizes[2])};
}

/// The least number of threads or blocks that a shape can have.
int64_t leastSize(const std::array<Range, 3>& shape) {
  uint64_t size = 1;
  for (const Range& axis : shape)
    size = llvm::SaturatingMultiply<uint64_t>(size, std::max<int64_t>(axis.low, 1));
  return static_cast<int64_t>(std::min<uint64_t>(size, INT64_MAX));
}

std::optional<Fault> shapeFault(const Launch& launch, const Limits& limits) {
  const Shape grid = rangesOf(launch, launch.grid);
  const Shape block = rangesOf(launch, launch.block);
  const int64_t threads = leastSize(block);
  const bool gridFitsBlock =
      llvm::all_of(grid, [](const Range& axis) { return axis.isExact() && axis.low > 0; }) &&
      leastSize(grid) <= limits.of.threadsPerBlock && leastSize(grid) % 32 == 0;
  if (threads > limits.of.threadsPerBlock)
    return Fault{.message = text("has {0} threads in a block, over the limit of {1}{2}", threads,
                                 limits.of.threadsPerBlock, limits.where),
                 .help = gridFitsBlock
                             ? "the grid and the block look swapped: the number of blocks comes first"
                             : "use smaller blocks and more of them",
                 .part = BlockArgument,
                 .suggestsSwap = gridFitsBlock};
  for (const auto& [part, name, shape, most] :
       {std::tuple(GridArgument, "grid", &grid, &limits.of.grid),
        std::tuple(BlockArgument, "block", &block, &limits.of.block)}) {
    for (const auto [axis, size, limit] : llvm::zip(axisNames, *shape, *most)) {
      if (size.high <= 0)
        return Fault{.message = text("has a {0} whose {1} dimension is {2}", name, axis,
                                     size.high == 0 ? "0" : "negative"),
                     .help = "skip the launch when there is no work, and round the number of blocks up",
                     .part = part};
      if (size.low > limit)
        return Fault{.message = text("has a {0} whose {1} dimension is {2}, over the limit of {3}{4}", name,
                                     axis, size.low, limit, limits.where),
                     .help = "move the long dimension to x, or loop in the kernel",
                     .part = part};
    }
  }
  if (launch.kernel && launch.kernel->launchBound != 0 && threads > launch.kernel->launchBound)
    return Fault{.message = text("has {0} threads in a block, but the kernel's __launch_bounds__ allow {1}",
                                 threads, launch.kernel->launchBound),
                 .help = "use smaller blocks, or raise the bound",
                 .part = BlockArgument};
  return std::nullopt;
}

/// The calls of cudaFuncSetAttribute, each with the kernels that it was seen to get; null for an unknown one.
struct OptIns {
  struct Call {
    Site site;
    llvm::SmallPtrSet<const Callee*, 2> kernels;
  };

  explicit OptIns(Analyses& analyses) {
    const Program& program = analyses.program();
    for (const Routine& routine : program.routines())
      forEachOp(routine, [&](Site site, const Op& op) {
        const Model* model = program.modelAt(site);
        if (model && model->effect == Effect::SetKernelAttribute) calls[&op].site = site;
      });
    for (const auto& [site, kernel] : analyses.get<HostRuns>().kernelAttributes)
      if (calls.contains(&site.get())) calls[&site.get()].kernels.insert(kernel);
  }

  llvm::MapVector<const Op*, Call> calls;
};

/// Whether any cudaFuncSetAttribute in the launch's program can be about its kernel.
bool mayHaveOptedIn(CheckContext& context, const Launch& launch) {
  const Routine& launcher = *launch.path.site.routine;
  const auto mayCover = [&](const OptIns::Call& call) {
    const Routine& routine = *call.site.routine;
    if (!context.analyses.program().canLink(*launcher.unit, *routine.unit)) return false;
    // An instance of a template whose call is not reached opts in for nothing.
    if (call.kernels.empty()) return routine.callers.empty() || &routine != &launcher;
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

std::optional<Fault> sharedFault(CheckContext& context, const Launch& launch, const Limits& limits) {
  const int64_t bytes = launch.rangeOf(launch.sharedBytes).low;
  if (bytes > limits.of.sharedBytesOptIn)
    return Fault{.message = text("asks for {0} bytes of shared memory, over the limit of {1}{2}", bytes,
                                 limits.of.sharedBytesOptIn, limits.where),
                 .help = "use smaller tiles",
                 .part = SharedArgument};
  if (bytes > limits.of.sharedBytes && !mayHaveOptedIn(context, launch))
    return Fault{
        .message = text("asks for {0} bytes of shared memory, over the default limit of {1}", bytes,
                        limits.of.sharedBytes),
        .help =
            "raise the kernel's limit first, with cudaFuncSetAttribute and cudaFuncAttributeMaxDynamicSharedMemorySize",
        .part = SharedArgument};
  return std::nullopt;
}

void report(CheckContext& context, const Launch& launch, const Fault& fault,
            llvm::function_ref<void(Finding&)> addEvidence) {
  const Site site = launch.path.site;
  const bool isChevrons = site.get().kind == OpKind::Launch;
  Finding finding =
      findingAt(site, fault.severity,
                text("launch of '{0}' {1}", launch.kernel ? launch.kernel->name : calleeName(context, site),
                     fault.message),
                fault.help);
  if (isChevrons && fault.part >= 0) finding.highlight = argumentLocation(site, fault.part);
  addEvidence(finding);
  addCallNotes(finding, context, launch.path.calls);
  if (fault.suggestsSwap && isChevrons) {
    if (std::optional<Fix> fix =
            swapArguments(context, site, {{GridArgument, BlockArgument}}, "swap the grid and the block")) {
      // In a helper that is given its shape, the mistake may be one caller's.
      fix->certain = fault.severity == Severity::Error && site.routine->callers.size() <= 1;
      finding.fixes.push_back(std::move(*fix));
    }
  }
  context.report(std::move(finding));
}

bool judgeMissingShared(CheckContext& context, const Launch& launch) {
  if (launch.rangeOf(launch.sharedBytes).high != 0 ||
      !context.analyses.get<CallSummaries>()
           .of(context.analyses.program().asDeviceSees(launch.definition))
           .usesDynamicShared)
    return false;
  device::LaunchedKernel kernel(context.analyses, launch);
  for (const device::Event& access : kernel.trace.accesses) {
    const Term base = kernel.trace.terms[kernel.trace.baseOf(access.address)];
    if (base.kind != TermKind::Variable || !base.has(PointsToShared) ||
        kernel.trace.shared[base.number].bytes != 0 ||
        !kernel.terms.predicates.overlap(launch.reach, kernel.condition(access.reach)))
      continue;
    report(
        context, launch,
        {.message =
             "gives no size for the kernel's extern __shared__ memory, so it stops with an illegal address",
         .help = "pass the size in bytes as the launch's third parameter"},
        [&](Finding& finding) { addNote(finding, access.site.location(), "the kernel uses it here"); });
    return true;
  }
  return false;
}

bool judgeLastThread(CheckContext& context, const Launch& launch) {
  Terms& terms = launch.values->terms;
  Witness last;
  int64_t threads = 1;
  for (size_t axis = 0; axis < 3; ++axis) {
    for (const auto& [variable, size] : {std::pair(BuiltinVariable::ThreadIdx, launch.block[axis]),
                                         {BuiltinVariable::BlockIdx, launch.grid[axis]}}) {
      const int64_t count = terms.constantOf(size).value_or(0);
      if (count <= 0 || llvm::MulOverflow(threads, count, threads) != 0) return false;
      last.values[terms.builtin(variable, axis)] = count - 1;
    }
  }
  device::LaunchedKernel kernel(context.analyses, launch);
  int64_t lastElement = -1;
  for (const device::Event& access : kernel.trace.accesses) {
    const std::optional<device::Extent> extent = kernel.extentOf(access);
    if (access.loop != none || access.bytes == 0 || (extent && extent->variable) ||
        !last.meets(terms, kernel.condition(access.reach)))
      continue;
    bool isExact = true;
    const std::optional<int64_t> offset =
        last.evaluate(terms, terms.bytesFromRoot(kernel.term(access.address), isExact));
    lastElement = offset ? std::max(lastElement, *offset / access.bytes) : INT32_MAX;
    const std::optional<int64_t> bytes = extent ? terms.constantOf(extent->bytes) : std::nullopt;
    if (!offset || bytes <= 0 || *offset <= *bytes - access.bytes) continue;
    report(context, launch,
           {.message = text("has threads that reach byte {0} of a buffer of {1} bytes",
                            *offset + access.bytes, *bytes),
            .help = "pass the number of elements and test the index against it in the kernel"},
           [&](Finding& finding) {
             addOriginNote(finding, context, extent->memory, "the buffer");
             addNote(finding, access.site.location(), "the last thread goes past its end here");
           });
    return true;
  }
  if (!kernel.trace.loops.empty() || launch.isInLoop || lastElement + 1 != threads) return false;
  for (const device::TracedBranch& branch : kernel.trace.branches) {
    Term test = kernel.trace.terms[branch.condition];
    if (test.kind == TermKind::Not) test = kernel.trace.terms[test.a];
    if (test.operation != Operator::Less) continue;
    const std::optional<int64_t> elements = terms.constantOf(kernel.term(test.b));
    if (kernel.trace.terms.constantOf(test.b) || elements <= threads ||
        last.evaluate(terms, kernel.term(test.a)) != threads - 1)
      continue;
    report(
        context, launch,
        {.message = text("has {0} {1} for {2} elements, so the rest are never processed", threads,
                         threads == 1 ? "thread" : "threads", *elements),
         .help = "launch (elements + threads - 1) / threads blocks, or loop over the elements in the kernel",
         .severity = Severity::Warning},
        [&](Finding& finding) {
          addNote(finding, branch.site.location(), "each thread handles one element");
        });
    return true;
  }
  return false;
}

/// The block is a number of elements divided by the grid, rounded up.
bool blockLooksLikeGrid(const Launch& launch) {
  const Terms& terms = launch.values->terms;
  Term threads = terms[launch.block[0]];
  while (threads.kind == TermKind::Convert) threads = terms[threads.a];
  if (threads.kind != TermKind::Binary || threads.operation != Operator::Divide) return false;
  const std::optional<int64_t> divisor = terms.constantOf(threads.b);
  const std::optional<Linear> dividend = linearOf(terms, threads.a);
  return divisor && dividend && divisor == terms.constantOf(launch.grid[0]) && *divisor % 32 == 0 &&
         dividend->constant == *divisor - 1;
}

void judge(CheckContext& context, const Launch& launch, llvm::ArrayRef<Limits> targets) {
  for (const Limits& limits : targets) {
    std::optional<Fault> fault = shapeFault(launch, limits);
    if (!fault) fault = sharedFault(context, launch, limits);
    if (!fault) continue;
    fault->message += ", so it is refused";
    return report(context, launch, *fault, [](Finding&) {});
  }
  if (launch.definition && (judgeMissingShared(context, launch) || judgeLastThread(context, launch))) return;
  if (blockLooksLikeGrid(launch))
    report(
        context, launch,
        {.message = "has its grid and block swapped, so it is refused once the block grows past 1024 threads",
         .help = "the number of blocks comes first",
         .severity = Severity::Warning,
         .suggestsSwap = true},
        [](Finding&) {});
}

void run(CheckContext& context) {
  const std::vector<Limits> targets = limitsFor(context.build);
  for (const Launch& launch : eventsOf(context).launches)
    if (launch.path.site.routine->isReported) judge(context, launch, targets);
}

const RegisterCheck registration({
    .name = "launch-config",
    .summary = "a launch's shape or shared memory is refused, overruns a buffer or misses elements",
    .page =
        R"(A launch that breaks a limit is refused, and the kernel does not run. Constants and ranges are followed through `dim3`,
helpers and templates.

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
| a dimension is zero, or over its limit | every value that it can have is |
| too many threads | the block is over the GPU's limit, or the kernel's `__launch_bounds__` |
| grid and block swapped | the block is too large and the grid would suit; `--fix` swaps them |
| too much dynamic shared memory | over 48 KiB with no `cudaFuncSetAttribute` for the kernel, or over the GPU's limit |
| no dynamic shared memory | the kernel uses `extern __shared__` and the launch gives no size |
| a buffer is overrun | the shape is constant, and the last thread is certain to go past a known allocation |
| elements are missed | the shape is constant, the kernel has no loop, and it tests its index against a larger count |

Limits are those of the target GPUs (`--gpu`). With none, they are the widest of any GPU.
)",
    .run = run,
    .readsDeviceCode = true,
});

} // namespace
} // namespace cuda_tidy::host

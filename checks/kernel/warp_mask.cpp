#include "checks/kernel/evidence.h"
#include "engine/support/text.h"

namespace cuda_tidy::device {
namespace {

constexpr uint32_t fullMask = UINT32_MAX;

Finding findingOn(const CheckContext& context, const Kernel& kernel, const Event& call, int argument,
                  Severity severity, const std::string& fault, std::string help) {
  Finding finding = findingAt(call.site, severity, text("'{0}' {1}", calleeName(context, call.site), fault),
                              std::move(help));
  finding.highlight = argumentLocation(call.site, argument);
  addCallsTo(finding, context, kernel, call);
  return finding;
}

void checkWidth(CheckContext& context, const Kernel& kernel, const Event& call) {
  const std::optional<int64_t> width = kernel.trace.terms.constantOf(call.width);
  if (!width || (*width <= int64_t{warpSize} && llvm::isPowerOf2_64(*width))) return;
  context.report(findingOn(context, kernel, call, call.model->width, Severity::Warning,
                           text("has a width of {0}, so its result is undefined", *width),
                           "use 1, 2, 4, 8, 16 or 32: the width is the number of lanes in each group"));
}

/// Lanes may meet at different calls of one function, if they give the same mask.
Predicate lanesAtTwinCalls(Trace& trace, const Event& call) {
  Predicates& predicates = trace.terms.predicates;
  Predicate lanes = Predicate::Never;
  for (const Event& other : trace.events)
    if (other.model == call.model && other.mask == call.mask && !predicates.overlap(other.reach, call.reach))
      lanes = predicates.either(lanes, other.reach);
  return lanes;
}

/// The lane whose value a shuffle gives to `lane`; nothing if it keeps its own, or that is not known.
std::optional<size_t> sourceLane(const Event& call, BlockRun& run, size_t caller) {
  const Lanes& amounts = run.valueOf(call.value, {});
  const Lanes& widths = run.valueOf(call.width, {});
  if (amounts.empty() || widths.empty() || laneOf(widths, caller) <= 0 || laneOf(amounts, caller) < 0)
    return std::nullopt;
  const size_t lane = caller % warpSize;
  const size_t amount = laneOf(amounts, caller);
  const size_t width = laneOf(widths, caller);
  const size_t start = lane - (lane % width);
  size_t source = lane;
  if (call.model->effect == Effect::Shuffle) source = start + (amount % width);
  if (call.model->effect == Effect::ShuffleDown) source = lane + amount;
  if (call.model->effect == Effect::ShuffleXor) source = lane ^ amount;
  return source != lane && source < std::min(start + width, warpSize) ? std::optional(source) : std::nullopt;
}

/// In a reduction, the higher lanes get values that nobody uses. So only the first lane that calls is judged.
bool checkSource(CheckContext& context, Kernel& kernel, size_t index) {
  const Event& call = kernel.trace.events[index];
  const std::optional<int64_t> mask = kernel.trace.terms.constantOf(call.mask);
  const Dependence reach = kernel.uniformity.of(call.reach);
  if (!mask || call.width == undefined || kernel.uniformity.of(call.value).inputs != 0 ||
      reach.spread != Spread::Varying || reach.hasData)
    return false;
  const Predicate exited =
      kernel.trace.terms.predicates.either(kernel.trace.exitedBefore(index), kernel.trace.idleAfter(index));
  for (const BlockShape& shape : kernel.shapes({2 * warpSize, 1, 1})) {
    BlockRun run(kernel, shape, {.inputs = reach.inputs, .value = 5});
    run.favour(call.reach);
    const size_t caller = firstOf(run.threadsIn(call.reach, {}).surely);
    const std::optional<size_t> source = caller < mostThreads ? sourceLane(call, run, caller) : std::nullopt;
    if (!source) continue;
    const bool isOmitted = ((*mask >> *source) & 1) == 0;
    // Without a launch, the sizes may always be whole warps.
    const bool hasExited = run.threadsIn(exited, {}).surely[caller - (caller % warpSize) + *source] &&
                           shape.isKnown && launchesShowParting(context.analyses, kernel, call);
    if (!isOmitted && !hasExited) continue;
    context.report(findingOn(
        context, kernel, call, call.model->mask, Severity::Warning,
        text("gives lane {0} the value of lane {1}, which {2}, so its result is undefined", caller % warpSize,
             *source, isOmitted ? text("its mask {0:x} omits", static_cast<uint32_t>(*mask)) : "has exited"),
        "let the whole warp make the call, with a neutral value in the lanes that have none"));
    return true;
  }
  return false;
}

void checkMask(CheckContext& context, Kernel& kernel, size_t index) {
  const Event& call = kernel.trace.events[index];
  const Dependence& mask = kernel.uniformity.of(call.mask);
  if (call.mask == 0 || mask.spread == Spread::Unknown || mask.hasData || mask.inputs != 0) return;
  const llvm::SmallVector<TermId> tests = divergentTests(kernel, index);
  if (tests.empty() && kernel.trace.terms.constantOf(call.mask) == fullMask) return;
  // An input may be meant to keep out the lanes that a narrow mask omits.
  const bool knowsCallers = llvm::none_of(kernel.uniformity.varyingTests(call.reach), [&](TermId test) {
    return kernel.uniformity.of(test).inputs != 0 || kernel.uniformity.of(test).hasData;
  });

  findArrival(kernel, index, lanesAtTwinCalls(kernel.trace, call), [&](const Arrival& arrival) {
    const Lanes& masks = arrival.run.valueOf(call.mask, arrival.iterations);
    for (size_t caller = 0; !masks.empty() && caller < arrival.run.shape.threads(); ++caller) {
      if (!arrival.present[caller]) continue;
      const auto named = static_cast<uint32_t>(laneOf(masks, caller));
      const size_t lane = caller % warpSize;
      if (((named >> lane) & 1) == 0) {
        if (!knowsCallers) continue;
        context.report(
            findingOn(context, kernel, call, call.model->mask, Severity::Warning,
                      text("is called by lane {0}, which its mask {1:x} omits, so its result is undefined",
                           lane, named),
                      "name every lane that makes the call; 0xffffffff is the whole warp"));
        return true;
      }
      if (arrival.absent.none() || (lane != 0 && arrival.present[caller - 1] && masks.size() == 1)) continue;
      const Threads missing = (Threads(named) << (caller - lane)) & arrival.absent;
      if (missing.none()) continue;
      if (!launchesAllowParting(context.analyses, kernel, call)) return true;
      Finding finding = findingOn(
          context, kernel, call, call.model->mask, Severity::Warning,
          text(
              "has a mask that names lane {0}, which does not reach the call, so the warp can hang or get undefined values",
              firstOf(missing) % warpSize),
          "let the whole warp make the call, or take the mask from __ballot_sync before the branch");
      if (onlyExit(kernel, index, arrival, missing)) {
        finding.severity = Severity::Remark;
        finding.message = text("'{0}' has a mask that names lane {1}, which skips the call and exits",
                               calleeName(context, call.site), firstOf(missing) % warpSize);
      }
      addParting(finding, kernel, index, arrival, caller, firstOf(missing));
      context.report(std::move(finding));
      return true;
    }
    return false;
  });
}

void run(CheckContext& context) {
  for (Kernel& kernel : context.analyses.get<Kernels>().all) {
    for (const auto [index, event] : llvm::enumerate(kernel.trace.events)) {
      if (event.kind != EventKind::WarpCall) continue;
      checkWidth(context, kernel, event);
      if (!checkSource(context, kernel, index)) checkMask(context, kernel, index);
    }
  }
}

const RegisterCheck registration({
    .name = "warp-mask",
    .summary =
        "a warp function's mask does not match the lanes that call it, or a shuffle's width is invalid",
    .page =
        R"(The mask of `__shfl_sync`, `__ballot_sync`, `__syncwarp` and their kin lists the lanes that take part. Each caller
must be in it, and each running lane in it must make the call. A shuffle's width must be a power of two up to 32, and
the lane that it reads must take part. Lanes that skip the call and only exit get a remark, unless their value is read.

```cuda bad
__global__ void pairs(float* values, int count) {
  if (threadIdx.x < count)
    values[threadIdx.x] += __shfl_xor_sync(0xffffffff, values[threadIdx.x], 1);
}
```

```cuda good
__global__ void pairs(float* values, int count) {
  const float own = threadIdx.x < count ? values[threadIdx.x] : 0;
  const float other = __shfl_xor_sync(0xffffffff, own, 1);
  if (threadIdx.x < count) values[threadIdx.x] = own + other;
}
```

It stays quiet for:

- conditions that whole warps agree on, such as `threadIdx.x < 32`;
- lanes that have returned from the kernel, or that the block is too small to have;
- lanes that make the same call with the same mask on another branch;
- masks from `__ballot_sync`, `__activemask`, an argument or memory.
)",
    .run = run,
    .readsDeviceCode = true,
});

} // namespace
} // namespace cuda_tidy::device

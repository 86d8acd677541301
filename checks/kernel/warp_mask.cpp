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
    if (other.model == call.model && other.mask == call.mask &&
        !predicates.overlap(other.reach, call.reach))
      lanes = predicates.either(lanes, other.reach);
  return lanes;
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
      Finding finding = findingOn(
          context, kernel, call, call.model->mask, Severity::Warning,
          text(
              "has a mask that names lane {0}, which does not reach the call, so the warp can hang or get undefined values",
              firstOf(missing) % warpSize),
          "let the whole warp make the call, or take the mask from __ballot_sync before the branch");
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
      checkMask(context, kernel, index);
    }
  }
}

const RegisterCheck registration({
    .name = "warp-mask",
    .summary =
        "a warp function's mask does not match the lanes that call it, or a shuffle's width is invalid",
    .page =
        R"(The mask of `__shfl_sync`, `__ballot_sync`, `__syncwarp` and their kin lists the lanes that take part. Each caller
must be in it, and each running lane in it must make the call. A shuffle's width must be a power of two up to 32.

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

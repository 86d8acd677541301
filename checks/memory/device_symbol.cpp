#include "checks/memory/evidence.h"

namespace cuda_tidy::host {
namespace {

bool isPassedAsSymbol(const CheckContext& context, const Access& access) {
  const Target target = context.analyses.program().target(access.path.site);
  // Functions outside the table, such as cudaGetSymbolSize, may well expect a symbol.
  if (effectOf(target.model) == Effect::None) return target.callee && isRuntimeName(target.callee->name);
  return (target.model->special == Model::Special::ToSymbol &&
          access.argument == target.model->destination) ||
         (target.model->special == Model::Special::FromSymbol && access.argument == target.model->source);
}

void run(CheckContext& context) {
  for (const Access& access : eventsOf(context).accesses) {
    if (access.memory.space != Space::DeviceVariable ||
        (access.actor == Access::Api && isPassedAsSymbol(context, access)))
      continue;
    const std::string name = sourceText(context, access.memory.name);
    if (access.actor == Access::Host) {
      if (access.path.site.function().side != Side::Host) continue;
      Finding finding = accessFinding(
          context, access,
          text("host code {0} its own stand-in for device variable '{1}', which the GPU never sees",
               access.writes ? "writes" : "reads", name),
          text("use {0}", access.writes ? "cudaMemcpyToSymbol" : "cudaMemcpyFromSymbol"));
      finding.severity = Severity::Warning;
      context.report(std::move(finding));
      continue;
    }
    if (access.actor == Access::Api && access.argument == Model::absent) {
      context.report(accessFinding(
          context, access,
          text("a pointer to '{0}' is passed where the symbol itself is expected, so the call fails", name),
          "pass the variable, without '&'"));
      continue;
    }
    context.report(accessFinding(
        context, access,
        text("the host's address of device variable '{0}' is no device pointer, so the {1}", name,
             access.actor == Access::Kernel ? "kernel stops with an illegal address" : "call fails"),
        "get its device address with cudaGetSymbolAddress, or use cudaMemcpyToSymbol and cudaMemcpyFromSymbol"));
  }
}

const RegisterCheck registration({
    .name = "device-symbol",
    .summary = "the host uses a __device__ or __constant__ variable's address as a device pointer",
    .page =
        R"(In host code, the name of a `__device__` or `__constant__` variable means a stand-in in host memory. Its address is no
device pointer: `cudaMemcpy` and `cudaMemset` refuse it, and a kernel that is given it stops with an illegal address.

```cuda bad
__constant__ float weights[16];

cudaError_t setWeights(const float* values) {
  return cudaMemcpy(weights, values, sizeof weights, cudaMemcpyHostToDevice);
}
```

```cuda good
__constant__ float weights[16];

cudaError_t setWeights(const float* values) {
  return cudaMemcpyToSymbol(weights, values, sizeof weights);
}
```

Reading or assigning the variable in host code is a warning: it works on the stand-in, which the GPU never sees.
`__managed__` variables are fine.
)",
    .run = run,
    .readsDeviceCode = true,
});

} // namespace
} // namespace cuda_tidy::host

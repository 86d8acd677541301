#include "checks/memory/evidence.h"

namespace cuda_tidy::host {
namespace {

void run(CheckContext& context) {
  for (const Access& access : eventsOf(context).accesses) {
    if (access.actor != Access::Host || access.memory.space != Space::Device) continue;
    const Site site = access.path.site;
    const std::string actor =
        site.get().kind == OpKind::Call ? text("'{0}'", calleeName(context, site)) : "host code";
    context.report(
        accessFinding(context, access,
                      text("{0} {1} device memory, which the host cannot reach, so the program crashes",
                           actor, access.writes ? "writes to" : "reads"),
                      "copy with cudaMemcpy or fill with cudaMemset, or allocate it with cudaMallocManaged"));
  }
}

const RegisterCheck registration({
    .name = "device-pointer-on-host",
    .summary = "host code dereferences a pointer to device memory",
    .page =
        R"(Memory from `cudaMalloc` is not mapped on the host. Reading or writing it there, directly or through `memcpy`, `memset`
or a standard algorithm, is a segmentation fault.

```cuda bad
cudaError_t makeCounter(int*& counter) {
  if (cudaError_t status = cudaMalloc(&counter, sizeof(int))) return status;
  *counter = 0;
  return cudaSuccess;
}
```

```cuda good
cudaError_t makeCounter(int*& counter) {
  if (cudaError_t status = cudaMalloc(&counter, sizeof(int))) return status;
  return cudaMemset(counter, 0, sizeof(int));
}
```

It also finds `cudaMalloc(&remote->member, n)`, where `remote` is on the device. Taking an address, as in
`&device[offset]`, touches nothing and stays quiet.
)",
    .run = run,
});

} // namespace
} // namespace cuda_tidy::host

#include "checks/memory/evidence.h"

namespace cuda_tidy::host {
namespace {

void run(CheckContext& context) {
  if (context.options.pageableMemoryAccess) return;
  for (const Access& access : eventsOf(context).accesses) {
    if (access.actor != Access::Kernel || access.memory.space != Space::Pageable) continue;
    context.report(accessFinding(
        context, access,
        text("'{0}' is given a pointer to pageable host memory, so the kernel stops with an illegal address",
             calleeName(context, access.path.site)),
        "copy the data to memory from cudaMalloc and pass that, or allocate it with cudaMallocManaged"));
  }
}

const RegisterCheck registration({
    .name = "host-pointer-to-kernel",
    .summary = "a kernel dereferences a pointer to pageable host memory",
    .page =
        R"(A kernel cannot reach memory from `malloc`, `new`, the stack or a `std::vector`. The launch succeeds, the kernel stops
with an illegal address, and the next synchronization reports it.

```cuda bad
__global__ void clear(float* values) { values[threadIdx.x] = 0; }

cudaError_t reset() {
  static float values[32];
  clear<<<1, 32>>>(values);
  return cudaGetLastError();
}
```

```cuda good
__global__ void clear(float* values) { values[threadIdx.x] = 0; }

cudaError_t reset() {
  static float* values;
  if (cudaError_t status = cudaMalloc(&values, 32 * sizeof(float))) return status;
  clear<<<1, 32>>>(values);
  return cudaGetLastError();
}
```

The pointer may be an argument, a member of a struct or closure that is passed by value, or a member of a struct that
was copied to the device. It is reported only if the kernel, or a function that it calls, dereferences it. Pinned,
registered and managed memory are fine.

On systems whose GPUs can use pageable memory (`pageableMemoryAccess` is 1, as with Grace Hopper or HMM), set
`pageable-memory-access: true` in the settings.
)",
    .run = run,
    .readsDeviceCode = true,
});

} // namespace
} // namespace cuda_tidy::host

#include "checks/check.h"

namespace cuda_tidy {
namespace {

const RegisterCheck registration({
    .name = anySize,
    .summary = "code fails for an empty, odd or very large input that nothing in it rules out",
    .page =
        R"(Most programs only ever see some sizes, and the other checks report a size only where the code itself suggests it. A
library must take any. Turn this check on with `--checks=any-size`, or `checks: any-size` in the settings.

```cuda bad
__global__ void clearRows(float* values) { values[size_t{blockIdx.y} * 32 + threadIdx.x] = 0; }

cudaError_t clear(float* values, unsigned rows) {
  clearRows<<<dim3(1, rows), 32>>>(values);
  return cudaGetLastError();
}
```

```cuda good
__global__ void clearRows(float* values) { values[size_t{blockIdx.x} * 32 + threadIdx.x] = 0; }

cudaError_t clear(float* values, unsigned rows) {
  if (rows == 0) return cudaSuccess;
  clearRows<<<rows, 32>>>(values);
  return cudaGetLastError();
}
```

| see | reported here |
|---|---|
| [launch-config](launch-config.md) | a grid, a block or shared memory that grows with an unchecked size; an empty grid |
| [out-of-bounds](out-of-bounds.md) | a fixed array whose index grows with an unchecked size |
| [index-overflow](index-overflow.md) | any 32-bit product of two sizes that is used as an index or a byte count; a size that is narrowed untested |
| [misaligned-access](misaligned-access.md) | a vector access that needs a size to be a multiple of its width |
| [zero-divisor](zero-divisor.md) | a divisor that an empty or small input makes zero |
)",
    .onByDefault = false,
    .readsDeviceCode = true,
});

} // namespace
} // namespace cuda_tidy

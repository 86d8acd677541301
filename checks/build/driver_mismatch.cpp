#include "checks/build/build_findings.h"

namespace cuda_tidy {
namespace {

constexpr std::string_view page =
    R"(A program needs a driver that is at least as new as its CUDA runtime. From
CUDA 11 on, any driver of the same major version will do for machine code. PTX is stricter: the driver must be
as new as the toolkit that wrote it.

With CUDA 12.4 and driver 535, an H100 cannot compile this build's PTX:

```sh
nvcc -arch=sm_80 -c saxpy.cu
```

Update the driver, or give the GPU machine code:

```sh
nvcc -arch=sm_80 -gencode arch=compute_90,code=sm_90 -c saxpy.cu
```

The driver is the one that `--driver` names, or this machine's when the targets are its own GPUs. Otherwise
it is not judged, and nor is a Jetson's. NVIDIA's `cuda-compat` package lifts both limits on data-centre GPUs:
if you use it, give its version with `--driver`.
)";

const RegisterCheck registration({
    .name = "driver-mismatch",
    .summary = "the driver is too old for the CUDA runtime or for the build's PTX",
    .page = page,
    .run = reportBuildFaults<Cause::Driver>,
});

} // namespace
} // namespace cuda_tidy

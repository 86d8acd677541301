#include "checks/build/build_findings.h"

namespace cuda_tidy {
namespace {

constexpr std::string_view page =
    R"(Each toolkit compiles for a fixed range of GPUs. One target outside that range,
or a malformed `-arch`, `-code` or `-gencode`, stops the whole build. For a GPU that the toolkit has dropped,
the build succeeds and no flag makes it run.

CUDA 13 refuses this, since 12.9 is the last toolkit for Volta:

```sh
nvcc -gencode arch=compute_70,code=sm_70 -gencode arch=compute_80,code=sm_80 -c saxpy.cu
```

Remove the target, or keep the older toolkit:

```sh
nvcc -gencode arch=compute_80,code=sm_80 -c saxpy.cu
```

The version is read from the files beside the command's compiler; `--toolkit` judges the flags for another.
A toolkit that is older than the GPU is fine if the build holds PTX. One that is newer than this tool's tables
is taken to know any new target. Refused flags are reported even when no target GPU is named.
)";

const RegisterCheck registration({
    .name = "toolkit-mismatch",
    .summary = "the CUDA toolkit refuses the flags or cannot target a GPU",
    .page = page,
    .run = reportBuildFaults<Cause::Toolkit>,
});

} // namespace
} // namespace cuda_tidy

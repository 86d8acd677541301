#include "checks/build/build_findings.h"

namespace cuda_tidy {
namespace {

constexpr std::string_view page =
    R"(A program holds its kernels as machine code for particular GPUs (`sm_80`), and
as PTX (`compute_80`) that the driver can compile for that GPU or a newer one. If neither suits the GPU, the
program starts and its copies succeed, but no kernel runs. Only `cudaGetLastError` tells: "no kernel image is
available for execution on the device".

An H100 cannot run this, because machine code does not carry over to another major version:

```sh
nvcc -gencode arch=compute_80,code=sm_80 -c saxpy.cu
```

Add its own target:

```sh
nvcc -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90 -c saxpy.cu
```

The target GPUs come from `--gpu`, else from `gpus:` in `.cuda-tidy`, else from this machine. Files with the
same flags share one finding, on the line of the build script that sets them or else on the database entry.
A GPU that is reached only through PTX gets a remark: the program works, after a slower first start.

Files without device code, files without a known command, and commands that make no object (`-ptx`) are not
judged. `cuda-tidy arch` shows the verdict for each GPU.
)";

const RegisterCheck registration({
    .name = "arch-mismatch",
    .summary = "the build holds no device code that a target GPU can run",
    .page = page,
    .run = reportBuildFaults<Cause::Flags>,
});

} // namespace
} // namespace cuda_tidy

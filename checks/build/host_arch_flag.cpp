#include "checks/build/build_findings.h"

namespace cuda_tidy {
namespace {

constexpr std::string_view page =
    R"(nvcc compiles each file twice, for the host and for the GPU, and both must agree
on the size of a pointer. A flag passed through `-Xcompiler` changes only the host side. Kernel arguments are
then laid out differently on the two sides, and launches fail with "too many resources requested for launch".

```sh
nvcc -Xcompiler "-arch x86_64" --no-align-double -c saxpy.cu
nvcc -Xcompiler -m32 -c saxpy.cu
```

Tell nvcc itself, which passes the choice on:

```sh
nvcc -m64 -c saxpy.cu
```

`-arch x86_64` given directly to nvcc is reported too: there, `-arch` names a GPU. A host flag that agrees
with nvcc's own `-m`, and tuning flags such as `-march=native`, are fine.
)";

const RegisterCheck registration({
    .name = "host-arch-flag",
    .summary = "the host's bitness or architecture is set behind nvcc's back",
    .page = page,
    .run = reportBuildFaults<Cause::HostFlag>,
});

} // namespace
} // namespace cuda_tidy

#include "checks/witness_text.h"
#include "engine/analysis/device/launched_kernels.h"
#include "engine/support/text.h"

namespace cuda_tidy::device {
namespace {

void judge(CheckContext& context, LaunchedKernel& kernel, const Event& access) {
  Terms& terms = kernel.terms;
  const TermId address =
      kernel.launch.values->objects.onlyTarget(kernel.term(access.address), kernel.launch.reach);
  bool isExact = true;
  const TermId offset = terms.bytesFromRoot(address, isExact);
  const std::optional<Polynomial> parts = polynomialOf(terms, offset);
  if (!isExact || !parts ||
      llvm::all_of(*parts, [&](const auto& part) { return part.second % access.alignment == 0; }))
    return;
  const llvm::SmallVector<TermId> inputs = terms.inputsIn(offset);
  // A pointer from outside may itself be off by just that constant.
  const TermKind root = terms[terms.rootOf(address)].kind;
  const bool startsAligned = root == TermKind::Object || root == TermKind::Variable;
  const bool needsAnySize =
      !inputs.empty() || (!terms.inputsIn(termsBehind(kernel, access)).empty() && !startsAligned);
  if ((needsAnySize && !context.wantsAnySize) || (!startsAligned && terms.variablesIn(offset).empty()))
    return;
  const TermId excess =
      terms.binary(Operator::Remainder, offset, terms.constant(access.alignment), indexType);
  const std::optional<Witness> witness =
      kernel.findWitness(access, {.conditions = {terms.isNonzero(excess)}});
  if (!witness) return;
  context.report(
      findingInKernel(
          context, kernel, access, Severity::Warning,
          text(
              "{0}{1} {2} {3} bytes at offset {4}, which is no multiple of {5}, so the kernel stops with a misaligned address",
              withInputs(context, kernel.launch, *witness, offset), threadOf(kernel, *witness),
              access.kind == EventKind::Read ? "reads" : "writes", access.bytes,
              witness->evaluate(terms, offset).value_or(0), int{access.alignment}),
          "round the offset up to the type's alignment, or use narrower accesses where it is not aligned"),
      needsAnySize);
}

void run(CheckContext& context) {
  for (LaunchedKernel& kernel : context.analyses.get<LaunchedKernels>().all) {
    llvm::DenseSet<TermId> seen;
    for (const Event& access : kernel.trace.accesses)
      if (access.alignment > 1 && !kernel.trace.terms[access.address].has(PointsToObject) &&
          seen.insert(access.address).second)
        judge(context, kernel, access);
  }
}

const RegisterCheck registration({
    .name = "misaligned-access",
    .summary = "a kernel loads or stores a value at an address that is no multiple of its alignment",
    .page =
        R"(A `float4` must lie at a multiple of 16 bytes, and a `double` at a multiple of 8. Casting a pointer does not move it, and
the kernel stops with `cudaErrorMisalignedAddress`.

```cuda bad
__global__ void total(const double* in, double* out) {
  extern __shared__ char bytes[];
  double* sums = reinterpret_cast<double*>(bytes + 3 * sizeof(int));
  sums[threadIdx.x] = in[threadIdx.x];
  out[threadIdx.x] = sums[threadIdx.x];
}
```

```cuda good
__global__ void total(const double* in, double* out) {
  extern __shared__ char bytes[];
  double* sums = reinterpret_cast<double*>(bytes + 4 * sizeof(int));
  sums[threadIdx.x] = in[threadIdx.x];
  out[threadIdx.x] = sums[threadIdx.x];
}
```

The offset is followed from the allocation or the shared array, through the host and the kernel. It stays quiet where the
code tests the pointer or the size first. An offset that is aligned only for some sizes is reported by
[any-size](any-size.md).
)",
    .run = run,
    .readsDeviceCode = true,
    .feedsAnySize = true,
});

} // namespace
} // namespace cuda_tidy::device

#include "checks/memory/evidence.h"
#include "checks/witness_text.h"
#include "engine/analysis/device/launched_kernels.h"

namespace cuda_tidy::device {
namespace {

/// The accesses that may be to the allocation.
llvm::SmallVector<const Event*> accessesOf(LaunchedKernel& kernel, TermId root) {
  llvm::SmallVector<const Event*> found;
  for (const Event& access : kernel.trace.accesses) {
    const auto mayBeIt = [&](Alternative pointer) {
      const llvm::SmallVector<TermId, 2> roots = kernel.terms.rootsOf(pointer.value);
      return llvm::is_contained(roots, root) ||
             (access.kind != EventKind::Read &&
              llvm::any_of(roots, [&](TermId each) { return kernel.terms[each].kind == TermKind::Unknown; }));
    };
    if (llvm::any_of(kernel.hostPointersOf(access), mayBeIt)) found.push_back(&access);
  }
  return found;
}

/// Each test on the way is of the form `index < size`, so some input gets there whatever the sizes are made
/// of.
bool dependsOnlyOnSizes(LaunchedKernel& kernel, const Event& access) {
  Terms& terms = kernel.trace.terms;
  return kernel.condition(access.reach) != Predicate::Never &&
         llvm::all_of(terms.predicates.testsOf(access.reach), [&](TermId test) {
           return terms[test].is(Operator::Less) && !terms.inputsIn(terms[test].b).empty() &&
                  terms.inputsIn(terms[test].a).empty() &&
                  terms.predicates.implies(access.reach, terms.isNonzero(test));
         });
}

void judge(CheckContext& context, LaunchedKernel& kernel, TermId root) {
  const llvm::SmallVector<const Event*> accesses = accessesOf(kernel, root);
  if (accesses.empty()) return;
  const Event& first = *accesses.front();
  if (first.kind == EventKind::Write || effectOf(first.model) == Effect::Exchange || first.bytes == 0 ||
      kernel.terms.rootOf(kernel.term(first.address)) != root)
    return;
  // Another thread, or an earlier iteration, may have written what this one reads.
  const auto writesElsewhere = [&](const Event* each) {
    return each->kind == EventKind::Write && each->address != first.address;
  };
  if (llvm::any_of(accesses, writesElsewhere)) return;
  Question question;
  for (const TermId variable : kernel.terms.variablesIn(termsBehind(kernel, first)))
    if (kernel.terms[variable].kind == TermKind::Iteration)
      question.conditions.push_back(kernel.terms.isEqual(variable, kernel.terms.constant(0)));
  const std::optional<Witness> witness = kernel.findWitness(first, question);
  if (!witness && !dependsOnlyOnSizes(kernel, first)) return;
  const bool updates =
      llvm::any_of(accesses, [](const Event* each) { return each->kind != EventKind::Read; });
  Finding finding = findingAt(
      kernel.launch.path.site, Severity::Warning,
      text("'{0}' {1} device memory that nothing has set, so the result depends on what was there before",
           kernel.trace.root->function->name, updates ? "updates" : "reads"),
      "clear it with cudaMemset, or copy data into it, before the launch");
  host::addOriginNote(finding, context, kernel.launch.values->objects.describe(root, kernel.launch.reach),
                      "it");
  addNote(finding, first.site.location(),
          text("{0} reads it here", witness ? threadOf(kernel, *witness) : "the kernel"));
  addCallNotes(finding, context, kernel.launch.path.calls);
  context.report(std::move(finding));
}

void run(CheckContext& context) {
  for (LaunchedKernel& kernel : context.analyses.get<LaunchedKernels>().all)
    if (kernel.trace.isComplete && !kernel.trace.hasSkippedCalls)
      for (const TermId root : kernel.launch.unwritten) judge(context, kernel, root);
}

const RegisterCheck registration({
    .name = "uninitialized-memory",
    .summary = "a kernel reads or accumulates into device memory that nothing has set",
    .page =
        R"(`cudaMalloc` does not clear memory. A new process usually gets zeros, so the fault shows only once memory is used again.

```cuda bad
__global__ void count(int* total) { atomicAdd(total, 1); }

cudaError_t start(int*& total) {
  if (cudaError_t status = cudaMalloc(&total, sizeof(int))) return status;
  count<<<4, 32>>>(total);
  return cudaGetLastError();
}
```

```cuda good
__global__ void count(int* total) { atomicAdd(total, 1); }

cudaError_t start(int*& total) {
  if (cudaError_t status = cudaMalloc(&total, sizeof(int))) return status;
  if (cudaError_t status = cudaMemset(total, 0, sizeof(int))) return status;
  count<<<4, 32>>>(total);
  return cudaGetLastError();
}
```

It stays quiet once any part of the allocation may have been written: by a copy, a library, an earlier kernel, code that is
not in sight, or another statement of the kernel. Shared memory that nothing has set is reported by
[shared-race](shared-race.md).
)",
    .run = run,
    .readsDeviceCode = true,
});

} // namespace
} // namespace cuda_tidy::device

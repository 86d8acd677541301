#include "checks/kernel/operations.h"
#include "engine/analysis/host/host_runs.h"
#include "engine/support/text.h"

namespace cuda_tidy {
namespace {

/// The part of the value that is a fixed amount shared out over an input, as in `256 / batch`, which a larger
/// input makes 0.
TermId shareOfConstantIn(const Terms& terms, TermId value, int depth = 0) {
  const Term term = terms[terms.unconverted(value)];
  if (term.is(Operator::Divide) && terms.constantOf(term.a) && terms[term.b].has(HasInput))
    return terms.unconverted(value);
  if (depth > 6 || (term.kind != TermKind::Select && !term.is(Operator::Minimum))) return undefined;
  const TermId first = shareOfConstantIn(terms, term.a, depth + 1);
  return first != undefined ? first : shareOfConstantIn(terms, term.b, depth + 1);
}

void addShareNote(Finding& finding, CheckContext& context, const Operation& division, TermId share) {
  const Term quotient = division.terms()[share];
  for (const host::Arithmetic& each : context.analyses.get<host::HostRuns>().arithmetic)
    if (each.values == division.path().values && each.left == quotient.a && each.right == quotient.b)
      return addNote(finding, each.site.location(), "this quotient is rounded down to 0");
}

/// What the rest of the code makes of a parameter is its callers' business, but a tensor's size can be
/// anything.
bool hasSizeOfTensor(const Terms& terms, TermId value) {
  return llvm::any_of(terms.inputsIn(value), [&](TermId input) {
    return terms[input].kind == TermKind::Input && terms[input].a != undefined;
  });
}

bool judge(CheckContext& context, Site site, const Operation& division) {
  Terms& terms = division.terms();
  const TermId divisor = division.right();
  const bool isConstant = terms.constantOf(divisor) == 0 && !division.isUnlaunched();
  const TermId share = shareOfConstantIn(terms, divisor);
  const bool needsAnySize = !isConstant && share == undefined;
  if (needsAnySize && !(context.wantsAnySize && hasSizeOfTensor(terms, divisor))) return false;
  const std::optional<Witness> witness =
      division.findWitness({.conditions = {terms.predicates.negation(terms.isNonzero(divisor))},
                            .inputs = {needsAnySize ? 0 : 1, INT32_MAX}});
  if (!witness) return false;
  const bool isOnHost = site.function().side == Side::Host;
  Finding finding =
      findingAt(site, Severity::Warning,
                text("{0}this divides by zero, so {1}", division.describe(context, *witness, divisor),
                     isOnHost ? "the program crashes" : "the result is meaningless"),
                needsAnySize ? "return early when the input is empty" : "keep the divisor at 1 or more");
  if (share != undefined) addShareNote(finding, context, division, share);
  division.addLaunchNote(finding);
  context.report(std::move(finding), needsAnySize);
  return true;
}

void run(CheckContext& context) {
  const auto& operations = context.analyses.get<Operations>();
  for (const Site site : operations.sites)
    if (site.get().kind == OpKind::Binary && site.get().operation != Operator::Multiply)
      for (const Operation& division : operations.at(site))
        if (judge(context, site, division)) break;
}

const RegisterCheck registration({
    .name = "zero-divisor",
    .summary = "an integer divisor in code that sizes or runs a kernel can be zero",
    .page =
        R"(A budget that is shared out over a size rounds down to zero once the size passes it. Dividing by that crashes the host,
and gives a meaningless number in a kernel.

```cuda bad
__global__ void work(int rowsPerBlock);

cudaError_t start(int batch, int rows) {
  const int blocksPerItem = 256 / batch;
  work<<<256, 128>>>(rows / blocksPerItem);
  return cudaGetLastError();
}
```

```cuda good
__global__ void work(int rowsPerBlock);

cudaError_t start(int batch, int rows) {
  const int blocksPerItem = batch < 256 ? 256 / batch : 1;
  work<<<256, 128>>>(rows / blocksPerItem);
  return cudaGetLastError();
}
```

It also reports a divisor that is always zero. One that an empty tensor makes zero is reported by [any-size](any-size.md).
)",
    .run = run,
    .readsDeviceCode = true,
    .feedsAnySize = true,
});

} // namespace
} // namespace cuda_tidy

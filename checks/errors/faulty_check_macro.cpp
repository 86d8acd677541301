#include "checks/wording.h"
#include "engine/analysis/analyses.h"
#include "engine/ir/control_flow.h"
#include "engine/models/models.h"
#include "engine/support/text.h"

namespace cuda_tidy {
namespace {

/// The call whose status `value` holds, through conversions and variables; else `none`.
OpId callBehind(const Function& function, OpId value) {
  const OpId source = sourceOf(function, value);
  const Op& op = function.ops[source];
  return op.kind == OpKind::Call && function.callOf(op).status != 0 ? source : none;
}

bool decides(Site call, BlockId branch) {
  const Function& function = call.function();
  const OpId tested = testedValue(function, function.operandsOf(function.terminator(branch)).front()).value;
  const Op& op = function.ops[tested];
  return llvm::any_of(op.kind == OpKind::Binary ? function.operandsOf(op) : llvm::ArrayRef(tested),
                      [&](OpId value) { return callBehind(function, value) == call.op; });
}

/// A macro that retries on purpose keeps both results.
bool isRetry(Analyses& analyses, Site first, Site second) {
  const auto isStored = [&](Site call) {
    return llvm::any_of(analyses.of<Uses>(*call.routine).usersOf(call.op), [&](OpId user) {
      return llvm::is_contained({OpKind::Assign, OpKind::Store}, call.function().ops[user].kind);
    });
  };
  return isStored(first) && isStored(second);
}

void checkRepeat(CheckContext& context, Site first, Site second) {
  const Function& function = first.function();
  const auto& flow = context.analyses.of<ControlFlow>(*first.routine);
  const BlockId block = function.blockOf(first.op);
  // The first is tested, or runs for its effect and leaves the test to the second.
  const bool firstDecides =
      llvm::any_of(flow.guardsOf(function.blockOf(second.op)),
                   [&](ControlFlow::Guard guard) { return decides(first, guard.branch); });
  const bool secondDecides = block == function.blockOf(second.op) &&
                             function.terminator(block).kind == OpKind::Branch && decides(second, block);
  if ((!firstDecides && !secondDecides) || isRetry(context.analyses, first, second)) return;
  const Model* model = context.analyses.program().target(first).model;
  context.report(findingAt(second, Severity::Warning,
                           text("the macro evaluates its argument twice, so '{0}' runs again{1}",
                                calleeName(context, first),
                                model && model->effect == Effect::TakeLastError
                                    ? " and returns success, since the first call cleared the error"
                                    : " and the status that is reported may not be the first one"),
                           "in the macro, store the status in a variable and use that"));
}

void checkComparison(CheckContext& context, Site comparison) {
  const Function& function = comparison.function();
  const Op& op = comparison.get();
  std::array<uint8_t, 2> kinds{static_cast<uint8_t>(op.number >> 8), static_cast<uint8_t>(op.number)};
  for (const auto [kind, operand] : llvm::zip(kinds, function.operandsOf(op)))
    if (const OpId call = callBehind(function, operand); call != none)
      kind = function.callOf(function.ops[call]).status;
  if (kinds[0] == 0 || kinds[1] == 0 || kinds[0] == kinds[1]) return;
  if (function.operand(op, 0).kind == OpKind::Constant) std::swap(kinds[0], kinds[1]);
  const StatusType& own = statusType(kinds[0]);
  context.report(
      findingAt(comparison, Severity::Warning,
                text("a {0} is compared with a {1}, whose numbers mean other things, so a failure is misread",
                     own.name, statusType(kinds[1]).name),
                text("use a check of its own for {0}, which compares with {1}", own.name, own.success)));
}

void run(CheckContext& context) {
  for (const Routine* routine : context.analyses.program().reportedHostCode()) {
    const Function& function = *routine->function;
    // Calls that are written once, as a macro's argument, share their place.
    llvm::SmallDenseMap<std::pair<uint32_t, uint32_t>, OpId> lastCalls;
    forEachOp(*routine, [&](Site site, const Op& op) {
      if (op.kind == OpKind::Binary && op.operation == Operator::NotEqual && op.number != 0)
        checkComparison(context, site);
      if (op.kind != OpKind::Call || function.callOf(op).status == 0 || function.callOf(op).spelling ||
          !op.span)
        return;
      const auto [last, isNew] = lastCalls.try_emplace({op.span.begin, op.span.end}, site.op);
      if (!isNew) checkRepeat(context, {routine, std::exchange(last->second, site.op)}, site);
    });
  }
}

const RegisterCheck registration({
    .name = "faulty-check-macro",
    .summary = "an error check evaluates its call twice, or compares one library's status with another's",
    .page =
        R"(A macro that names its argument twice runs a failed call again. With `cudaGetLastError()` the second call returns
success, so the program reports "no error"; an allocation or a copy is simply repeated.

```cuda bad
#include <cstdio>
#define CHECK(call) \
  if ((call) != cudaSuccess) std::puts(cudaGetErrorString(call))

void finish() { CHECK(cudaGetLastError()); }
```

```cuda good
#include <cstdio>
#define CHECK(call) \
  if (const cudaError_t status = (call); status != cudaSuccess) std::puts(cudaGetErrorString(status))

void finish() { CHECK(cudaGetLastError()); }
```

Each library numbers its statuses in its own way. A check for the runtime that is given a driver or cuBLAS call agrees
with it only on success, and names the wrong error. The check reports any comparison of two kinds of status.

It stays quiet for a macro that is given a variable, for one that keeps the first status and retries on purpose, and
for one that runs its argument on either of two branches.
)",
    .run = run,
});

} // namespace
} // namespace cuda_tidy

#include "engine/analysis/host/host_runs.h"

#include "engine/analysis/core/call_graph.h"
#include "engine/analysis/host/call_summaries.h"
#include "engine/analysis/host/interpreter.h"
#include "engine/analysis/host/origins.h"

namespace cuda_tidy::host {
namespace {

using Coverage = llvm::DenseSet<std::pair<const Routine*, BlockId>>;

/// By routine, whether it is reported or calls one that is.
std::vector<bool> leadsToReportedCode(const Program& program) {
  std::vector<bool> leads(program.routines().size());
  for (std::vector<const Routine*> pending = program.reportedHostCode(); !pending.empty();) {
    const Routine* next = pending.back();
    pending.pop_back();
    if (leads[next->id] || !next->function->runsOnHost()) continue;
    leads[next->id] = true;
    for (const Site call : next->callers) pending.push_back(call.routine);
  }
  return leads;
}

/// Whether the function reads a global that the program only ever points at device memory.
bool loadsDevicePointer(Analyses& analyses, const Routine& routine) {
  bool found = false;
  forEachOp(routine, [&](Site site, const Op& op) {
    found = found || (op.kind == OpKind::Load && op.type == pointerType &&
                      site.function().operand(op, 0).kind == OpKind::Global &&
                      analyses.get<Origins>().of(site).value_or(Origins::Origin()).space == Space::Device);
  });
  return found;
}

/// Whether a function beside kernels divides a constant, as those do that plan a launch.
bool sharesOutConstant(const Routine& routine) {
  const Function& function = *routine.function;
  return llvm::any_of(function.ops,
                      [&](const Op& op) {
                        return op.kind == OpKind::Binary && op.operation == Operator::Divide &&
                               function.operand(op, 0).kind == OpKind::Constant;
                      }) &&
         llvm::is_contained(llvm::map_range(routine.facts().functions, std::mem_fn(&Function::side)),
                            Side::Kernel);
}

/// A function is run by itself if its callers did not reach all its uses of CUDA.
bool needsOwnRun(Analyses& analyses, const Routine& routine, const Coverage& coverage) {
  const Function& function = *routine.function;
  // What depends on a template's parameters is only sketched.
  if (function.isPattern) return false;
  auto& summaries = analyses.get<CallSummaries>();
  const bool usesCuda = summaries.of(routine).usesCuda;
  if (!coverage.contains({&routine, 0}))
    return usesCuda ||
           (routine.isReported && function.side == Side::Host &&
            (function.isMethod || sharesOutConstant(routine) || loadsDevicePointer(analyses, routine)));
  bool hasMore = false;
  if (routine.isReported && !routine.callers.empty() && usesCuda)
    forEachOp(routine, [&](Site site, const Op&) {
      hasMore =
          hasMore || (summaries.usesCuda(site) && !coverage.contains({&routine, function.blockOf(site.op)}));
    });
  return hasMore;
}

} // namespace

HostRuns::HostRuns(Analyses& analyses) {
  const std::vector<bool> isWanted = leadsToReportedCode(analyses.program());
  Coverage coverage;
  for (const auto& component : analyses.get<CallGraph>().components()) {
    // Functions that call each other are all chosen before any runs, so that their order does not matter.
    const size_t first = roots.size();
    for (const Routine* routine : component)
      if (isWanted[routine->id] && needsOwnRun(analyses, *routine, coverage))
        roots.push_back(runRoot(analyses, *routine));
    for (RootResult& result : llvm::drop_begin(roots, first))
      coverage.insert_range(std::exchange(result.blocksRun, {}));
  }
  for (const Routine* routine : analyses.program().reportedCommonParts())
    if (analyses.get<CallSummaries>().of(*routine).usesCuda) roots.push_back(runRoot(analyses, *routine));
  for (const RootResult& result : roots) {
    append(result.events);
    analyses.partial.all.insert(result.partial.all.begin(), result.partial.all.end());
  }
}

} // namespace cuda_tidy::host

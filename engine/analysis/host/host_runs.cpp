#include "engine/analysis/host/host_runs.h"

#include "engine/analysis/core/call_graph.h"
#include "engine/analysis/host/call_summaries.h"
#include "engine/analysis/host/interpreter.h"
#include "engine/analysis/host/origins.h"

#include <llvm/ADT/Hashing.h>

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

/// Launches and arithmetic keep their run's values alive. A run that is large keeps them only for what is
/// new, so that memory grows with the program and not with the ways through it.
class Repeats {
public:
  void dropFrom(RootResult& result) {
    if (!result.values) return;
    const Terms& terms = result.values->terms;
    const auto isNew = [&](Site site, llvm::hash_code how) {
      const Span span = site.get().span;
      return seen_.insert(llvm::hash_combine(site.routine->facts().files[span.file].path, span.begin, how))
          .second;
    };
    bool hasNew = false;
    for (const Launch& launch : result.events.launches) {
      llvm::hash_code shape = llvm::hash_value(launch.unwritten.size());
      for (const TermId size :
           llvm::concat<const TermId>(launch.grid, launch.block, llvm::ArrayRef(launch.sharedBytes)))
        shape = llvm::hash_combine(shape, terms.constantOf(size));
      hasNew |= isNew(launch.path.site, shape);
    }
    const size_t size = terms.size() + terms.predicates.nodeCount();
    for (const Arithmetic& event : result.events.arithmetic)
      if (!terms[event.left].has(HasUnknown) && !terms[event.right].has(HasUnknown))
        hasNew |= isNew(event.site,
                        llvm::hash_combine(terms.constantOf(event.left), terms.constantOf(event.right))) &&
                  size < largeRun;
    if (hasNew || (size < smallRun && (!result.events.launches.empty() || !result.events.arithmetic.empty())))
      return;
    result.events.launches = {};
    result.events.arithmetic = {};
    result.values.reset();
  }

private:
  /// In terms and conditions.
  static constexpr size_t smallRun = 5'000;
  static constexpr size_t largeRun = 50'000;
  llvm::DenseSet<size_t> seen_;
};

} // namespace

HostRuns::HostRuns(Analyses& analyses) {
  const std::vector<bool> isWanted = leadsToReportedCode(analyses.program());
  Coverage coverage;
  Repeats repeats;
  for (const auto& component : analyses.get<CallGraph>().components()) {
    // Functions that call each other are all chosen before any runs, so that their order does not matter.
    const size_t first = roots.size();
    for (const Routine* routine : component)
      if (isWanted[routine->id] && needsOwnRun(analyses, *routine, coverage))
        roots.push_back(runRoot(analyses, *routine));
    for (RootResult& result : llvm::drop_begin(roots, first)) {
      coverage.insert_range(std::exchange(result.blocksRun, {}));
      repeats.dropFrom(result);
    }
  }
  for (const Routine* routine : analyses.program().reportedCommonParts())
    if (analyses.get<CallSummaries>().of(*routine).usesCuda) roots.push_back(runRoot(analyses, *routine));
  for (const RootResult& result : roots) {
    append(result.events);
    analyses.partial.all.insert(result.partial.all.begin(), result.partial.all.end());
  }
}

} // namespace cuda_tidy::host

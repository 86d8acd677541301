#include "engine/analysis/host/memory_flow.h"

#include "engine/analysis/host/call_summaries.h"
#include "engine/analysis/host/interpreter.h"
#include "engine/analysis/host/origins.h"

namespace cuda_tidy::memory {
namespace {

/// The reported functions and all that lead to them, callers before their callees.
std::vector<const Routine*> callersFirst(const Program& program) {
  std::vector<const Routine*> order;
  std::vector<bool> seen(program.routines().size());
  for (const Routine* reported : program.reportedHostCode()) {
    if (seen[reported->id]) continue;
    seen[reported->id] = true;
    for (std::vector<std::pair<const Routine*, size_t>> path{{reported, 0}}; !path.empty();) {
      auto& [routine, next] = path.back();
      if (next == routine->callers.size()) {
        order.push_back(routine);
        path.pop_back();
        continue;
      }
      const Routine* caller = routine->callers[next++].routine;
      if (seen[caller->id] || !caller->function->runsOnHost()) continue;
      seen[caller->id] = true;
      path.emplace_back(caller, 0);
    }
  }
  return order;
}

/// Whether the function reads a global that the program only ever points at device memory.
bool loadsDevicePointer(Analyses& analyses, const Routine& routine) {
  bool found = false;
  forEachOp(routine, [&](Site site, const Op& op) {
    found = found || (op.kind == OpKind::Load && op.type == pointerType &&
                      site.function().operand(op, 0).kind == OpKind::Global &&
                      analyses.get<Origins>().of(site).space == Space::Device);
  });
  return found;
}

} // namespace

MemoryFlow::MemoryFlow(Analyses& analyses) {
  auto& summaries = analyses.get<CallSummaries>();
  Coverage coverage;
  for (const Routine* routine : callersFirst(analyses.program())) {
    // What depends on a template's parameters is only sketched.
    if (routine->function->isPattern) continue;
    // A function is run by itself if its callers did not reach all its uses of CUDA.
    bool isNeeded =
        !coverage.contains({routine, 0}) &&
        (summaries.of(*routine).usesCuda ||
         (routine->isReported && (routine->function->isMethod || loadsDevicePointer(analyses, *routine))));
    if (!isNeeded && routine->isReported && !routine->callers.empty() && summaries.of(*routine).usesCuda)
      forEachOp(*routine, [&](Site site, const Op&) {
        isNeeded = isNeeded || (summaries.usesCuda(site) &&
                                !coverage.contains({routine, routine->function->blockOf(site.op)}));
      });
    if (isNeeded) Interpreter(analyses, *this, coverage).run(*routine);
  }
  for (const Routine* routine : analyses.program().reportedCommonParts())
    if (summaries.of(*routine).usesCuda) Interpreter(analyses, *this, coverage).run(*routine);
}

} // namespace cuda_tidy::memory

#include "engine/analysis/host/call_summaries.h"

#include "engine/analysis/core/call_graph.h"
#include "engine/models/models.h"

namespace cuda_tidy::host {
namespace {

constexpr uint32_t largestSize = 1 << 24;

bool isOffHost(Space space) { return space != Space::Unknown && space != Space::Pageable; }

} // namespace

bool CallSummaries::usesCuda(Site site) const {
  const Op& op = site.get();
  if (op.kind == OpKind::Global) return isOffHost(site.routine->facts().globals[op.number].space);
  if (op.kind == OpKind::Storage) return isOffHost(static_cast<Space>(op.number));
  if (op.kind != OpKind::Call) return op.kind == OpKind::Launch;
  const Model* model = analyses_.program().modelAt(site);
  return model && model->hasHostEffect() && model->family != Family::Malloc &&
         !llvm::is_contained({Effect::HostAccess, Effect::Exit, Effect::DescribeError, Effect::Size},
                             model->effect);
}

CallSummaries::Summary CallSummaries::summarize(const Routine& routine) {
  Summary summary{.size = static_cast<uint32_t>(routine.function->ops.size())};
  forEachOp(routine, [&](Site site, const Op& op) {
    summary.usesCuda = summary.usesCuda || usesCuda(site);
    summary.usesDynamicShared |=
        op.kind == OpKind::Global && routine.facts().globals[op.number].space == Space::DynamicShared;
    if (op.kind != OpKind::Call) return;
    const Target target = analyses_.program().target(site);
    summary.inspectsPointers |= effectOf(target.model) == Effect::Inspect;
    for (const Routine* callee :
         target.routine ? llvm::ArrayRef(target.routine) : llvm::ArrayRef(target.candidates)) {
      const Summary& inner = of(*callee);
      // A recursive call is not followed.
      if (target.routine && !analyses_.get<CallGraph>().areInOneComponent(routine, *callee))
        summary.size = std::min(largestSize, summary.size + inner.size);
      summary.usesCuda |= inner.usesCuda;
      summary.usesDynamicShared |= inner.usesDynamicShared;
      summary.inspectsPointers |= inner.inspectsPointers;
    }
  });
  return summary;
}

} // namespace cuda_tidy::host

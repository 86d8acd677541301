#include "engine/analysis/host/call_summaries.h"

#include "engine/models/api.h"

namespace cuda_tidy::memory {
namespace {

constexpr uint32_t largestSize = 1 << 24;

bool isOffHost(Space space) { return space != Space::Unknown && space != Space::Pageable; }

} // namespace

bool CallSummaries::usesCuda(Site site) const {
  const Op& op = site.get();
  if (op.kind == OpKind::Global) return isOffHost(site.routine->facts().globals[op.number].space);
  if (op.kind == OpKind::Storage) return isOffHost(static_cast<Space>(op.number));
  if (op.kind != OpKind::Call) return op.kind == OpKind::Launch;
  const Target target = analyses_.program().target(site);
  return target.api && target.api->family != Family::Malloc &&
         !llvm::is_contained({Effect::HostAccess, Effect::Exit, Effect::DescribeError}, target.api->effect);
}

const CallSummaries::Summary& CallSummaries::of(const Routine& routine) {
  std::optional<Summary>& known = summaries_[routine.id];
  if (known) return *known;
  // A recursion sees an empty summary.
  known.emplace();
  const Function& function = *routine.function;
  Summary summary{.size = static_cast<uint32_t>(function.ops.size())};
  for (const auto [id, block] : llvm::enumerate(function.blocks))
    summary.hasLoops |= block.isReachable && std::min(block.successors[0], block.successors[1]) <= id;
  forEachOp(routine, [&](Site site, const Op& op) {
    summary.usesCuda = summary.usesCuda || usesCuda(site);
    summary.usesDynamicShared |=
        op.kind == OpKind::Global && routine.facts().globals[op.number].space == Space::DynamicShared;
    if (op.kind != OpKind::Call) return;
    const Target target = analyses_.program().target(site);
    for (const Routine* callee :
         target.routine ? llvm::ArrayRef(target.routine) : llvm::ArrayRef(target.candidates)) {
      const Summary& inner = of(*callee);
      if (target.routine) summary.size = std::min(largestSize, summary.size + inner.size);
      summary.usesCuda |= inner.usesCuda;
      summary.usesDynamicShared |= inner.usesDynamicShared;
      summary.hasLoops |= inner.hasLoops;
    }
  });
  return *(known = summary);
}

} // namespace cuda_tidy::memory

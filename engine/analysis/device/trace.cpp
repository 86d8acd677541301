#include "engine/analysis/device/trace.h"

namespace cuda_tidy::device {

llvm::SmallVector<Site> Trace::callsTo(const Event& event) const {
  llvm::SmallVector<Site> sites;
  for (uint32_t call = event.call; call != none; call = calls[call].caller) sites.push_back(calls[call].site);
  return sites;
}

llvm::SmallVector<uint32_t> Trace::loopsAround(const Event& event) const {
  llvm::SmallVector<uint32_t> around;
  for (uint32_t loop = event.loop; loop != none; loop = loops[loop].parent)
    around.insert(around.begin(), loop);
  return around;
}

Predicate Trace::exitedBefore(size_t index) {
  Predicate exited = events[index].returned;
  for (const Event& later : llvm::drop_begin(events, index + 1))
    if (later.kind == events[index].kind && exited != Predicate::Never)
      exited = terms.predicates.without(exited, later.reach);
  return exited;
}

} // namespace cuda_tidy::device

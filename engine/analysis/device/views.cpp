#include "engine/analysis/device/views.h"

#include "engine/support/sources.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/xxhash.h>

#include <functional>

namespace cuda_tidy::device {

llvm::BitVector functionsThatDiffer(const Unit& unit) {
  llvm::BitVector differing(unit.functions.size());
  std::vector<std::vector<Span>> regions(unit.files.size());
  for (const ArchitectureRegion& region : unit.architecture.regions)
    if (region.differs) regions[region.span.file].push_back(region.span);
  std::vector<uint32_t> pending;
  for (const auto [index, function] : llvm::enumerate(unit.functions))
    if (function.side != Side::Host &&
        llvm::any_of(regions[function.extent.file], std::bind_front(&Span::overlaps, function.extent)))
      pending.push_back(index);
  if (pending.empty()) return differing;

  std::vector<llvm::SmallVector<uint32_t, 2>> callers(unit.functions.size());
  for (const auto [index, function] : llvm::enumerate(unit.functions))
    if (function.side != Side::Host)
      for (const Op& op : function.ops)
        if (op.kind == OpKind::Function && unit.callees[op.number].definition != none)
          callers[unit.callees[op.number].definition].push_back(index);
  while (!pending.empty()) {
    const uint32_t next = pending.back();
    pending.pop_back();
    if (differing.test(next)) continue;
    differing.set(next);
    llvm::append_range(pending, callers[next]);
  }
  return differing;
}

Symbol placeOf(const Unit& unit, Span span) {
  return llvm::xxh3_64bits(unit.files[span.file].path) + span.begin;
}

llvm::StringRef textOf(Sources& sources, const Unit& unit, Span span) {
  return sources.read(unit.files[span.file].path).value_or("").slice(span.begin, span.end);
}

bool failsOnlyInDeviceCode(const Unit& hostView) {
  return !hostView.problems.empty() && llvm::all_of(hostView.problems, std::mem_fn(&Problem::isInDeviceCode));
}

bool DeviceViewChooser::needsDeviceView(const Unit& hostView) {
  if (!hostView.hasDeviceCode &&
      llvm::none_of(hostView.architecture.regions,
                    [](const ArchitectureRegion& region) { return region.span.file == 0; }))
    return false;
  const size_t before = covered_.size();
  const auto cover = [&](Span span) { covered_.insert(placeOf(hostView, span)); };
  const llvm::BitVector differing = functionsThatDiffer(hostView);
  for (const unsigned index : differing.set_bits())
    if (const Function& function = hostView.functions[index];
        function.side == Side::Kernel || function.symbol != 0)
      cover(function.span);

  for (const ArchitectureRegion& region : hostView.architecture.regions) {
    if (!region.differs) continue;
    for (const SharedType& type : hostView.architecture.sharedTypes)
      if (type.definition.overlaps(region.span)) cover(type.definition);
    // Kernels that the host does not see, and names for types that kernels may use.
    const llvm::StringRef text = textOf(sources_, hostView, region.span);
    const auto holdsIt = [&](const Function& function) { return function.extent.contains(region.span); };
    if ((text.contains("__global__") || text.contains("typedef ") || text.contains("using ")) &&
        llvm::none_of(hostView.functions, holdsIt))
      cover(region.span);
  }
  return covered_.size() != before;
}

} // namespace cuda_tidy::device

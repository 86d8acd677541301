#include "engine/analysis/device/launches.h"

#include "engine/analysis/device/views.h"
#include "engine/analysis/host/host_runs.h"

namespace cuda_tidy::device {
namespace {

using host::Launch;

std::pair<const Unit*, Symbol> keyOf(const Routine& kernel) {
  return {hostViewOf(*kernel.unit).facts, kernel.function->instance};
}

Range hullOf(llvm::ArrayRef<const Launch*> launches, llvm::function_ref<Range(const Launch&)> rangeOf) {
  if (launches.empty()) return {};
  Range hull = rangeOf(*launches.front());
  for (const Launch* launch : launches) {
    const Range each = rangeOf(*launch);
    hull = {.low = std::min(hull.low, each.low), .high = std::max(hull.high, each.high)};
  }
  return hull;
}

} // namespace

Launches::Launches(Analyses& analyses) {
  for (const Launch& launch : analyses.get<host::HostRuns>().launches)
    if (launch.definition) launches_[keyOf(*launch.definition)].push_back(&launch);
}

llvm::ArrayRef<const Launch*> Launches::of(const Routine& kernel) const {
  const auto found = launches_.find(keyOf(kernel));
  if (found == launches_.end()) return {};
  return found->second;
}

Range Launches::argument(const Routine& kernel, size_t index) const {
  return hullOf(of(kernel), [&](const Launch& launch) {
    return index < launch.arguments.size() ? launch.rangeOf(launch.arguments[index]) : Range();
  });
}

Range Launches::size(const Routine& kernel, BuiltinVariable shape, size_t axis) const {
  return hullOf(of(kernel), [&](const Launch& launch) {
    return launch.rangeOf((shape == BuiltinVariable::GridDim ? launch.grid : launch.block)[axis]);
  });
}

} // namespace cuda_tidy::device

#include "engine/toolchain/limits.h"

#include "engine/toolchain/table.h"

namespace cuda_tidy {

std::optional<LaunchLimits> launchLimits(Capability capability, ToolkitVersion toolkit) {
  std::optional<LaunchLimits> limits;
  forEachRow(cudaTable("limits.tsv"), [&](const TableRow& row) {
    if (parseCapability(row["compute_capability"]) != capability) return;
    const int64_t before = row.number("param_bytes_before_12_1");
    const int64_t since = row.number("param_bytes_from_12_1");
    const bool isRecent = toolkit >= ToolkitVersion{.major = 12, .minor = 1};
    limits = {.threadsPerBlock = row.number("max_threads_per_block"),
              .block = {row.number("max_block_x"), row.number("max_block_y"), row.number("max_block_z")},
              .grid = {row.number("max_grid_x"), row.number("max_grid_y"), row.number("max_grid_z")},
              .sharedBytes = row.number("shared_default_bytes"),
              .sharedBytesOptIn = row.number("shared_optin_bytes"),
              .parameterBytes = (isRecent && since != 0) || before == 0 ? since : before,
              .verified = !row["how_known"].starts_with("memory")};
  });
  return limits;
}

LaunchLimits widestLaunchLimits() {
  // The other limits only grow along with this one.
  std::pair<int64_t, Capability> widest;
  forEachRow(cudaTable("limits.tsv"), [&](const TableRow& row) {
    widest = std::max(
        widest, {row.number("shared_optin_bytes"), parseCapability(row["compute_capability"]).value_or(0)});
  });
  return launchLimits(widest.second, {}).value();
}

} // namespace cuda_tidy

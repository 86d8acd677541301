#include "engine/toolchain/toolkits.h"

#include "engine/toolchain/table.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace cuda_tidy {
namespace {

bool isVerified(llvm::StringRef evidence) { return evidence == "ran" || evidence == "documented"; }

std::vector<ToolkitRelease> readReleases() {
  std::vector<ToolkitRelease> releases;
  forEachRow(cudaTable("toolkits.tsv"), [&](const TableRow& row) {
    ToolkitRelease release{.version = required(parseToolkitVersion(row["version"])),
                           .defaultArchitecture = required(parseArchitecture(row["default_arch"], "sm_")),
                           .ptxIsa = row["ptx_isa"],
                           .driver = required(parseDriverVersion(row["linux_driver_shipped"])),
                           .defaultVerified = isVerified(row["how_default"]),
                           .architecturesVerified = isVerified(row["how_archs"]),
                           .driverVerified = isVerified(row["how_driver"])};
    for (const llvm::StringRef name : llvm::split(row["real_archs"], ','))
      release.architectures.push_back(required(parseArchitecture(name, "sm_")));
    release.openEnded = !release.architecturesVerified;
    release.runtimeDriver = parseDriverVersion(row["min_driver_minor_compat"]).value_or(release.driver);
    if (release.driver.isOlderThan(release.runtimeDriver)) release.runtimeDriver = release.driver;
    const bool keepsIsa = !releases.empty() && releases.back().ptxIsa == release.ptxIsa;
    release.ptxDriver = keepsIsa ? releases.back().ptxDriver : release.driver;
    releases.push_back(std::move(release));
  });
  return releases;
}

} // namespace

bool ToolkitRelease::knows(Architecture architecture) const {
  return std::ranges::binary_search(architectures, architecture);
}

std::span<const ToolkitRelease> toolkitReleases() {
  static const std::vector<ToolkitRelease> releases = readReleases();
  return releases;
}

std::optional<ToolkitRelease> toolkitRelease(ToolkitVersion version) {
  const std::span<const ToolkitRelease> releases = toolkitReleases();
  const auto next = std::ranges::upper_bound(releases, version, {}, &ToolkitRelease::version);
  if (next == releases.begin()) return std::nullopt;
  ToolkitRelease release = *(next - 1);
  if (release.version == version) return release;
  release.version = version;
  release.defaultVerified = release.architecturesVerified = release.driverVerified = false;
  release.openEnded = true;
  release.newerThanTables = next == releases.end();
  return release;
}

std::vector<ToolkitVersion> toolkitsKnowing(Architecture architecture) {
  std::vector<ToolkitVersion> versions;
  for (const ToolkitRelease& release : toolkitReleases())
    if (release.knows(architecture)) versions.push_back(release.version);
  return versions;
}

} // namespace cuda_tidy

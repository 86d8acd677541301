#pragma once

#include "engine/toolchain/versions.h"

#include <span>
#include <vector>

namespace cuda_tidy {

/// A row of toolkits.tsv.
struct ToolkitRelease {
  ToolkitVersion version;
  Architecture defaultArchitecture;
  /// Ascending.
  std::vector<Architecture> architectures;
  /// The version of the PTX that it writes.
  llvm::StringRef ptxIsa;
  /// The driver that came with it.
  DriverVersion driver;
  /// The oldest driver that runs its runtime library and machine code.
  DriverVersion runtimeDriver;
  /// The oldest driver that compiles its PTX.
  DriverVersion ptxDriver;
  /// Whether these were run or documented, rather than recalled or assumed.
  bool defaultVerified = false;
  bool architecturesVerified = false;
  bool driverVerified = false;
  /// It may know targets that `architectures` lacks.
  bool openEnded = false;
  bool newerThanTables = false;

  [[nodiscard]] bool knows(Architecture architecture) const;
};

/// Ascending.
std::span<const ToolkitRelease> toolkitReleases();

/// A version without a row gets the one before it, marked as unverified. Nothing if it is older than all.
std::optional<ToolkitRelease> toolkitRelease(ToolkitVersion version);

/// The releases that compile for `architecture`, ascending.
std::vector<ToolkitVersion> toolkitsKnowing(Architecture architecture);

} // namespace cuda_tidy

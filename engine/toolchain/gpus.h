#pragma once

#include "engine/toolchain/versions.h"

#include <span>
#include <vector>

namespace cuda_tidy {

/// A row of capabilities.tsv.
struct GpuKind {
  Capability capability = 0;
  llvm::StringRef generation;
  /// A Jetson or DRIVE module, whose driver comes with its system and is numbered differently.
  bool tegra = false;
  /// The driver branches that support it; 0 where there is no known bound.
  unsigned firstDriver = 0;
  unsigned lastDriver = 0;
  /// A well-known product; "-" if the capability is only the former number of another.
  llvm::StringRef example;
};

/// Ascending.
std::span<const GpuKind> gpuKinds();
/// Null for a capability that no known product has.
const GpuKind* gpuKind(Capability capability);
bool isTegra(Capability capability);

/// The capabilities of the boards sold under a name in gpus.tsv; none if it is unknown.
/// Case, punctuation, the NVIDIA prefix and a MIG suffix do not count.
std::vector<Capability> capabilitiesOfGpu(llvm::StringRef name);
/// Every name and alias.
std::vector<std::string> gpuNames();

} // namespace cuda_tidy

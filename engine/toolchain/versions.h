#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/VersionTuple.h>

#include <compare>
#include <optional>
#include <string>

namespace cuda_tidy {

/// A compute capability: 90 is 9.0.
using Capability = int;

struct ToolkitVersion {
  int major = 0;
  int minor = 0;
  auto operator<=>(const ToolkitVersion&) const = default;
};

/// A Linux driver's number, such as 580.65.06, or only its branch.
struct DriverVersion {
  llvm::VersionTuple number;
  /// As it was written, since a leading zero is part of NVIDIA's numbers.
  std::string name;

  [[nodiscard]] unsigned branch() const { return number.getMajor(); }
  /// A bare branch stands for its newest release.
  [[nodiscard]] bool isOlderThan(const DriverVersion& other) const {
    return number.getMinor() ? number < other.number : branch() < other.branch();
  }
};

/// What follows `sm_` or `compute_`: a capability, and `a` or `f` if the code is tied to it or to its family.
struct Architecture {
  Capability capability = 0;
  char suffix = 0;
  auto operator<=>(const Architecture&) const = default;
};

/// "9.0"
std::optional<Capability> parseCapability(llvm::StringRef text);
/// "12.4", "12.4.1" or "12"
std::optional<ToolkitVersion> parseToolkitVersion(llvm::StringRef text);
/// 12040, as CUDART_VERSION has it
ToolkitVersion decodeToolkitVersion(int number);
std::optional<DriverVersion> parseDriverVersion(llvm::StringRef text);
/// "sm_90a", given the prefix "sm_"
std::optional<Architecture> parseArchitecture(llvm::StringRef text, llvm::StringRef prefix);

/// "9.0"
std::string capabilityName(Capability capability);
std::string toString(ToolkitVersion version);
/// "90a"
std::string toString(Architecture architecture);

} // namespace cuda_tidy

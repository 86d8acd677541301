#include "engine/toolchain/versions.h"

namespace cuda_tidy {
namespace {

std::optional<llvm::VersionTuple> parseNumber(llvm::StringRef text) {
  llvm::VersionTuple number;
  if (number.tryParse(text) || number.getMajor() == 0 || number.getMajor() > 9999) return std::nullopt;
  return number;
}

} // namespace

std::optional<Capability> parseCapability(llvm::StringRef text) {
  const std::optional<llvm::VersionTuple> number = parseNumber(text);
  if (!number || number->getMajor() > 99 || number->getSubminor()) return std::nullopt;
  const unsigned minor = number->getMinor().value_or(10);
  if (minor > 9) return std::nullopt;
  return (number->getMajor() * 10) + minor;
}

std::optional<ToolkitVersion> parseToolkitVersion(llvm::StringRef text) {
  const std::optional<llvm::VersionTuple> number = parseNumber(text);
  if (!number || number->getMajor() > 99) return std::nullopt;
  return ToolkitVersion{.major = static_cast<int>(number->getMajor()),
                        .minor = static_cast<int>(number->getMinor().value_or(0))};
}

ToolkitVersion decodeToolkitVersion(int number) {
  return {.major = number / 1000, .minor = number % 1000 / 10};
}

std::optional<DriverVersion> parseDriverVersion(llvm::StringRef text) {
  const std::optional<llvm::VersionTuple> number = parseNumber(text);
  if (!number) return std::nullopt;
  return DriverVersion{.number = *number, .name = text.str()};
}

std::optional<Architecture> parseArchitecture(llvm::StringRef text, llvm::StringRef prefix) {
  Architecture architecture;
  if (!text.consume_front(prefix) || text.starts_with("0") ||
      text.consumeInteger(10, architecture.capability) || architecture.capability < 10 ||
      architecture.capability > 999)
    return std::nullopt;
  if (text == "a" || text == "f")
    architecture.suffix = text.front();
  else if (!text.empty())
    return std::nullopt;
  return architecture;
}

std::string capabilityName(Capability capability) {
  return toString(ToolkitVersion{.major = capability / 10, .minor = capability % 10});
}

std::string toString(ToolkitVersion version) {
  return std::to_string(version.major) + "." + std::to_string(version.minor);
}

std::string toString(Architecture architecture) {
  std::string name = std::to_string(architecture.capability);
  if (architecture.suffix) name += architecture.suffix;
  return name;
}

} // namespace cuda_tidy

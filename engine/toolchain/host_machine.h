#pragma once

#include "engine/toolchain/versions.h"

#include <llvm/ADT/ArrayRef.h>

#include <optional>
#include <string>

namespace cuda_tidy {

/// A flag that gives host code another pointer size than nvcc gives device code, or tries to.
struct HostMismatch {
  /// As the host compiler reads it, such as "-m32".
  std::string flag;
  std::string reason;
  std::string fix;
  /// False where it depends on whether the toolkit is a 32-bit one.
  bool certain = true;
  /// nvcc itself was given the flag, and stops.
  bool refused = false;
};

/// `arguments` is an nvcc command.
std::optional<HostMismatch> findHostMismatch(llvm::ArrayRef<std::string> arguments, ToolkitVersion toolkit);

} // namespace cuda_tidy

#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace cuda_tidy {

enum class LaunchCheck : uint8_t { Eventual, Immediate };

/// What the settings tell the checks.
struct CheckOptions {
  /// `launch-check`
  LaunchCheck launchCheck = LaunchCheck::Eventual;
  /// `pageable-memory-access`: kernels can use ordinary host memory.
  bool pageableMemoryAccess = false;
  /// `functions`: a project's function, by qualified name, and the API function that it acts like.
  std::map<std::string, std::string> functions;
  /// `checkers`: macros and functions that react to a status. Fixes prefer them.
  std::vector<std::string> checkers;
};

} // namespace cuda_tidy

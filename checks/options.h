#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/models/description.h"

namespace cuda_tidy {

enum class LaunchCheck : uint8_t { Eventual, Immediate };

/// What the settings tell the checks.
struct CheckOptions {
  /// `launch-check`
  LaunchCheck launchCheck = LaunchCheck::Eventual;
  /// `pageable-memory-access`: kernels can use ordinary host memory.
  bool pageableMemoryAccess = false;
  /// `functions` and `types`
  std::vector<Description> functions;
  std::vector<Description> types;
  /// `checkers`: macros and functions that react to a status. Fixes prefer them.
  std::vector<std::string> checkers;
};

} // namespace cuda_tidy

#pragma once

#include "engine/support/location.h"

namespace cuda_tidy {

/// A function that was analysed only in part, because a budget ran out.
struct PartialFunction {
  Location location;
  std::string name;
  std::string reason;

  auto operator<=>(const PartialFunction&) const = default;
};

} // namespace cuda_tidy

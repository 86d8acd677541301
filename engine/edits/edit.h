#pragma once

#include "engine/support/location.h"

#include <vector>

namespace cuda_tidy {

struct Edit {
  Location location;
  std::string replacement;

  auto operator<=>(const Edit&) const = default;
};

struct Fix {
  std::string title;
  std::vector<Edit> edits;
  /// False where the repair is one of several, or is not shown to be safe: it is offered, and never applied
  /// unasked.
  bool certain = true;
};

} // namespace cuda_tidy

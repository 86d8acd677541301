#pragma once

#include <string>

namespace cuda_tidy {

/// What the settings say about a function or a type. A later one of the same name replaces an earlier one.
struct Description {
  /// Qualified, without template arguments.
  std::string name;
  std::string text;
};

} // namespace cuda_tidy

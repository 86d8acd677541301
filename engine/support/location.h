#pragma once

#include <cstdint>
#include <string>

namespace cuda_tidy {

/// The bytes [begin, end) of a file, named by its canonical path.
struct Location {
  std::string file;
  uint32_t begin = 0;
  uint32_t end = 0;

  auto operator<=>(const Location&) const = default;
};

} // namespace cuda_tidy

#pragma once

#include <span>
#include <string_view>

namespace cuda_tidy {

/// A file compiled into the program by embed_files() in cmake/Embed.cmake. A NUL follows its text.
struct EmbeddedFile {
  std::string_view name;
  std::string_view text;
};

using EmbeddedFiles = std::span<const EmbeddedFile>;

} // namespace cuda_tidy

#pragma once

#include "engine/models/description.h"
#include "engine/toolchain/compile_command.h"

#include <string>
#include <vector>

namespace cuda_tidy {

/// How Clang is set up to read one file.
struct Dialect {
  std::string file;
  Language language = Language::Cuda;
  /// What library headers depend on. Files that agree in these can share precompiled headers.
  std::vector<std::string> libraryFlags;
  /// Where the project's own headers are, and which of them come first.
  std::vector<std::string> projectFlags;
  std::vector<std::string> toolkitDirs;
  ToolkitVersion toolkit;
  /// The project is built by Clang, which allows overloading on __host__ and __device__.
  bool isClangCuda = false;
  /// Flags to try if the file has no command and does not compile without them.
  std::vector<std::string> secondGuess;
  /// The build's virtual architectures, ascending.
  std::vector<Architecture> architectures;
  /// The GCC that compiles its host code, or zeros.
  std::array<int, 3> gccVersion{};
  /// The names of those of the project's headers that hide a header of the system or the toolkit.
  std::vector<std::string> shadowingHeaders;
  /// The classes that the settings describe.
  std::vector<Description> types;
};

} // namespace cuda_tidy

#pragma once

#include "checks/build/compile_command.h"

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
  std::vector<Capability> architectures;
};

/// With an `architecture`, the file is read as the device sees it.
Dialect dialectOf(const CompileCommand& command, Capability architecture = 0);

} // namespace cuda_tidy

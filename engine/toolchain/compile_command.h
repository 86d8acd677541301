#pragma once

#include "engine/support/location.h"
#include "engine/toolchain/versions.h"

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace cuda_tidy {

/// An installed set of CUDA headers.
struct Toolkit {
  std::string root;
  /// Every folder that nvcc searches on its own, include/cccl too.
  std::vector<std::string> includeDirs;
  ToolkitVersion version;
};

enum class Compiler : uint8_t { Nvcc, Clang, Host };
enum class Language : uint8_t { Cuda, Cxx, C };

/// How one source file is compiled.
struct CompileCommand {
  /// Canonical.
  std::string file;
  std::string directory;
  Compiler compiler = Compiler::Nvcc;
  Language language = Language::Cuda;
  /// The compiler and its flags, without launchers and with options files expanded.
  std::vector<std::string> arguments;
  /// The flags that change the meaning of the source (-I, -isystem, -D, -U, -include, -std and the like), as
  /// clang's driver spells them: one string each, with absolute paths, and without the toolkit's folders.
  std::vector<std::string> parseFlags;
  /// Null if no CUDA headers were found.
  std::shared_ptr<const Toolkit> toolkit;
  /// The executable or library that the file is built for, where the command shows it.
  std::string target;
  /// The command is a default, not the project's own.
  bool guessed = false;
  /// The toolkit that the compiler itself uses, where its files or its path show it. `toolkit` may be
  /// another.
  std::optional<ToolkitVersion> compilerToolkit;
  /// 0 if the compiler is not clang, or its version does not show.
  int clangVersion = 0;
  /// The GCC that compiles its host code; zeros if Clang does, or if none is found.
  std::array<int, 3> gccVersion{};
  /// The folder that selects its C++ library; empty if none is found.
  std::string gccInstallation;
  /// Other commands for the same file that parse alike, but may differ in their GPUs or their target.
  std::vector<CompileCommand> twins;
};

} // namespace cuda_tidy

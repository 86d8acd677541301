#pragma once

#include "engine/toolchain/compile_command.h"

#include <llvm/ADT/ArrayRef.h>

#include <optional>
#include <string>
#include <vector>

namespace cuda_tidy {

/// What the flags of nvcc, gcc or clang say about the source. Paths are as they were written.
struct SourceFlags {
  struct Path {
    /// -I, -isystem, -include and the like.
    const char* flag;
    std::string path;
  };
  std::vector<Path> includeDirs;
  std::vector<Path> preIncludes;
  /// Macros and language options for clang's driver. Only listed options get here, so none runs anything.
  std::vector<std::string> options;
  std::string standard;
  std::vector<std::string> inputs;
  /// The value of -x.
  std::string language;
  std::string output;
  std::string hostCompiler;
  /// clang's --cuda-path.
  std::string cudaPath;
  bool links = true;
};

/// `arguments` starts with the compiler.
SourceFlags readFlags(Compiler compiler, llvm::ArrayRef<std::string> arguments);

/// The flag for a -std value, or for the compiler's default where the value is empty or not of the language.
std::string standardFlag(llvm::StringRef standard, Language language, Compiler compiler);

} // namespace cuda_tidy

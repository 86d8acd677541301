#pragma once

#include "engine/toolchain/compile_command.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringRef.h>

#include <optional>
#include <set>
#include <string>
#include <vector>

namespace cuda_tidy {

Compiler compilerKind(llvm::StringRef program);

/// What follows `--` as a command: the flags are nvcc's unless a compiler is named first.
std::vector<std::string> withCompiler(std::vector<std::string> flags);

/// Turns a command as it was typed into the compiler and the flags that the compiler sees.
class CommandExpander {
public:
  /// Drops launchers, adds NVCC_PREPEND_FLAGS and NVCC_APPEND_FLAGS, and expands options files.
  /// Throws UserError for an options file that includes itself.
  std::vector<std::string> expand(std::vector<std::string> words, const std::string& directory);

  /// The options files that could not be read, whose flags are therefore unknown.
  [[nodiscard]] const std::set<std::string>& missingFiles() const { return missing_; }
  [[nodiscard]] std::vector<std::string> namedFiles() const {
    return {files_.keys().begin(), files_.keys().end()};
  }
  /// An environment variable as the last command sees it; empty if it is not set.
  [[nodiscard]] std::string variable(llvm::StringRef name) const;
  /// Whether the last expand() met one.
  [[nodiscard]] bool lastWasPartial() const { return partial_; }

private:
  void appendExpanded(std::vector<std::string> words, const std::string& directory,
                      std::vector<std::string>& result);
  void addWrapperDefaults(std::vector<std::string>& command, const std::string& directory) const;
  void appendFile(llvm::StringRef name, const std::string& directory, std::vector<std::string>& result);

  llvm::StringMap<std::optional<std::vector<std::string>>> files_;
  /// The words before the last command's compiler.
  std::vector<std::string> launchers_;
  std::vector<std::string> open_;
  std::set<std::string> missing_;
  bool partial_ = false;
};

} // namespace cuda_tidy

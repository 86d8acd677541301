#pragma once

#include "checks/options.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringRef.h>

#include <memory>
#include <string>
#include <vector>

namespace cuda_tidy {

/// One .cuda-tidy file, with the command line's --checks on top.
struct Settings {
  /// Empty for the defaults.
  std::string path;
  std::vector<std::string> gpus;
  CheckOptions options;

  /// Whether `check` is on anywhere under these settings.
  [[nodiscard]] bool enables(llvm::StringRef check) const;
  /// Whether findings of `check` in the canonical `file` are wanted.
  [[nodiscard]] bool reports(llvm::StringRef check, llvm::StringRef file) const;
  /// Whether the canonical `file` is left out altogether.
  [[nodiscard]] bool excludes(llvm::StringRef file) const;
};

/// Finds the nearest settings of each file, reading each .cuda-tidy once.
class SettingsTree {
public:
  /// Throws UserError for a check glob that matches nothing.
  explicit SettingsTree(std::string checkGlobs);
  /// Files under one .cuda-tidy get the same object. Throws UserError for bad settings.
  const Settings& of(llvm::StringRef file);
};

} // namespace cuda_tidy

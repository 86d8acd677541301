#pragma once

#include "checks/options.h"
#include "tool/project/globs.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringRef.h>

#include <memory>
#include <string>
#include <vector>

namespace cuda_tidy {

inline constexpr llvm::StringLiteral settingsFileName = ".cuda-tidy";

/// One .cuda-tidy file, with the command line's --checks on top.
struct Settings {
  /// Empty for the defaults.
  std::string path;
  std::vector<std::string> gpus;
  CheckOptions options;
  CheckSelection checks;
  std::vector<PathGlob> exclude;
  std::vector<std::pair<PathGlob, CheckSelection>> ignores;
  /// The canonical path of the baseline that applies unless --baseline names another.
  std::string baseline;
  /// The file adds to the settings of the folder above.
  bool inherits = false;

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
  explicit SettingsTree(llvm::StringRef checkGlobs);
  /// `file` may be a folder. Files under one .cuda-tidy get the same object. Throws UserError for bad
  /// settings.
  const Settings& of(llvm::StringRef file);

private:
  std::shared_ptr<const Settings> ofFolder(llvm::StringRef folder);

  CheckSelection overrides_;
  llvm::StringMap<std::shared_ptr<const Settings>> folders_;
};

} // namespace cuda_tidy

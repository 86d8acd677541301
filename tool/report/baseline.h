#pragma once

#include "tool/report/identity.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <map>
#include <string>
#include <vector>

namespace cuda_tidy {

class SettingsTree;

/// Findings that a project has accepted for now, kept in a JSON file.
class Baseline {
public:
  /// An empty one. Files are named relative to the folder of the canonical `path`.
  explicit Baseline(std::string path) : path_(std::move(path)) {}
  /// Throws UserError.
  static Baseline read(const std::string& path);
  /// Replaces the file in one step. Throws UserError.
  void write() const;

  /// Removes the findings that are known, and returns how many.
  size_t hide(std::vector<Finding>& findings, Sources& sources) const;
  /// Adds the findings that are not known yet.
  void record(const std::vector<Finding>& findings, Sources& sources);
  /// Forgets what is no longer found, where the file is gone or `wasChecked`. Returns how many.
  size_t prune(const std::vector<Finding>& findings, Sources& sources,
               llvm::function_ref<bool(const Identity&, const std::string& file)> wasChecked);
  [[nodiscard]] size_t size() const;

private:
  using Counts = std::map<Identity, size_t>;
  [[nodiscard]] Identity identityOf(const Finding& finding, Sources& sources) const;
  [[nodiscard]] Counts count(const std::vector<Finding>& findings, Sources& sources) const;

  std::string path_;
  Counts known_;
};

/// Removes the findings that the baseline `named` knows or, if that is empty, the one in each file's
/// settings. Returns how many. Throws UserError.
size_t hideKnown(std::vector<Finding>& findings, const std::string& named, SettingsTree& settings,
                 Sources& sources);

} // namespace cuda_tidy

#include "tool/report/coverage.h"

#include "checks/check.h"
#include "engine/support/path.h"
#include "tool/project/settings.h"

#include <llvm/ADT/STLExtras.h>

namespace cuda_tidy {

Coverage::Coverage(const LintOptions& options, const LintResult& result, SettingsTree& settings,
                   bool trustPartial)
    : settings_(settings), gpusGiven_(!options.targets.gpus.empty()) {
  bool allTrusted = true;
  for (const auto& [file, status, errors] : result.files) {
    files_[file] = status == FileStatus::Complete || (status == FileStatus::Partial && trustPartial);
    allTrusted = allTrusted && files_[file];
  }
  // A header's findings can come from any includer, so it takes a run over its whole folder.
  if (!allTrusted || options.narrow) return;
  std::vector<std::string> folders;
  for (const std::string& path : options.project.paths) folders.push_back(canonicalPath(path));
  if (folders.empty()) folders.push_back(canonicalPath("."));
  project_ = folders.front();
  for (const std::string& input : result.inputs)
    if (llvm::any_of(folders,
                     [&](const std::string& folder) { return folder != input && isWithin(input, folder); }))
      files_.try_emplace(input, true);
}

bool Coverage::includes(const Identity& finding, const std::string& file) const {
  const Settings& settings = settings_.of(file);
  if (!settings.enables(finding.check)) return false;
  if (files_.contains(file) || !finding.function.empty() || finding.check == incompleteAnalysis)
    return files_.lookup(file);
  // It is about the build. Without named targets, that depends on the GPUs of whichever machine this is.
  return !project_.empty() && isWithin(file, project_) && (gpusGiven_ || !settings.gpus.empty());
}

} // namespace cuda_tidy

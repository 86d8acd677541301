#include "tool/project/settings.h"

#include "checks/check.h"
#include "tool/project/settings_file.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <algorithm>

namespace cuda_tidy {

bool Settings::enables(llvm::StringRef check) const {
  const Check* known = findCheck(check);
  return checks.selects(check, !known || known->onByDefault);
}

bool Settings::reports(llvm::StringRef check, llvm::StringRef file) const {
  return enables(check) && !excludes(file) && std::ranges::none_of(ignores, [&](const auto& ignore) {
           return ignore.second.selects(check, false) && ignore.first.matches(file);
         });
}

bool Settings::excludes(llvm::StringRef file) const {
  return std::ranges::any_of(exclude, [&](const PathGlob& glob) { return glob.matches(file); });
}

SettingsTree::SettingsTree(llvm::StringRef checkGlobs) { overrides_.add(checkGlobs); }

const Settings& SettingsTree::of(llvm::StringRef file) { return *ofFolder(file); }

std::shared_ptr<const Settings> SettingsTree::ofFolder(llvm::StringRef folder) {
  if (auto known = folders_.lookup(folder)) return known;
  const std::string path = (folder.rtrim('/') + "/" + settingsFileName).str();
  const bool exists = !folder.empty() && llvm::sys::fs::exists(path);
  if (!exists && !folder.empty()) {
    auto inherited = ofFolder(llvm::sys::path::parent_path(folder));
    return folders_[folder] = std::move(inherited);
  }
  auto settings = std::make_shared<Settings>(exists ? readSettingsFile(path) : Settings{});
  if (settings->inherits) *settings = readSettingsFile(path, *ofFolder(llvm::sys::path::parent_path(folder)));
  settings->checks.add(overrides_);
  return folders_[folder] = std::move(settings);
}

} // namespace cuda_tidy

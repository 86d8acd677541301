#include "tool/report/suppression.h"

#include "support/sources.h"
#include "tool/report/nolint.h"

#include <algorithm>

namespace cuda_tidy {

size_t removeSuppressed(std::vector<Finding>& findings, Sources& sources) {
  llvm::StringMap<std::vector<Suppression>> files;
  const auto isHiddenIn = [&](const std::string& file, const Finding& finding) {
    const auto [entry, isNew] = files.try_emplace(file);
    if (isNew) entry->second = readSuppressions(file, sources);
    return std::ranges::any_of(entry->second,
                               [&](const Suppression& each) { return each.hides(finding, sources); });
  };
  return std::erase_if(findings, [&](const Finding& finding) {
    return isHiddenIn(finding.location.file, finding) || isHiddenIn(finding.spelling.file, finding);
  });
}

} // namespace cuda_tidy

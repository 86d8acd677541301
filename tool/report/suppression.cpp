#include "tool/report/suppression.h"

#include "support/sources.h"
#include "tool/report/nolint.h"

#include <algorithm>

namespace cuda_tidy {

size_t removeSuppressed(std::vector<Finding>& findings, Sources& sources) {
  llvm::StringMap<std::vector<Suppression>> files;
  const auto hiddenAt = [&](const Finding& finding, const std::string& file, uint32_t offset) {
    if (file.empty()) return false;
    const auto [entry, isNew] = files.try_emplace(file);
    if (isNew) entry->second = readSuppressions(file, sources);
    if (entry->second.empty()) return false;
    const uint32_t line = sources.position(file, offset).line;
    return std::ranges::any_of(entry->second,
                               [&](const Suppression& s) { return s.hides(finding.check, line); });
  };
  return std::erase_if(findings, [&](const Finding& finding) {
    // A comment after a call that spans lines sits on its last one.
    return hiddenAt(finding, finding.location.file, finding.location.begin) ||
           hiddenAt(finding, finding.location.file, finding.location.end) ||
           hiddenAt(finding, finding.highlight.file, finding.highlight.begin) ||
           hiddenAt(finding, finding.spelling.file, finding.spelling.begin);
  });
}

} // namespace cuda_tidy

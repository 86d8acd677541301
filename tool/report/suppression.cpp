#include "tool/report/suppression.h"

#include "engine/support/sources.h"
#include "tool/report/nolint.h"

#include <algorithm>

namespace cuda_tidy {

size_t removeSuppressed(std::vector<Finding>& findings, Sources& sources) {
  llvm::StringMap<Suppressions> files;
  const auto isHiddenIn = [&](const std::string& file, const Finding& finding) {
    return !files.try_emplace(file, file, sources).first->second.hiding(finding).empty();
  };
  return std::erase_if(findings, [&](const Finding& finding) {
    return isHiddenIn(finding.location.file, finding) || isHiddenIn(finding.spelling.file, finding);
  });
}

} // namespace cuda_tidy

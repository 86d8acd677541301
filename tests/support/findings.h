#pragma once

#include "checks/finding.h"
#include "engine/support/sources.h"

#include <stdexcept>

namespace cuda_tidy {

/// Where `needle` is in `file`, after skipping its first `skip` occurrences.
inline Location locate(Sources& sources, const std::string& file, llvm::StringRef needle, int skip = 0) {
  const llvm::StringRef code = sources.read(file).value_or("");
  size_t offset = code.find(needle);
  for (; skip > 0; --skip) offset = code.find(needle, offset + 1);
  if (offset == llvm::StringRef::npos) throw std::logic_error("no '" + needle.str() + "' in " + file);
  return {.file = file,
          .begin = static_cast<uint32_t>(offset),
          .end = static_cast<uint32_t>(offset + needle.size())};
}

/// An unchecked-call finding on each `fault` in `file`, for testing what happens to findings.
inline std::vector<Finding> plantedFindings(Sources& sources, const std::string& file) {
  std::vector<Finding> findings;
  const size_t count = sources.read(file).value_or("").count("fault");
  for (size_t i = 0; i < count; ++i)
    findings.push_back({.check = "unchecked-call",
                        .message = "planted",
                        .location = locate(sources, file, "fault", static_cast<int>(i))});
  return findings;
}

} // namespace cuda_tidy

#pragma once

#include "checks/finding.h"

#include <string>
#include <vector>

namespace cuda_tidy {

class Sources;
struct Report;

/// What stays the same about a finding when lines move, are indented or get comments, and when a release
/// rewords it. Baselines store it, so its meaning must never change.
struct Identity {
  std::string file;
  std::string function;
  std::string check;
  /// The start of the line, without comments and white space.
  std::string code;
  auto operator<=>(const Identity&) const = default;
};

/// `file` is the name to know the finding's file by.
Identity identify(const Finding& finding, const std::string& file, Sources& sources);

/// A hash of each finding's identity, made distinct for findings that share one.
std::vector<std::string> fingerprints(const Report& report);

} // namespace cuda_tidy

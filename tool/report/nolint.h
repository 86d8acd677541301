#pragma once

#include "checks/finding.h"

#include <string>
#include <vector>

namespace cuda_tidy {

class Sources;

/// One suppression comment, or a pair that encloses a block.
struct Suppression {
  /// The directive and its list.
  Location location;
  uint32_t firstLine = 0;
  uint32_t lastLine = 0;
  std::vector<std::string> globs;
  /// Why it is malformed, in which case it hides nothing.
  std::string problem;

  [[nodiscard]] bool hides(const Finding& finding, Sources& sources) const;
};

/// The suppressions in a file's comments; the same words in a string do not count.
std::vector<Suppression> readSuppressions(const std::string& file, Sources& sources);

} // namespace cuda_tidy

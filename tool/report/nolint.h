#pragma once

#include "checks/finding.h"

#include <llvm/ADT/SmallVector.h>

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
};

/// The suppressions in one file's comments; the same words in a string do not count.
class Suppressions {
public:
  Suppressions(const std::string& file, Sources& sources);

  [[nodiscard]] const std::vector<Suppression>& all() const { return all_; }
  /// Those that hide the finding.
  [[nodiscard]] llvm::SmallVector<const Suppression*, 2> hiding(const Finding& finding) const;

private:
  std::string file_;
  Sources& sources_;
  std::vector<Suppression> all_;
  /// For each line, the indexes of those that cover it.
  std::vector<llvm::SmallVector<uint32_t, 2>> byLine_;
};

} // namespace cuda_tidy

#pragma once

#include "engine/support/sources.h"
#include "tool/fix/rewrite.h"
#include "tool/run/lint.h"

namespace cuda_tidy {

struct FixResult {
  /// Headers first, since the files that include them may use what they gain.
  std::vector<Rewrite> rewrites;
  /// The check of each finding that was fixed.
  std::vector<std::string> fixed;
  /// What is left, with offsets into `sources`, which holds the new texts.
  LintResult remaining;
  Sources sources;
};

/// Removes the findings that are to be left alone.
using FindingFilter = std::function<void(std::vector<Finding>&, Sources&)>;

/// Lints and applies the certain fixes in memory, again and again until none is left. Edits after which a
/// file no longer compiles are taken back. No file is written. Throws UserError.
FixResult fixInMemory(const LintOptions& options, const FindingFilter& filter = {});

} // namespace cuda_tidy

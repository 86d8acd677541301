#pragma once

#include "tool/run/lint.h"

#include <optional>
#include <string>
#include <vector>

namespace cuda_tidy {

/// Everything that the command line can ask of a lint run.
struct LintRequest {
  LintOptions lint;
  std::string format = "text";
  std::optional<std::string> changedSince;
  std::string baseline;
  std::string newBaseline;
  std::string timeTrace;
  bool noBaseline = false;
  bool pruneBaseline = false;
  bool fix = false;
  bool diff = false;
  bool statistics = false;
  bool exitZero = false;
  bool quiet = false;
};

std::vector<std::string> formatNames();

/// Lints, prints, and returns the exit status. Throws UserError.
int runLintRequest(LintRequest request);

} // namespace cuda_tidy

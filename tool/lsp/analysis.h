#pragma once

#include "engine/support/sources.h"
#include "tool/lsp/file_watch.h"
#include "tool/run/lint.h"

#include <optional>

namespace cuda_tidy {

/// The outcome of linting one open file.
struct Analysis {
  /// The text that the findings point into.
  Sources sources{UnsavedFiles()};
  std::vector<Finding> findings;
  bool complete = false;
  /// Everything whose change could change the findings.
  FileWatch inputs;
  std::string database;

  [[nodiscard]] bool isOutdatedOnDisk(const std::string& file, const ProjectOptions& options) const;
};

/// Lints `file` as the command line would. Nothing if `options.isCancelled` stopped it. What would end a
/// command-line run, such as bad settings, becomes a finding at the top of the file.
std::optional<Analysis> analyseFile(const std::string& file, LintOptions options, const std::string& baseline,
                                    UnsavedFiles unsaved);

/// Leaves what `earlier` had too, and one remark on why the code does not parse. Half-typed code is no
/// ground for a new finding.
void keepSettledFindings(Analysis& broken, Analysis& earlier);

} // namespace cuda_tidy

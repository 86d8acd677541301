#pragma once

#include "tool/verify/machine.h"
#include "tool/verify/process.h"

#include <optional>

namespace cuda_tidy {

/// A program as it is either before or after the fixes.
struct Specimen {
  /// The check of each error and warning.
  std::vector<std::string> findings;
  /// Stands for / in the paths of its copy.
  std::string root;
  std::vector<std::string> buildCommand;
  Execution build;
  std::optional<Execution> run;
  /// The run under compute-sanitizer.
  std::optional<Execution> sanitized;
};

struct Experiment {
  Specimen before;
  Specimen after;
  /// The check of each finding that a fix was applied for.
  std::vector<std::string> fixed;
  std::vector<std::string> addedFlags;
  std::string patch;

  [[nodiscard]] bool changesAnything() const { return !fixed.empty() || !addedFlags.empty(); }
};

/// Lints the files that `options` names, applies the tool's fixes and flags, and lints again. A copy of each
/// version goes below `folder`. Paths in the patch start from `directory`. Throws UserError.
Experiment prepareExperiment(LintOptions options, const Machine& machine, const std::string& folder,
                             const std::string& directory);

/// Runs nvcc on all of them, `jobs` at once.
void buildSpecimens(llvm::ArrayRef<Specimen*> specimens, unsigned jobs);

struct RunOptions {
  std::vector<std::string> arguments;
  unsigned seconds = 60;
  /// The path of compute-sanitizer, to run it under that too.
  std::string sanitizer;
};

/// Does nothing if it did not build.
void runSpecimen(Specimen& specimen, const RunOptions& options);

} // namespace cuda_tidy

#pragma once

#include "checks/finding.h"
#include "engine/analysis/core/partial_function.h"
#include "tool/project/project.h"
#include "tool/project/targets.h"
#include "tool/run/workers.h"

#include <functional>
#include <string>
#include <vector>

namespace cuda_tidy {

class Sources;

enum class Dump : uint8_t { Nothing, Facts, Events };

struct LintOptions {
  ProjectOptions project;
  TargetOptions targets;
  /// --checks
  std::string checks;
  /// 0 uses every core.
  unsigned jobs = 0;
  bool useCache = true;
  /// Empty for the user's cache folder.
  std::string cacheDir;
  /// Limits for parsing one file, and for analysing it, past which it alone fails.
  unsigned timeLimitSeconds = 300;
  unsigned memoryLimitMiB = 8192;
  /// Whether `LintResult::otherInputs` is to hold the paths where headers were looked for.
  bool listsOtherInputs = false;
  /// What `LintResult::dump` is to show.
  Dump dump = Dump::Nothing;
  /// Called on the loaded project, to make fewer of its units requested.
  std::function<void(Project&)> narrow;
  /// Called as files are finished.
  std::function<void(size_t done, size_t total, const std::string& file)> onProgress;
  /// Polled while workers run. Once it is true, lint() stops and returns a cancelled result.
  std::function<bool()> isCancelled;

  [[nodiscard]] Workers::Limits workerLimits() const;
};

enum class FileStatus : uint8_t { Complete, Partial, Failed };

struct FileResult {
  std::string file;
  FileStatus status = FileStatus::Complete;
  /// How many compile errors it has.
  size_t errors = 0;
};

struct LintResult {
  /// Sorted, each once, and without those that settings or NOLINT hide.
  std::vector<Finding> findings;
  /// The requested translation units.
  std::vector<FileResult> files;
  /// The functions in which a budget ran out, sorted.
  std::vector<PartialFunction> partialFunctions;
  /// Every project file that the findings depend on.
  std::vector<std::string> inputs;
  /// What else can change them: options files, and places where a header would be found.
  std::vector<std::string> otherInputs;
  /// For the summary: what was not checked, and how to turn it on.
  std::vector<std::string> notices;
  std::string dump;
  size_t suppressed = 0;
  bool cancelled = false;
};

/// The one path from options to findings, for every interface. Throws UserError.
/// Files are parsed and analysed in forked processes, so no other thread may be running.
LintResult lint(const LintOptions& options, Sources& sources);

} // namespace cuda_tidy

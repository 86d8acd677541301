#include "tool/cli/lint_request.h"
#include "tool/cli/options.h"

#include <CLI/CLI.hpp>

namespace cuda_tidy {
namespace {

void addBaselineOptions(CLI::App& app, LintRequest& request) {
  CLI::Option* use = addBaselineOption(app, request.baseline);
  CLI::Option* write = app.add_option("--write-baseline", request.newBaseline, "Record the findings as known")
                           ->type_name("FILE")
                           ->excludes(use);
  CLI::Option* prune =
      app.add_flag("--prune-baseline", request.pruneBaseline, "Drop from the baseline what has been fixed")
          ->excludes(write);
  app.add_flag("--no-baseline", request.noBaseline, "Show what the baseline in the settings hides")
      ->excludes(use, write, prune);
}

Action declareOptions(CLI::App& app) {
  auto request = std::make_shared<LintRequest>();
  app.set_version_flag("--version", "cuda-tidy " CUDA_TIDY_VERSION, "Print the version and exit");
  app.add_option("PATH", request->lint.project.paths, "Files and folders; by default the project in .");
  addLintOptions(app, request->lint);
  app.add_option_function<std::string>(
         "--changed-since", [request](const std::string& revision) { request->changedSince = revision; },
         "Lint only what changed since a git revision, and its includers")
      ->type_name("REV");
  addBaselineOptions(app, *request);
  app.add_option("--format", request->format, "How to print the findings")
      ->check(CLI::IsMember(formatNames()));
  app.add_flag("--statistics", request->statistics, "Count the findings of each check");
  CLI::Option* fix = app.add_flag("--fix", request->fix, "Apply the fixes that are certain");
  app.add_flag("--diff", request->diff, "Print those fixes as a patch, and change nothing")
      ->excludes(fix, "--format", "--statistics", "--write-baseline", "--prune-baseline");
  app.add_option_function<std::string>(
         "--dump",
         [request](const std::string& what) {
           request->lint.dump = what == "facts" ? Dump::Facts : Dump::Events;
         },
         "Also print what the analysis sees, on standard error")
      ->check(CLI::IsMember({"facts", "events"}))
      ->excludes(fix, "--diff");
  app.add_option("--time-trace", request->timeTrace, "Write where the time goes, as a Chrome trace")
      ->type_name("FILE");
  app.add_flag("--exit-zero", request->exitZero, "Exit with 0 even if there are findings");
  app.add_flag("-q,--quiet", request->quiet, "Print no progress and no summary");
  addColorOption(app);
  return [request](const CompilerFlags& flags) {
    request->lint.project.flags = flags;
    return runLintRequest(*request);
  };
}

const RegisterSubcommand registration("", "Find faults in CUDA code", declareOptions);

} // namespace
} // namespace cuda_tidy

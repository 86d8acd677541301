#include "support/path.h"
#include "tool/cli/options.h"
#include "tool/cli/terminal.h"
#include "tool/report/report.h"

#include <CLI/CLI.hpp>

namespace cuda_tidy {
namespace {

struct LintRequest {
  LintOptions lint;
  std::string format = "text";
  bool quiet = false;
};

int run(LintRequest request) {
  Sources sources;
  request.lint.isCancelled = isOutputClosed;
  const LintResult result = lint(request.lint, sources);
  (request.format == "json" ? writeJson : writeText)({result, sources, canonicalPath(".")}, llvm::outs());
  llvm::outs().flush();
  for (const std::string& notice : result.notices) llvm::errs() << "note: " << notice << '\n';
  if (result.cancelled || std::ranges::count(result.files, FileStatus::Failed, &FileResult::status) > 0)
    return 2;
  return std::ranges::any_of(result.findings,
                             [](const Finding& f) { return f.severity != Severity::Remark; });
}

Action declareOptions(CLI::App& app) {
  auto request = std::make_shared<LintRequest>();
  app.set_version_flag("--version", "cuda-tidy " CUDA_TIDY_VERSION);
  app.add_option("paths", request->lint.project.paths, "Files and folders")->type_name("PATH");
  addLintOptions(app, request->lint);
  app.add_option("--format", request->format, "How to print the findings")
      ->check(CLI::IsMember({"text", "json"}));
  app.add_flag("-q,--quiet", request->quiet, "Print no progress and no summary");
  addColorOption(app);
  return [request](const CompilerFlags& flags) {
    request->lint.project.flags = flags;
    return run(*request);
  };
}

const RegisterSubcommand registration("", "Find faults in CUDA code", declareOptions);

} // namespace
} // namespace cuda_tidy

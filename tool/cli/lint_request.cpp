#include "tool/cli/lint_request.h"

#include "checks/check.h"
#include "engine/support/encoding.h"
#include "engine/support/error.h"
#include "engine/support/path.h"
#include "engine/support/text.h"
#include "tool/cli/subcommand.h"
#include "tool/cli/terminal.h"
#include "tool/fix/fix.h"
#include "tool/fix/patch.h"
#include "tool/fix/replace_files.h"
#include "tool/project/git.h"
#include "tool/project/settings.h"
#include "tool/report/baseline.h"
#include "tool/report/coverage.h"
#include "tool/report/summary.h"
#include "tool/run/time_trace.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>

namespace cuda_tidy {
namespace {

struct Format {
  std::string_view name;
  void (*write)(const Report&, llvm::raw_ostream&);
  /// A code host wants paths from the top of the repository, not from the working directory.
  bool forCodeHost = false;
};

constexpr Format formats[] = {{.name = "text", .write = writeText},
                              {.name = "json", .write = writeJson},
                              {.name = "sarif", .write = writeSarif, .forCodeHost = true},
                              {.name = "github", .write = writeGithub, .forCodeHost = true},
                              {.name = "gitlab", .write = writeGitlab, .forCodeHost = true}};

class LintRun {
public:
  explicit LintRun(LintRequest request) : request_(std::move(request)), settings_(request_.lint.checks) {}

  int run() {
    // Read first, so that a bad baseline does not cost a whole run.
    std::optional<Baseline> baseline = openBaseline();
    analyse(baseline);
    if (result_.cancelled) return failureStatus;
    if (baseline && (request_.pruneBaseline || !request_.newBaseline.empty())) update(*baseline);
    hiddenByBaseline_ = hide(baseline, result_.findings, sources_);
    print();
    if (std::ranges::count(result_.files, FileStatus::Failed, &FileResult::status) > 0) return failureStatus;
    const auto isFault = [](const Finding& finding) { return finding.severity != Severity::Remark; };
    return !request_.exitZero && (!patch_.empty() || llvm::any_of(result_.findings, isFault)) ? 1 : 0;
  }

private:
  [[nodiscard]] std::string firstPath() const {
    const std::vector<std::string>& paths = request_.lint.project.paths;
    return canonicalPath(paths.empty() ? "." : paths.front());
  }

  /// The one baseline that the options are about, if any.
  std::optional<Baseline> openBaseline() {
    if (!request_.newBaseline.empty()) {
      const std::string path = canonicalPath(request_.newBaseline);
      uint64_t size = 0;
      return llvm::sys::fs::file_size(path, size) || size == 0 ? Baseline(path) : Baseline::read(path);
    }
    if (!request_.baseline.empty()) return Baseline::read(canonicalPath(request_.baseline));
    if (!request_.pruneBaseline) return std::nullopt;
    const std::string& path = settings_.of(firstPath()).baseline;
    if (path.empty()) throw UserError("--prune-baseline needs --baseline, or 'baseline' in .cuda-tidy");
    return Baseline::read(path);
  }

  size_t hide(const std::optional<Baseline>& baseline, std::vector<Finding>& findings, Sources& sources) {
    if (baseline) return baseline->hide(findings, sources);
    return request_.noBaseline ? 0 : hideKnown(findings, "", settings_, sources);
  }

  void analyse(const std::optional<Baseline>& baseline) {
    if (request_.changedSince)
      request_.lint.narrow = [&revision = *request_.changedSince](Project& project) {
        keepAffected(project, changedFiles(repositoryRoot(project.paths.front()), revision));
      };
    std::optional<TimeTrace> trace;
    if (!request_.timeTrace.empty()) trace.emplace(request_.timeTrace);
    ProgressBar bar;
    LintOptions options = request_.lint;
    if (!request_.quiet) options.onProgress = std::bind_front(&ProgressBar::show, &bar);
    options.isCancelled = isOutputClosed;
    if (request_.fix || request_.diff)
      deliver(fixInMemory(options, std::bind_front(&LintRun::hide, this, std::cref(baseline))));
    else
      result_ = lint(options, sources_);
  }

  void deliver(FixResult fix) {
    result_ = std::move(fix.remaining);
    sources_ = std::move(fix.sources);
    if (result_.cancelled) return;
    result_.notices.push_back(text("{0} {1} in {2}", request_.fix ? "fixed" : "the patch fixes",
                                   counted(fix.fixed.size(), "finding"),
                                   counted(fix.rewrites.size(), "file")));
    if (request_.fix)
      replaceFiles(fix.rewrites);
    else
      patch_ = std::move(fix.rewrites);
  }

  void update(Baseline& baseline) {
    std::vector<Finding> fresh = result_.findings;
    baseline.hide(fresh, sources_);
    const bool newlyIncomplete = std::ranges::count(fresh, incompleteAnalysis, &Finding::check) > 0;
    const Coverage coverage(request_.lint, result_, settings_, /*trustPartial=*/!newlyIncomplete);
    const size_t removed =
        baseline.prune(result_.findings, sources_, std::bind_front(&Coverage::includes, &coverage));
    const size_t kept = baseline.size();
    if (!request_.newBaseline.empty()) baseline.record(result_.findings, sources_);
    baseline.write();
    result_.notices.push_back(text("the baseline now holds {0}: {1} added, {2} removed",
                                   counted(baseline.size(), "finding"), baseline.size() - kept, removed));
  }

  void print() {
    const Format& format = *std::ranges::find(formats, request_.format, &Format::name);
    Report report{.result = result_, .sources = sources_, .root = canonicalPath(".")};
    if (format.forCodeHost) {
      std::string top = repositoryRoot(report.root);
      // The working directory may be a build folder outside the repository.
      if (top.empty() && !result_.files.empty()) top = repositoryRoot(result_.files.front().file);
      if (!top.empty()) report.root = top;
    }
    const bool tableInstead = request_.statistics && format.name == "text";
    if (!request_.diff) (tableInstead ? writeStatistics : format.write)(report, llvm::outs());
    for (const Rewrite& rewrite : patch_) writePatch(rewrite, report.root, llvm::outs());
    llvm::outs().flush();

    llvm::raw_ostream& errors = llvm::errs();
    errors << result_.dump;
    if (request_.statistics && !tableInstead) writeStatistics(report, errors);
    // Said even when quiet, since settings or a baseline may hide the finding that explains it.
    for (const FileResult& file : result_.files)
      if (file.status == FileStatus::Failed)
        errors << "error: " << printable(report.path(file.file)) << " could not be analysed\n";
    if (request_.quiet) return;
    if (format.name == "text" && !result_.findings.empty()) errors << '\n';
    for (const std::string& notice : result_.notices) errors << "note: " << printable(notice) << '\n';
    writePartialFunctions(report, errors);
    writeSummary(result_, hiddenByBaseline_, errors);
  }

  LintRequest request_;
  SettingsTree settings_;
  Sources sources_;
  LintResult result_;
  std::vector<Rewrite> patch_;
  size_t hiddenByBaseline_ = 0;
};

} // namespace

std::vector<std::string> formatNames() {
  std::vector<std::string> names;
  for (const Format& format : formats) names.emplace_back(format.name);
  return names;
}

int runLintRequest(LintRequest request) { return LintRun(std::move(request)).run(); }

} // namespace cuda_tidy

#include "tool/lsp/analysis.h"

#include "checks/check.h"
#include "engine/support/path.h"
#include "tool/project/database.h"
#include "tool/project/files.h"
#include "tool/project/settings.h"
#include "tool/report/baseline.h"

#include <llvm/Support/FileSystem.h>

#include <set>

namespace cuda_tidy {
namespace {

/// The settings that apply to `file`, or would if they were created.
std::vector<std::string> possibleSettings(llvm::StringRef file) {
  std::vector<std::string> paths;
  for (llvm::StringRef folder = parentOf(file); !folder.empty(); folder = parentOf(folder))
    paths.push_back((folder + "/" + settingsFileName).str());
  return paths;
}

std::string databaseOf(llvm::StringRef file, const ProjectOptions& options) {
  if (options.database.empty()) return findDatabase(parentOf(file));
  const std::string named = canonicalPath(options.database);
  return llvm::sys::fs::is_directory(named) ? findDatabase(named) : named;
}

} // namespace

bool Analysis::isOutdatedOnDisk(const std::string& file, const ProjectOptions& options) const {
  return inputs.hasChanged() || databaseOf(file, options) != database;
}

std::optional<Analysis> analyseFile(const std::string& file, LintOptions options, const std::string& baseline,
                                    UnsavedFiles unsaved) {
  const auto started = std::chrono::system_clock::now();
  Analysis analysis{.sources = Sources(std::move(unsaved)), .database = databaseOf(file, options.project)};
  std::vector<std::string> inputs = possibleSettings(file);
  inputs.push_back(analysis.database);
  options.project.paths = {file};
  options.listsOtherInputs = true;
  try {
    LintResult result = lint(options, analysis.sources);
    if (result.cancelled) return std::nullopt;
    llvm::append_range(inputs, result.inputs);
    llvm::append_range(inputs, result.otherInputs);
    SettingsTree settings(options.checks);
    inputs.push_back(baseline.empty() ? settings.of(file).baseline : canonicalPath(baseline));
    hideKnown(result.findings, baseline, settings, analysis.sources);
    analysis.findings = std::move(result.findings);
    analysis.complete = llvm::all_of(
        result.files, [](const FileResult& unit) { return unit.status == FileStatus::Complete; });
  } catch (const std::exception& error) {
    analysis.findings = {{.check = std::string(incompleteAnalysis),
                          .severity = Severity::Error,
                          .message = error.what(),
                          .location = {.file = file}}};
  }
  for (const std::string& input : inputs) analysis.inputs.add(input, started);
  return analysis;
}

void keepSettledFindings(Analysis& broken, Analysis& earlier) {
  // An open brace moves the code below it into another function, so the function is not compared.
  const auto identityIn = [](Analysis& analysis, const Finding& finding) {
    Identity identity = identify(finding, finding.location.file, analysis.sources);
    identity.function.clear();
    return identity;
  };
  std::set<Identity> settled;
  for (const Finding& finding : earlier.findings) settled.insert(identityIn(earlier, finding));
  std::erase_if(broken.findings, [&](const Finding& finding) {
    return finding.check != incompleteAnalysis && !settled.contains(identityIn(broken, finding));
  });
  // What is being typed might excuse a fault above it, which stays until the file parses again.
  std::set<Identity> shown;
  for (const Finding& finding : broken.findings) shown.insert(identityIn(broken, finding));
  for (Finding finding : earlier.findings) {
    const auto textAbove = [&](Analysis& analysis) {
      return analysis.sources.read(finding.location.file)
          .value_or("")
          .take_front(std::max(finding.location.end, finding.highlight.end));
    };
    if (finding.check == incompleteAnalysis || shown.contains(identityIn(earlier, finding)) ||
        textAbove(earlier) != textAbove(broken))
      continue;
    finding.notes.clear();
    finding.fixes.clear();
    broken.findings.push_back(std::move(finding));
  }
  // clangd marks the syntax error itself.
  for (Finding& finding : broken.findings)
    if (finding.check == incompleteAnalysis && finding.severity == Severity::Warning)
      finding.severity = Severity::Remark;
}

} // namespace cuda_tidy

#include "tool/run/lint.h"

#include "checks/analysis/analyses.h"
#include "checks/analysis/device/views.h"
#include "checks/check.h"
#include "checks/incomplete_analysis.h"
#include "support/error.h"
#include "support/path.h"
#include "tool/project/settings.h"
#include "tool/report/suppression.h"
#include "tool/run/neighbours.h"
#include "tool/run/parser.h"

#include <llvm/ADT/MapVector.h>

#include <map>
#include <set>

namespace cuda_tidy {
namespace {

/// One run, from a project to its findings.
class Linter {
public:
  Linter(const LintOptions& options, Sources& sources)
      : options_(options), sources_(sources), settings_(options.checks),
        project_(loadProject(options.project, sources)), parser_(options, sources),
        neighbours_(project_, sources), hostViews_(project_.units.size()),
        deviceViews_(project_.units.size()) {}

  LintResult run() {
    if (options_.narrow) options_.narrow(project_);
    chooseUnits();
    // Bad targets are refused before the slow part.
    for (const size_t unit : requested_) buildFor(settings_.of(fileOf(unit)));
    if (!parseUnits() || !parseDeviceViews()) return {.cancelled = true};
    parser_.pruneCache();
    describeFiles();
    for (const auto& [settings, files] : reportedFiles()) runChecks(*settings, files);
    tidyFindings();
    return std::move(result_);
  }

private:
  [[nodiscard]] const std::string& fileOf(size_t unit) const { return project_.units[unit].command.file; }
  [[nodiscard]] bool isAskedFor(llvm::StringRef file) const {
    return llvm::any_of(project_.paths, [&](const std::string& path) { return isWithin(file, path); });
  }

  /// A file that does not use CUDA matters only where it is handed device memory by another.
  [[nodiscard]] bool isReported(const ProjectUnit& unit) const {
    return unit.requested || (unit.scanned && !unit.usesCuda && isAskedFor(unit.command.file));
  }

  void chooseUnits() {
    const llvm::StringSet<> namedFiles(llvm::from_range, project_.paths);
    for (const auto [index, unit] : llvm::enumerate(project_.units)) {
      const std::string& file = unit.command.file;
      const bool isNamed = !unit.requested && project_.units.size() > 1 && namedFiles.contains(file);
      if (!(unit.requested || isNamed) || (isAskedFor(file) && settings_.of(file).excludes(file))) continue;
      if (unit.requested) requested_.push_back(index);
      if (isReported(unit)) neighbours_.want(index, Neighbours::Requested);
    }
  }

  [[nodiscard]] Dialect deviceDialectOf(size_t unit) const {
    const CompileCommand& command = project_.units[unit].command;
    return dialectOf(command, virtualArchitectures(command).back());
  }

  bool parse(llvm::ArrayRef<size_t> asHost, llvm::ArrayRef<size_t> asDevice) {
    std::vector<Dialect> dialects;
    for (const size_t unit : asHost) dialects.push_back(dialectOf(project_.units[unit].command));
    for (const size_t unit : asDevice) dialects.push_back(deviceDialectOf(unit));
    std::optional<std::vector<Parsed>> results = parser_.parseAll(dialects);
    if (!results) return false;
    auto next = results->begin();
    for (const size_t unit : asHost) hostViews_[unit] = std::move(*next++);
    for (const size_t unit : asDevice) deviceViews_[unit] = std::move(*next++);
    return true;
  }

  bool parseUnits() {
    // One file leaves cores idle, so the device view that it needed last time is parsed alongside.
    std::vector<size_t> likely;
    if (requested_.size() == 1 && project_.units[requested_[0]].command.language == Language::Cuda &&
        parser_.hasSeen(deviceDialectOf(requested_[0])))
      likely = requested_;
    std::vector<const Unit*> facts(project_.units.size());
    for (std::vector<size_t> wave; !(wave = neighbours_.takeWanted()).empty(); neighbours_.expand(facts)) {
      if (!parse(wave, std::exchange(likely, {}))) return false;
      for (const size_t unit : wave) facts[unit] = &hostViews_[unit]->unit;
    }
    return true;
  }

  bool parseDeviceViews() {
    std::vector<size_t> units;
    device::DeviceViewChooser chooser(sources_);
    for (const size_t unit : requested_) {
      const Settings& settings = settings_.of(fileOf(unit));
      const auto needsIt = [&](const Check& check) {
        return check.readsDeviceCode && settings.enables(check.name);
      };
      const Unit& hostView = hostViews_[unit]->unit;
      const bool isChecked = llvm::any_of(allChecks(), needsIt) && chooser.needsDeviceView(hostView);
      if (!isChecked && !device::failsOnlyInDeviceCode(hostView))
        deviceViews_[unit].reset();
      else if (!deviceViews_[unit])
        units.push_back(unit);
    }
    return parse({}, units);
  }

  void describeFiles() {
    std::map<std::string, FileResult> files;
    for (const size_t unit : requested_) {
      const Unit& hostView = hostViews_[unit]->unit;
      const bool deviceDecides =
          deviceViews_[unit] && (hostView.problems.empty() || device::failsOnlyInDeviceCode(hostView));
      const Parsed& parsed = deviceDecides ? *deviceViews_[unit] : *hostViews_[unit];
      auto& [file, status, errors] = files[fileOf(unit)];
      file = fileOf(unit);
      errors += parsed.unit.problems.size();
      if (parsed.unit.problems.empty()) continue;
      status = std::max(status, hostViews_[unit]->isAnalysed ? FileStatus::Partial : FileStatus::Failed);
      result_.findings.push_back(describeProblems(parsed.unit, hostViews_[unit]->isAnalysed));
    }
    llvm::append_range(result_.files, llvm::make_second_range(files));

    std::set<std::string> inputs;
    for (const auto [unit, parsed] : llvm::zip(project_.units, hostViews_)) {
      if (!parsed) continue;
      inputs.insert(unit.includes.begin(), unit.includes.end());
      for (const SourceFile& file : parsed->unit.files)
        if (!file.isSystem) inputs.insert(file.path);
    }
    result_.inputs.assign(inputs.begin(), inputs.end());
    result_.notices = project_.notices;
  }

  /// The files that were asked for and the project headers that they include, by the settings that govern
  /// them.
  llvm::MapVector<const Settings*, llvm::StringSet<>> reportedFiles() {
    llvm::MapVector<const Settings*, llvm::StringSet<>> groups;
    llvm::StringSet<> seen;
    for (const auto [index, unit] : llvm::enumerate(project_.units)) {
      if (!hostViews_[index] || !isReported(unit)) continue;
      const bool isWhole = isAskedFor(fileOf(index));
      if (isWhole && settings_.of(fileOf(index)).excludes(fileOf(index))) continue;
      for (const std::optional<Parsed>* view : {&hostViews_[index], &deviceViews_[index]})
        for (const SourceFile& file :
             *view ? llvm::ArrayRef((*view)->unit.files) : llvm::ArrayRef<SourceFile>())
          if (!file.isSystem && (isWhole || isAskedFor(file.path)) && seen.insert(file.path).second)
            groups[&settings_.of(file.path)].insert(file.path);
    }
    return groups;
  }

  Build& buildFor(const Settings& settings) {
    const auto [known, isNew] = builds_.try_emplace(&settings);
    if (isNew) known->second = describeBuild(options_.targets, settings.gpus, project_);
    return known->second;
  }

  void runChecks(const Settings& settings, const llvm::StringSet<>& files) {
    std::vector<LinkedUnit> units;
    Build& build = buildFor(settings);
    for (const auto [index, unit] : llvm::enumerate(project_.units)) {
      if (!hostViews_[index]) continue;
      const bool hasDeviceView = deviceViews_[index] && deviceViews_[index]->isAnalysed;
      units.push_back({.facts = &hostViews_[index]->unit,
                       .target = unit.command.target,
                       .isRequested = isReported(unit),
                       .hasDeviceView = hasDeviceView});
      if (hasDeviceView) units.push_back({.facts = &deviceViews_[index]->unit, .isDeviceView = true});
      if (files.contains(fileOf(index)))
        build.units.push_back(
            {.command = &unit.command, .hasDeviceCode = hostViews_[index]->unit.hasDeviceCode});
    }
    const Program program(std::move(units), files, settings.options, neighbours_.hasPlainUnits());
    Analyses analyses(program);
    for (const Check& check : allChecks()) {
      if (!check.run || !settings.enables(check.name)) continue;
      CheckContext context{
          .analyses = analyses, .build = build, .options = settings.options, .sources = sources_};
      check.run(context);
      for (Finding& finding : context.findings) {
        // A finding in no function is about the build, and lies in whatever file sets the flags.
        if (!finding.function.empty() && !files.contains(finding.location.file)) continue;
        finding.check = check.name;
        result_.findings.push_back(std::move(finding));
      }
    }
    for (const std::string& notice : build.notices)
      if (!build.units.empty() && !llvm::is_contained(result_.notices, notice))
        result_.notices.push_back(notice);
  }

  void tidyFindings() {
    std::vector<Finding>& findings = result_.findings;
    llvm::append_range(findings, auditSuppressions(result_, settings_, sources_));
    std::erase_if(findings, [&](const Finding& finding) {
      const Settings& settings = settings_.of(finding.location.file);
      return !settings.reports(finding.check, finding.location.file) ||
             settings.excludes(finding.location.file);
    });
    const auto identity = [](const Finding& finding) {
      // Code gets one finding of a check in one place, however many instances and callers reach it.
      return std::tuple(
          llvm::StringRef(finding.location.file), finding.location.begin, llvm::StringRef(finding.check),
          llvm::StringRef(finding.function.empty() || !finding.spelling.file.empty() ? finding.message.c_str()
                                                                                     : ""));
    };
    std::ranges::stable_sort(findings, {}, [&](const Finding& finding) {
      return std::tuple(identity(finding), -static_cast<int>(finding.severity), finding.notes.size(),
                        llvm::StringRef(finding.message));
    });
    findings.erase(std::ranges::unique(findings, {}, identity).begin(), findings.end());
    result_.suppressed = removeSuppressed(findings, sources_);
  }

  const LintOptions& options_;
  Sources& sources_;
  SettingsTree settings_;
  Project project_;
  Parser parser_;
  Neighbours neighbours_;
  std::vector<size_t> requested_;
  std::vector<std::optional<Parsed>> hostViews_;
  std::vector<std::optional<Parsed>> deviceViews_;
  std::map<const Settings*, Build> builds_;
  LintResult result_;
};

} // namespace

LintResult lint(const LintOptions& options, Sources& sources) {
  enlargeStack();
  return Linter(options, sources).run();
}

} // namespace cuda_tidy

#include "tool/run/lint.h"

#include "checks/check.h"
#include "checks/incomplete_analysis.h"
#include "engine/analysis/analyses.h"
#include "engine/analysis/device/views.h"
#include "engine/models/models.h"
#include "engine/support/error.h"
#include "engine/support/path.h"
#include "engine/support/text.h"
#include "tool/project/dialects.h"
#include "tool/project/include_folders.h"
#include "tool/project/settings.h"
#include "tool/report/suppression.h"
#include "tool/run/check_run.h"
#include "tool/run/neighbours.h"
#include "tool/run/scheduler.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Support/Threading.h>

#include <map>
#include <set>

namespace cuda_tidy {
namespace {

/// Where the analysis of one function fails, that of every file that calls it does too, and each takes as
/// long.
constexpr size_t mostFailedAnalyses = 4;

/// One run, from a project to its findings.
class Linter {
public:
  Linter(const LintOptions& options, Sources& sources)
      : options_(options), sources_(sources), settings_(options.checks),
        project_(loadProject(options.project, sources)), scheduler_(options, sources),
        hostViews_(project_.units.size()), deviceViews_(project_.units.size()) {}

  LintResult run() {
    if (options_.narrow) options_.narrow(project_);
    chooseUnits();
    // Bad targets are refused before the slow part.
    for (const size_t unit : requested_) buildFor(settings_.of(fileOf(unit)));
    if (!parseRequested() || !parseUnreadFiles() || !parseNeighbours() || !parseDeviceViews())
      return {.cancelled = true};
    scheduler_.pruneCache();
    for (const auto& [settings, files] : reportedFiles())
      if (!analyse(*settings, files)) return {.cancelled = true};
    describeFiles();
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
      if (isReported(unit)) reported_.push_back(index);
    }
  }

  Dialect dialectFor(size_t unit, bool asDevice) {
    Dialect dialect = dialectOf(project_.units[unit].command, folders_, asDevice);
    dialect.types = settings_.of(fileOf(unit)).options.types;
    return dialect;
  }

  bool parse(llvm::ArrayRef<size_t> asHost, llvm::ArrayRef<size_t> asDevice) {
    std::vector<Dialect> dialects;
    for (const size_t unit : asHost) dialects.push_back(dialectFor(unit, /*asDevice=*/false));
    for (const size_t unit : asDevice) dialects.push_back(dialectFor(unit, /*asDevice=*/true));
    std::optional<std::vector<Parsed>> results = scheduler_.parseAll(dialects);
    if (!results) return false;
    auto next = results->begin();
    for (const size_t unit : asHost) hostViews_[unit] = std::move(*next++);
    for (const size_t unit : asDevice) deviceViews_[unit] = std::move(*next++);
    return true;
  }

  bool parseRequested() {
    // One file leaves cores idle, so the device view that it needed last time is parsed alongside.
    std::vector<size_t> likely;
    if (requested_.size() == 1 && project_.units[requested_[0]].command.language == Language::Cuda &&
        scheduler_.hasSeen(dialectFor(requested_[0], /*asDevice=*/true)))
      likely = requested_;
    return parse(reported_, likely);
  }

  /// Gives a unit of its own to each file that was asked for, and that its includer turned out not to read.
  bool parseUnreadFiles() {
    llvm::StringSet<> read;
    for (const size_t unit : reported_)
      for (const SourceFile& file : hostViews_[unit]->unit.files)
        if (!file.isSystem) read.insert(file.path);
    const auto failedIncluderOf = [&](const std::string& file) -> const ProjectUnit* {
      if (read.contains(file) || settings_.of(file).excludes(file)) return nullptr;
      for (const size_t unit : requested_)
        if (hostViews_[unit]->isAnalysed && std::ranges::binary_search(project_.units[unit].includes, file))
          return &project_.units[unit];
      return nullptr;
    };
    std::erase_if(project_.includedUnlistedFiles, std::not_fn(failedIncluderOf));
    if (const std::vector<std::string>& skipped = project_.includedUnlistedFiles; !skipped.empty())
      project_.notices.push_back(text(
          "skipped what is included only under an #if that this build does not take: {0}; name a file to lint it anyway",
          andMore(skipped.front(), skipped.size())));
    std::vector<size_t> added;
    for (const std::string& file : project_.includedFiles) {
      const ProjectUnit* includer = failedIncluderOf(file);
      if (!includer) continue;
      ProjectUnit own{.command = includer->command, .requested = true, .usesCuda = true, .scanned = true};
      own.command.file = file;
      own.command.guessed = true;
      if (file.ends_with(".cu") || file.ends_with(".cuh")) own.command.language = Language::Cuda;
      read.insert(file);
      added.push_back(project_.units.size());
      project_.units.push_back(std::move(own));
    }
    llvm::append_range(requested_, added);
    llvm::append_range(reported_, added);
    hostViews_.resize(project_.units.size());
    deviceViews_.resize(project_.units.size());
    return parse(added, {});
  }

  bool parseNeighbours() {
    Neighbours neighbours(project_, sources_);
    for (const size_t unit : reported_) neighbours.want(unit, Neighbours::Requested);
    std::vector<const Unit*> facts(project_.units.size());
    for (std::vector<size_t> wave; !(wave = neighbours.takeWanted()).empty(); neighbours.expand(facts)) {
      if (!hostViews_[wave.front()] && !parse(wave, {})) return false;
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
      if (const auto failure = failures_.find(unit); failure != failures_.end()) {
        hostViews_[unit]->unit.problems = {{.message = "the analysis " + failure->second}};
        hostViews_[unit]->isAnalysed = false;
      }
      const Unit& hostView = hostViews_[unit]->unit;
      const bool deviceDecides =
          deviceViews_[unit] && (hostView.problems.empty() || device::failsOnlyInDeviceCode(hostView));
      const Parsed& parsed = deviceDecides ? *deviceViews_[unit] : *hostViews_[unit];
      auto& [file, status, errors] = files[fileOf(unit)];
      file = fileOf(unit);
      errors += parsed.unit.problems.size();
      if (parsed.unit.problems.empty()) continue;
      status = std::max(status, hostViews_[unit]->isAnalysed ? FileStatus::Partial : FileStatus::Failed);
      result_.findings.push_back(
          describeProblems(parsed.unit, hostViews_[unit]->isAnalysed, [&](const std::string& path) {
            return settings_.of(path).reports(incompleteAnalysis, path);
          }));
    }
    llvm::append_range(result_.files, llvm::make_second_range(files));

    std::set<std::string> inputs;
    for (const auto [unit, parsed] : llvm::zip(project_.units, hostViews_)) {
      if (!parsed) continue;
      inputs.insert(unit.includes.begin(), unit.includes.end());
      if (unit.requested && options_.listsOtherInputs)
        llvm::append_range(result_.otherInputs, parsed->inputs.absent);
      for (const SourceFile& file : parsed->unit.files)
        if (!file.isSystem) inputs.insert(file.path);
    }
    result_.inputs.assign(inputs.begin(), inputs.end());
    llvm::append_range(result_.otherInputs, project_.commandInputs);
    result_.notices.insert(result_.notices.begin(), project_.notices.begin(), project_.notices.end());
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

  /// The program, with findings wanted from the units that `isWanted` accepts.
  CheckResults check(const Settings& settings, const llvm::StringSet<>& files,
                     llvm::function_ref<bool(size_t)> isWanted) {
    std::vector<LinkedUnit> units;
    Build build = buildFor(settings);
    for (const auto [index, unit] : llvm::enumerate(project_.units)) {
      if (!hostViews_[index]) continue;
      const bool hasDeviceView = deviceViews_[index] && deviceViews_[index]->isAnalysed;
      units.push_back({.facts = &hostViews_[index]->unit,
                       .target = unit.command.target,
                       .isRequested = isReported(unit) && isWanted(index),
                       .hasDeviceView = hasDeviceView});
      if (hasDeviceView)
        units.push_back(
            {.facts = &deviceViews_[index]->unit, .isRequested = isWanted(index), .isDeviceView = true});
      if (files.contains(fileOf(index)) && isWanted(index))
        build.units.push_back(
            {.command = &unit.command, .hasDeviceCode = hostViews_[index]->unit.hasDeviceCode});
    }
    return runChecks(std::move(units), files, build, settings, sources_, options_.dump);
  }

  void requireFittingDescriptions(const Settings& settings) {
    std::vector<const Unit*> units;
    for (const std::optional<Parsed>& parsed : hostViews_)
      if (parsed) units.push_back(&parsed->unit);
    Models(settings.options.functions).requireFit(units);
  }

  /// Runs the checks in a worker, so that the limits hold and a crash ends nothing else. If that fails, each
  /// file is tried alone. False if the run was cancelled.
  bool analyse(const Settings& settings, const llvm::StringSet<>& files) {
    requireFittingDescriptions(settings);
    std::string failure;
    const auto attempt = [&](llvm::function_ref<bool(size_t)> isWanted) {
      Workers workers(options_.workerLimits(), options_.isCancelled);
      workers.add({.work = [&] { return serialize(check(settings, files, isWanted)); },
                   .done =
                       [&](const WorkResult& done) {
                         failure = done.failure;
                         CheckResults results =
                             deserialize<CheckResults>(done.output).value_or(CheckResults());
                         std::ranges::move(results.findings, std::back_inserter(result_.findings));
                         llvm::append_range(result_.partialFunctions, results.partialFunctions);
                         result_.dump += results.dump;
                       }});
      return workers.run();
    };
    if (!attempt([](size_t) { return true; })) return false;
    for (const size_t unit : failure.empty() ? llvm::ArrayRef<size_t>() : llvm::ArrayRef(requested_)) {
      const bool isRetried = requested_.size() > 1 && failures_.size() < mostFailedAnalyses;
      if (isRetried && !attempt([&](size_t other) { return other == unit; })) return false;
      if (!failure.empty()) failures_[unit] = failure;
    }
    const bool hasUnits = llvm::any_of(requested_, [&](size_t unit) { return files.contains(fileOf(unit)); });
    for (const std::string& notice : buildFor(settings).notices)
      if (hasUnits && !llvm::is_contained(result_.notices, notice)) result_.notices.push_back(notice);
    return true;
  }

  void tidyFindings() {
    std::vector<PartialFunction>& partial = result_.partialFunctions;
    std::erase_if(partial, [&](const PartialFunction& each) {
      return settings_.of(each.location.file).excludes(each.location.file);
    });
    llvm::sort(partial);
    partial.erase(llvm::unique(partial), partial.end());
    std::vector<Finding>& findings = result_.findings;
    llvm::append_range(findings, auditSuppressions(result_, settings_, sources_));
    std::erase_if(findings, [&](const Finding& finding) {
      const Settings& settings = settings_.of(finding.location.file);
      return !settings.reports(finding.check, finding.location.file) ||
             settings.excludes(finding.location.file);
    });
    mergeFindings(findings);
    result_.suppressed = removeSuppressed(findings, sources_);
  }

  const LintOptions& options_;
  Sources& sources_;
  SettingsTree settings_;
  Project project_;
  Scheduler scheduler_;
  IncludeFolders folders_;
  std::vector<size_t> requested_;
  /// Those, and the named files that do not use CUDA.
  std::vector<size_t> reported_;
  /// What happened to the analysis of a unit, where it failed.
  std::map<size_t, std::string> failures_;
  std::vector<std::optional<Parsed>> hostViews_;
  std::vector<std::optional<Parsed>> deviceViews_;
  std::map<const Settings*, Build> builds_;
  LintResult result_;
};

} // namespace

Workers::Limits LintOptions::workerLimits() const {
  return {.processes = llvm::hardware_concurrency(jobs).compute_thread_count(),
          .seconds = timeLimitSeconds,
          .memoryMiB = memoryLimitMiB};
}

LintResult lint(const LintOptions& options, Sources& sources) {
  enlargeStack();
  return Linter(options, sources).run();
}

} // namespace cuda_tidy

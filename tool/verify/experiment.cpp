#include "tool/verify/experiment.h"

#include "checks/check.h"
#include "engine/support/error.h"
#include "engine/support/path.h"
#include "engine/support/text.h"
#include "engine/toolchain/nvcc_options.h"
#include "tool/fix/fix.h"
#include "tool/fix/patch.h"
#include "tool/verify/temporary_folder.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/ThreadPool.h>

#include <future>

namespace cuda_tidy {
namespace {

std::string programOf(const Specimen& specimen) { return specimen.root + ".program"; }

std::vector<std::string> checksOf(const LintResult& result) {
  std::vector<std::string> checks;
  for (const Finding& finding : result.findings) {
    if (finding.check == incompleteAnalysis && finding.severity == Severity::Error)
      throw UserError(text("{0}: {1}", finding.location.file, finding.message));
    if (finding.severity != Severity::Remark) checks.push_back(finding.check);
  }
  return checks;
}

/// The command with the copy's headers in place of the originals, and the copy's own output.
std::vector<std::string> commandForCopy(const Specimen& specimen, const std::vector<std::string>& command,
                                        const std::vector<std::string>& files) {
  const auto copyOf = [&](llvm::StringRef path) { return specimen.root + canonicalPath(path); };
  std::vector<std::string> words{command.front()};
  for (const NvccOption& option : parseNvccOptions(command)) {
    const bool namesHeaders = option.kind == Nvcc::IncludePath || option.kind == Nvcc::PreInclude;
    const char* flag = option.kind == Nvcc::IncludePath ? "-I" : "-include";
    for (const std::string& path : namesHeaders ? splitNvccList(option.value) : std::vector<std::string>()) {
      const bool isCopied = llvm::sys::fs::exists(copyOf(path));
      if (isCopied) llvm::append_values(words, flag, copyOf(path));
      if (!isCopied || option.kind == Nvcc::IncludePath) llvm::append_values(words, flag, path);
    }
    if (llvm::is_contained({Nvcc::DeviceCompile, Nvcc::DeviceLink, Nvcc::SingleImage, Nvcc::NoObject},
                           option.kind))
      throw UserError(text("verify builds a whole program, which '{0}' prevents", option.words.front()));
    const bool isRepeat =
        option.kind == Nvcc::Input && llvm::is_contained(files, canonicalPath(option.value));
    if (!namesHeaders && !isRepeat && option.kind != Nvcc::Output && option.kind != Nvcc::Compile)
      llvm::append_range(words, option.words);
  }
  std::vector<std::string> copies;
  for (const std::string& file : files) copies.push_back(copyOf(file));
  // Ahead of the libraries that they need.
  words.insert(words.begin() + 1, copies.begin(), copies.end());
  llvm::append_values(words, "-o", programOf(specimen));
  return words;
}

Specimen copySpecimen(std::string root, const LintOptions& options, const LintResult& result,
                      Sources& sources) {
  Specimen specimen{.findings = checksOf(result), .root = std::move(root)};
  for (const std::string& file : llvm::concat<const std::string>(options.project.paths, result.inputs))
    if (const std::optional<llvm::StringRef> contents = sources.read(file))
      writeFile(specimen.root + file, *contents);
  specimen.buildCommand = commandForCopy(specimen, *options.project.flags, options.project.paths);
  return specimen;
}

/// Makes the two versions' output comparable, and names the user's own files in it.
Execution withoutRoot(Execution execution, const Specimen& specimen) {
  llvm::SmallVector<llvm::StringRef> parts;
  llvm::StringRef(execution.output).split(parts, specimen.root);
  execution.output = llvm::join(parts, "");
  return execution;
}

} // namespace

Experiment prepareExperiment(LintOptions options, const Machine& machine, const std::string& folder,
                             const std::string& directory) {
  Experiment experiment;
  options.targets = machine.targets;
  Sources sources;
  experiment.before = copySpecimen(folder + "/before", options, lint(options, sources), sources);

  const Project project = loadProject(options.project, sources);
  const auto isCuda = [](const ProjectUnit& unit) { return unit.command.language == Language::Cuda; };
  if (const auto unit = llvm::find_if(project.units, isCuda);
      unit != project.units.end() && (llvm::is_contained(experiment.before.findings, "arch-mismatch") ||
                                      llvm::is_contained(experiment.before.findings, "driver-mismatch")))
    experiment.addedFlags = flagsToAdd(describeBuild(options.targets, {}, project), unit->command);
  llvm::append_range(*options.project.flags, experiment.addedFlags);

  FixResult fix = fixInMemory(options);
  experiment.after = copySpecimen(folder + "/after", options, fix.remaining, fix.sources);
  experiment.fixed = std::move(fix.fixed);
  llvm::raw_string_ostream patch(experiment.patch);
  for (const Rewrite& rewrite : fix.rewrites) writePatch(rewrite, directory, patch);
  return experiment;
}

void buildSpecimens(llvm::ArrayRef<Specimen*> specimens, unsigned jobs) {
  const std::string directory = canonicalPath(".");
  llvm::DefaultThreadPool threads(llvm::hardware_concurrency(jobs));
  std::vector<std::shared_future<void>> builds;
  for (Specimen* specimen : specimens)
    builds.push_back(threads.async([specimen, &directory] {
      specimen->build =
          withoutRoot(execute(specimen->buildCommand, directory, specimen->root + ".build"), *specimen);
    }));
  for (const std::shared_future<void>& build : builds) build.get();
}

void runSpecimen(Specimen& specimen, const RunOptions& options) {
  if (!specimen.build.succeeded()) return;
  const auto runUnder = [&](std::vector<std::string> command, const char* suffix) {
    command.push_back(programOf(specimen));
    llvm::append_range(command, options.arguments);
    return withoutRoot(execute(command, specimen.root, specimen.root + suffix, options.seconds), specimen);
  };
  specimen.run = runUnder({}, ".run");
  if (!options.sanitizer.empty())
    specimen.sanitized = runUnder({options.sanitizer, "--error-exitcode", "1"}, ".sanitize");
}

} // namespace cuda_tidy

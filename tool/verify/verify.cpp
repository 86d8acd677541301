#include "tool/verify/verify.h"

#include "engine/support/error.h"
#include "engine/support/path.h"
#include "engine/support/text.h"
#include "tool/project/command_line.h"
#include "tool/project/files.h"
#include "tool/verify/temporary_folder.h"

#include <llvm/Support/FileSystem.h>

namespace cuda_tidy {
namespace {

std::vector<Fixture> chosenFixtures(const std::vector<std::string>& names) {
  std::vector<Fixture> fixtures = allFixtures();
  std::vector<std::string> known;
  for (const Fixture& fixture : fixtures) known.push_back(fixture.name);
  for (const std::string& name : names)
    if (!llvm::is_contained(known, name))
      throw UserError(text("there is no fixture '{0}'{1}", name, didYouMean(name, known)));
  std::erase_if(fixtures,
                [&](const Fixture& each) { return !names.empty() && !llvm::is_contained(names, each.name); });
  return fixtures;
}

/// nvcc and the user's flags.
std::vector<std::string> commandOf(const VerifyOptions& options) {
  const ProjectOptions& project = options.lint.project;
  if (!options.lint.targets.gpus.empty() && !options.buildOnly)
    throw UserError("--gpu needs --build-only: programs run on this machine's GPU");
  if (project.paths.empty() && project.flags) throw UserError("flags after -- need the files of a program");
  for (const std::string& path : project.paths)
    if (!llvm::sys::fs::is_regular_file(path) || !sourceLanguage(path))
      throw UserError(text("'{0}' is not a source file; verify takes the sources of one program", path));
  std::vector<std::string> command = CommandExpander().expand(
      withCompiler(project.flags.value_or(std::vector<std::string>())), canonicalPath("."));
  if (compilerKind(command.front()) != Compiler::Nvcc)
    throw UserError(text("verify builds with nvcc, not with '{0}'", command.front()));
  return command;
}

std::vector<VerifiedProgram> prepareFixtures(std::vector<Fixture> fixtures, LintOptions options,
                                             const Machine& machine, const std::string& folder) {
  const std::string sources = folder + "/fixtures";
  unpackFixtures(sources);
  std::vector<VerifiedProgram> programs;
  for (Fixture& fixture : fixtures) {
    options.project.paths = {text("{0}/{1}.cu", sources, fixture.name)};
    options.project.flags =
        llvm::is_contained(fixture.finds, "arch-mismatch") ? machine.wrongFlags : machine.rightFlags;
    options.project.flags->insert(options.project.flags->begin(), machine.nvcc);
    Experiment experiment = prepareExperiment(options, machine, folder + "/" + fixture.name, sources);
    programs.push_back(
        {.name = fixture.name, .fixture = std::move(fixture), .experiment = std::move(experiment)});
  }
  return programs;
}

VerifiedProgram prepareProgram(LintOptions options, std::vector<std::string> command, const Machine& machine,
                               const std::string& folder) {
  const std::string name = andMore(options.project.paths.front(), options.project.paths.size());
  for (std::string& path : options.project.paths) path = canonicalPath(path);
  command.front() = machine.nvcc;
  options.project.flags = std::move(command);
  return {.name = name, .experiment = prepareExperiment(options, machine, folder, canonicalPath("."))};
}

} // namespace

int Verification::exitStatus() const {
  const auto hasStatus = [&](int status) {
    return llvm::any_of(programs,
                        [&](const VerifiedProgram& each) { return each.judgement.exitStatus() == status; });
  };
  if (hasStatus(1)) return 1;
  return !machine.problems.empty() || hasStatus(2) ? 2 : 0;
}

Verification verify(VerifyOptions options, llvm::function_ref<void(const Machine&)> onMachine) {
  const std::vector<std::string> command = commandOf(options);
  std::vector<Fixture> fixtures = chosenFixtures(options.fixtures);
  const TemporaryFolder folder;
  Verification result{.machine = inspectMachine(command.front(), options.lint.project.cudaPath,
                                                options.lint.targets.gpus, options.buildOnly, folder.path()),
                      .buildOnly = options.buildOnly};
  onMachine(result.machine);
  if (!result.machine.problems.empty()) return result;
  if (options.sanitize) options.run.sanitizer = toolkitProgram(result.machine, "compute-sanitizer");

  // Linting forks, so all of it comes before the threads that build.
  if (options.lint.project.paths.empty())
    result.programs = prepareFixtures(std::move(fixtures), options.lint, result.machine, folder.path());
  else
    result.programs.push_back(prepareProgram(options.lint, command, result.machine, folder.path()));
  std::vector<Specimen*> specimens;
  for (VerifiedProgram& program : result.programs) {
    specimens.push_back(&program.experiment.before);
    if (program.experiment.changesAnything()) specimens.push_back(&program.experiment.after);
  }
  buildSpecimens(specimens, options.lint.jobs);
  if (!options.buildOnly)
    for (Specimen* specimen : specimens) runSpecimen(*specimen, options.run);
  for (auto& [name, fixture, experiment, judgement] : result.programs)
    judgement = fixture ? judgeFixture(*fixture, experiment) : judgeProgram(experiment);
  return result;
}

} // namespace cuda_tidy

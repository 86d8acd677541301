#include "tool/arch/arch.h"

#include "engine/support/error.h"
#include "engine/support/path.h"
#include "engine/support/text.h"
#include "engine/toolchain/gpus.h"
#include "engine/toolchain/remedy.h"
#include "tool/project/commands.h"
#include "tool/project/database.h"
#include "tool/project/settings.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>

namespace cuda_tidy {
namespace {

std::vector<Subject> findSubjects(const ProjectOptions& options, CommandReader& reader, Build& build) {
  std::vector<Subject> subjects;
  std::vector<std::string> sources;
  for (const std::string& path : options.paths) {
    if (sourceLanguage(path) || llvm::sys::fs::is_directory(path))
      sources.push_back(canonicalPath(path));
    else
      llvm::append_range(subjects, subjectsOfBinary(path, reader, build));
  }
  if (options.flags) {
    subjects.push_back(subjectOfFlags(*options.flags, reader, build));
  } else if (subjects.empty() || !sources.empty() || !options.database.empty()) {
    const std::string database = options.database.empty()
                                     ? findDatabase(sources.empty() ? canonicalPath(".") : sources.front())
                                     : namedDatabase(options.database);
    if (database.empty())
      throw UserError("nothing to judge: name a binary, a compile_commands.json with -p, or flags, as in "
                      "'cuda-tidy arch -- -arch=sm_80'");
    llvm::append_range(subjects, subjectsOfDatabase(database, sources, reader, build));
  }
  return subjects;
}

TargetVerdict verdictOf(const Subject& subject, const TargetGpu& gpu, const Build& build) {
  std::vector<Observation> observations = judge(subject.recipe, gpu, build);
  const Observation& worst = observations.front();
  TargetVerdict result{
      .gpu = gpu.name, .capability = worst.capability, .verdict = worst.verdict, .certain = worst.certain};
  Images wanted;
  std::set<Cause> told;
  for (Observation& observation : observations) {
    if (observation.verdict != worst.verdict) continue;
    wanted.insert(observation.wanted.begin(), observation.wanted.end());
    if (!told.insert(observation.cause).second) continue;
    result.reason += (result.reason.empty() ? "" : "; also, ") +
                     observation.reasonFor(gpuLabel(gpu, observation.capability));
    const std::string advice = observation.advice(subject.recipe, build);
    if (!advice.empty()) result.fix += (result.fix.empty() ? "" : "; also, ") + advice;
  }
  result.flags = flagsAdding(subject.recipe, wanted, build.gpus);
  if (subject.isBinary && !wanted.empty()) result.fix = "build it again and " + result.fix;
  return result;
}

TargetVerdict worstVerdict(const std::vector<Subject>& subjects, const TargetGpu& gpu, const Build& build) {
  TargetVerdict worst;
  for (const Subject& subject : subjects) {
    TargetVerdict verdict = verdictOf(subject, gpu, build);
    if (!worst.gpu.empty() && verdict.verdict <= worst.verdict) continue;
    worst = std::move(verdict);
    if (subjects.size() > 1 && !subject.name.empty() && worst.verdict != Verdict::Native)
      worst.reason = text("in {0}, {1}", subject.name, worst.reason);
  }
  return worst;
}

} // namespace

bool ArchReport::hasFault() const {
  const Verdict least = isSurvey ? Verdict::NoBuild : Verdict::Fails;
  return llvm::any_of(targets, [&](const TargetVerdict& target) { return target.verdict >= least; }) ||
         llvm::any_of(subjects,
                      [](const Subject& subject) { return subject.recipe.hostMismatch.has_value(); });
}

ArchReport judgeArchitectures(const ProjectOptions& project, const TargetOptions& targets) {
  Build build = describeBuild(targets, SettingsTree("").of(canonicalPath(".")).gpus, {});
  CommandReader reader(project.cudaPath, project.extraArguments);
  ArchReport report{.subjects = findSubjects(project, reader, build),
                    .isSurvey = build.gpus.empty(),
                    .driver = build.driver};
  report.notices = reader.notices();
  std::vector<TargetGpu> gpus = build.gpus;
  if (report.isSurvey)
    for (const GpuKind& kind : gpuKinds())
      if (kind.example != "-")
        gpus.push_back({.name = kind.example.str(), .capabilities = {kind.capability}});
  for (const TargetGpu& gpu : gpus) report.targets.push_back(worstVerdict(report.subjects, gpu, build));
  return report;
}

} // namespace cuda_tidy

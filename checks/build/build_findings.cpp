#include "checks/build/build_findings.h"

#include "checks/build/flag_origin.h"
#include "engine/support/text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace cuda_tidy {
namespace {

/// An observation that holds for several GPUs.
struct SharedObservation {
  Observation observation;
  std::vector<std::string> gpus;
};

void merge(Observation observation, const TargetGpu& gpu, std::vector<SharedObservation>& shared) {
  const std::string label = gpuLabel(gpu, observation.capability);
  for (auto& [known, gpus] : shared) {
    if (known.reason != observation.reason) continue;
    known.wanted.merge(observation.wanted);
    known.certain = known.certain || observation.certain;
    if (known.fix.find(observation.fix) == std::string::npos)
      known.fix += text("{0}for {1}, {2}", known.fix.empty() ? "" : "; ", gpu.name, observation.fix);
    if (llvm::none_of(gpus, [&](llvm::StringRef other) { return other.starts_with(gpu.name + " ("); }))
      gpus.push_back(label);
    return;
  }
  shared.push_back({.observation = std::move(observation), .gpus = {label}});
}

std::vector<SharedObservation> observationsOnGpus(const Recipe& recipe, const Build& build) {
  std::vector<SharedObservation> shared;
  if (recipe.code.refusal) return shared;
  for (const TargetGpu& gpu : build.gpus)
    for (Observation& observation : judge(recipe, gpu, build))
      if (observation.cause != Cause::HostFlag &&
          !(observation.awaitsLink && observation.verdict == Verdict::Jit))
        merge(std::move(observation), gpu, shared);
  return shared;
}

Severity severityOf(const Observation& observation) {
  if (observation.verdict == Verdict::Jit || observation.awaitsLink) return Severity::Remark;
  return observation.certain ? Severity::Error : Severity::Warning;
}

Finding findingOf(const SharedObservation& shared, const RecipeGroup& group, const Build& build,
                  Sources& sources) {
  const Observation& observation = shared.observation;
  const size_t others = group.commands.size() - 1;
  const std::vector<std::string>& flags = group.recipe.code.flags;
  const Note compiled{.location = {.file = group.commands.front()->file},
                      .message = text("this file{0} compiled with {1}",
                                      others == 0 ? " is" : text(" and {0} more are", others),
                                      observation.cause == Cause::HostFlag ? "that flag"
                                      : flags.empty()                      ? "no architecture flag"
                                                                           : llvm::join(flags, " "))};
  return {.severity = severityOf(observation),
          .message = observation.reasonFor(llvm::join(shared.gpus, " or ")),
          .location = flagOrigin(group, observation.cause == Cause::HostFlag, build, sources),
          .notes = {compiled},
          .help = observation.advice(group.recipe, build)};
}

} // namespace

std::vector<Finding> buildFindings(const Build& build, Sources& sources, Cause cause) {
  std::vector<Finding> findings;
  if (cause == Cause::Toolkit || cause == Cause::HostFlag)
    for (const RecipeGroup& group : groupByRecipe(build, /*onlyWithDeviceCode=*/false))
      for (const Observation& observation : judgeFlags(group.recipe, build))
        // A build for `native` belongs on a machine with a GPU, and says nothing about this one.
        if (observation.cause == cause && !group.recipe.code.nativeIsUnknown)
          findings.push_back(findingOf({.observation = observation}, group, build, sources));
  if (cause == Cause::HostFlag || build.gpus.empty()) return findings;
  for (const RecipeGroup& group : groupByRecipe(build, /*onlyWithDeviceCode=*/true))
    for (const SharedObservation& shared : observationsOnGpus(group.recipe, build))
      if (shared.observation.cause == cause) findings.push_back(findingOf(shared, group, build, sources));
  return findings;
}

} // namespace cuda_tidy

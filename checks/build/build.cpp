#include "checks/build/build.h"

#include "checks/build/remedy.h"
#include "checks/build/verdict.h"

namespace cuda_tidy {

std::vector<Capability> virtualArchitectures(const CompileCommand& command) {
  if (command.language != Language::Cuda) return {};
  const std::optional<Recipe> recipe = recipeOf(command, {});
  if (recipe && !recipe->code.virtuals.empty())
    return {recipe->code.virtuals.begin(), recipe->code.virtuals.end()};
  return {(recipe ? recipe->toolchain.toolkit : toolkitReleases().back()).defaultArchitecture.capability};
}

std::vector<std::string> flagsToAdd(const Build& build, const CompileCommand& command) {
  const std::optional<Recipe> recipe = recipeOf(command, build);
  if (!recipe) return {};
  Images wanted;
  for (const TargetGpu& gpu : build.gpus)
    for (Observation& observation : judge(*recipe, gpu, build))
      if (observation.verdict == Verdict::Fails) wanted.merge(observation.wanted);
  return flagsAdding(*recipe, wanted, build.gpus);
}

} // namespace cuda_tidy

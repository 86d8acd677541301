#include "engine/toolchain/build.h"

#include "engine/toolchain/remedy.h"
#include "engine/toolchain/verdict.h"

namespace cuda_tidy {

std::vector<Architecture> virtualArchitectures(const CompileCommand& command) {
  if (command.language != Language::Cuda) return {};
  const std::optional<Recipe> recipe = recipeOf(command, {});
  if (!recipe || recipe->code.passes.empty())
    return {(recipe ? recipe->toolchain.toolkit : toolkitReleases().back()).defaultArchitecture};
  std::vector<Architecture> passes(recipe->code.passes.begin(), recipe->code.passes.end());
  std::ranges::stable_sort(passes, {},
                           [](Architecture each) { return std::pair(each.capability, each.suffix == 'a'); });
  return passes;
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

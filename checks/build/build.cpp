#include "checks/build/build.h"

#include "checks/build/nvcc_options.h"
#include "checks/cuda/toolkits.h"

#include <set>

namespace cuda_tidy {

std::vector<Capability> virtualArchitectures(const CompileCommand& command) {
  if (command.language != Language::Cuda) return {};
  std::set<Capability> found;
  for (const NvccOption& option : parseNvccOptions(command.arguments))
    if (option.kind == Nvcc::Arch || option.kind == Nvcc::Gencode || option.value.contains("-arch="))
      if (const auto architecture = parseArchitecture(option.value.split('_').second.split(',').first, ""))
        found.insert(architecture->capability);
  if (!found.empty()) return {found.begin(), found.end()};
  const auto release = command.toolkit ? toolkitRelease(command.toolkit->version) : std::nullopt;
  return {release.value_or(toolkitReleases().back()).defaultArchitecture.capability};
}

} // namespace cuda_tidy

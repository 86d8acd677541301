#include "tool/project/targets.h"

#include "engine/support/error.h"
#include "engine/support/text.h"
#include "engine/toolchain/gpus.h"
#include "engine/toolchain/toolkits.h"
#include "tool/project/local_gpus.h"
#include "tool/project/project.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace cuda_tidy {
namespace {

std::vector<llvm::StringRef> splitNames(const std::vector<std::string>& lists) {
  std::vector<llvm::StringRef> names;
  for (const std::string& list : lists)
    for (const llvm::StringRef name : llvm::split(list, ',')) names.push_back(name.trim());
  return names;
}

bool isLocal(llvm::StringRef name) { return name.equals_insensitive("local"); }

std::optional<Capability> capabilityInName(llvm::StringRef name) {
  for (const char* prefix : {"sm_", "sm", "compute_"})
    if (const std::optional<Architecture> architecture = parseArchitecture(name.lower(), prefix))
      return architecture->capability;
  // A bare 86 is CMake's spelling. Other numbers are products.
  if (const std::optional<Architecture> bare = parseArchitecture(name, ""); bare && gpuKind(bare->capability))
    return bare->capability;
  return parseCapability(name);
}

TargetGpu resolveGpu(llvm::StringRef name) {
  if (const std::optional<Capability> capability = capabilityInName(name))
    return {.name = name.str(), .capabilities = {*capability}};
  std::vector<Capability> capabilities = capabilitiesOfGpu(name);
  if (capabilities.empty())
    throw UserError(
        text("unknown GPU '{0}'{1} (for one that is newer than this tool's tables, give its compute "
             "capability, such as 9.0)",
             name, didYouMean(name, gpuNames())));
  return {.name = name.str(), .capabilities = std::move(capabilities)};
}

ToolkitVersion toolkitOption(const std::string& given) {
  const std::optional<ToolkitVersion> version = parseToolkitVersion(given);
  if (!version) throw UserError(text("--toolkit takes a CUDA version such as 12.4, not '{0}'", given));
  if (!toolkitRelease(*version))
    throw UserError(text("--toolkit {0} is older than {1}, the first that this tool knows", given,
                         toString(toolkitReleases().front().version)));
  return *version;
}

DriverVersion driverOption(const std::string& given) {
  const std::optional<DriverVersion> version = parseDriverVersion(given);
  if (!version || version->branch() < 100)
    throw UserError(
        text("--driver takes a driver's number such as 550 or 550.54.14, which nvidia-smi shows as "
             "\"Driver Version\", not '{0}'",
             given));
  return *version;
}

} // namespace

std::vector<TargetGpu> resolveGpus(const std::vector<std::string>& names) {
  std::vector<TargetGpu> gpus;
  for (const llvm::StringRef name : splitNames(names)) {
    if (isLocal(name) && localMachine().gpus.empty())
      throw UserError(
          "the GPU 'local' was asked for, but this machine has no NVIDIA GPU with a working driver; "
          "name the target instead, as in --gpu H100");
    for (const TargetGpu& gpu : isLocal(name) ? localMachine().gpus : std::vector{resolveGpu(name)})
      if (!llvm::is_contained(gpus, gpu)) gpus.push_back(gpu);
  }
  return gpus;
}

void resolveNative(const CompileCommand& command, Build& build) {
  const auto isNative = [](llvm::StringRef word) { return word.ends_with("native") && !word.contains("-m"); };
  if (!build.nativeCapabilities.empty() || llvm::none_of(command.arguments, isNative)) return;
  for (const TargetGpu& gpu : localMachine().gpus)
    llvm::append_range(build.nativeCapabilities, gpu.capabilities);
}

Build describeBuild(const TargetOptions& options, const std::vector<std::string>& settingsGpus,
                    const Project& project) {
  const std::vector<std::string>& names = options.gpus.empty() ? settingsGpus : options.gpus;
  Build build{.gpus = names.empty() ? localMachine().gpus : resolveGpus(names), .database = project.database};
  if (!options.toolkit.empty()) build.toolkit = toolkitOption(options.toolkit);
  // This machine's driver says nothing about GPUs elsewhere.
  if (!options.driver.empty())
    build.driver = driverOption(options.driver);
  else if (llvm::all_of(splitNames(names), isLocal))
    build.driver = localMachine().driver;
  for (const ProjectUnit& unit : project.units)
    if (unit.requested) resolveNative(unit.command, build);

  const auto isJudged = [](const ProjectUnit& unit) { return unit.requested && !unit.command.guessed; };
  if (build.gpus.empty())
    build.notices.emplace_back(
        "GPU compatibility was not checked: no target GPU is known; name one with --gpu "
        "H100, or with 'gpus: [H100]' in .cuda-tidy");
  else if (llvm::none_of(project.units, isJudged))
    build.notices.emplace_back("GPU compatibility was not checked: the compile flags are not known; give a "
                               "compile_commands.json with -p, or the flags after --");
  std::vector<const CompileCommand*> unknown;
  for (const ProjectUnit& unit : project.units)
    if (isJudged(unit) && unit.command.language == Language::Cuda && unit.command.compiler == Compiler::Host)
      unknown.push_back(&unit.command);
  if (!build.gpus.empty() && !unknown.empty())
    build.notices.push_back(text(
        "GPU compatibility was not checked for {0}: the flags of '{1}' are not understood, only those of nvcc and clang",
        andMore(unknown.front()->file, unknown.size()), unknown.front()->arguments.front()));
  return build;
}

} // namespace cuda_tidy

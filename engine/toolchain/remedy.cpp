#include "engine/toolchain/remedy.h"

#include "engine/support/text.h"
#include "engine/toolchain/gpus.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <map>

namespace cuda_tidy {
namespace {

Images bestImages(const Toolchain& toolchain, const std::vector<TargetGpu>& targets) {
  Images images;
  for (const TargetGpu& gpu : targets)
    for (const Capability capability : gpu.capabilities)
      if (const std::optional<Image> image = bestImage(toolchain, capability)) images.insert(*image);
  return images;
}

struct Forms {
  bool cubin = false;
  bool ptx = false;
};

std::map<Architecture, Forms> formsOf(const Images& present, const Images& wanted) {
  std::map<Architecture, Forms> forms;
  for (const Image image : llvm::concat<const Image>(present, wanted))
    (image.kind == ImageKind::Ptx ? forms[image.architecture].ptx : forms[image.architecture].cubin) = true;
  return forms;
}

std::string cmakeSetting(const Images& present, const Images& wanted) {
  std::vector<std::string> entries;
  for (const auto& [architecture, forms] : formsOf(present, wanted)) {
    const bool isNewCubin = wanted.contains({.kind = ImageKind::Cubin, .architecture = architecture});
    entries.push_back(toString(architecture));
    if (forms.cubin != forms.ptx && !isNewCubin) entries.back() += forms.cubin ? "-real" : "-virtual";
  }
  return text("set CMAKE_CUDA_ARCHITECTURES to \"{0}\"", llvm::join(entries, ";"));
}

std::string torchSetting(const Images& present, const Images& wanted) {
  std::vector<std::string> entries;
  for (const auto& [architecture, forms] : formsOf(present, wanted))
    entries.push_back(capabilityName(architecture.capability) + (architecture.suffix == 'a' ? "a" : "") +
                      (forms.ptx ? "+PTX" : ""));
  return text("set TORCH_CUDA_ARCH_LIST=\"{0}\"", llvm::join(entries, ";"));
}

} // namespace

std::optional<Image> bestImage(const Toolchain& toolchain, Capability gpu) {
  const ToolkitRelease& toolkit = toolchain.toolkit;
  if (toolkit.newerThanTables && !gpuKind(gpu) && toolchain.targets({.capability = gpu}))
    return Image{.kind = ImageKind::Cubin, .architecture = {.capability = gpu}};
  std::optional<Image> best;
  for (const Architecture architecture : toolkit.architectures) {
    const Capability built = architecture.capability;
    const bool isOwn = built == gpu || (isThor(built) && isThor(gpu));
    // sm_21 has no virtual architecture of its own, and sm_20 serves it as well.
    if (architecture.suffix || built == 21 || !toolchain.targets(architecture) ||
        (!isOwn && (isTegra(built) || !gpuKind(built))))
      continue;
    const Image cubin{.kind = ImageKind::Cubin, .architecture = architecture};
    if (isOwn) return cubin;
    if (fit(cubin, gpu, toolkit.version) == Fit::Yes)
      best = cubin;
    else if (built < gpu)
      best = {.kind = ImageKind::Ptx, .architecture = architecture};
  }
  return best;
}

std::vector<std::string> flagsAdding(const Recipe& recipe, Images wanted,
                                     const std::vector<TargetGpu>& targets) {
  if (wanted.empty()) return {};
  if (recipe.code.usesDefault) wanted.merge(bestImages(recipe.toolchain, targets));
  if (recipe.code.optimizesAtLink) return {"-arch=sm_" + toString(wanted.begin()->architecture)};
  std::vector<std::string> flags;
  for (const Image image : wanted) {
    const std::string number = toString(image.architecture);
    if (recipe.toolchain.compiler == Compiler::Nvcc) {
      flags.insert(flags.end(), {"-gencode", text("arch=compute_{0},code={1}", number, toString(image))});
      continue;
    }
    flags.push_back("--offload-arch=sm_" + number);
    if (image.kind == ImageKind::Ptx) flags.push_back("--cuda-include-ptx=sm_" + number);
  }
  return flags;
}

std::string adviceToAdd(const Recipe& recipe, const Images& wanted, const std::vector<TargetGpu>& targets) {
  std::string advice = "add " + llvm::join(flagsAdding(recipe, wanted, targets), " ");
  const Images& present = recipe.code.images;
  if (recipe.system == BuildSystem::CMake) return cmakeSetting(present, wanted) + ", or " + advice;
  if (recipe.system == BuildSystem::Torch) return torchSetting(present, wanted) + ", or " + advice;
  // Neither setting exists in the versions of CMake and PyTorch that go with older toolkits.
  if (recipe.toolchain.toolkit.version.major < 9) return advice;
  return text("{0} (with CMake, {1}; with PyTorch, {2})", advice, cmakeSetting(present, wanted),
              torchSetting(present, wanted));
}

std::string adviceForRefusal(const Recipe& recipe, const Refusal& refusal,
                             const std::vector<TargetGpu>& targets) {
  if (!refusal.unknown) return refusal.fix;
  const Architecture unknown = *refusal.unknown;
  const ToolkitRelease& toolkit = recipe.toolchain.toolkit;
  const Architecture renamed{.capability = unknown.capability == 101 ? 110 : 101, .suffix = unknown.suffix};
  if (isThor(unknown.capability) && toolkit.knows(renamed))
    return text("write {0} for {1}: Jetson Thor's number changed in CUDA 13.0", toString(renamed),
                toString(unknown));

  Recipe remaining = recipe;
  remaining.code.usesDefault = false;
  const Images wanted = bestImages(recipe.toolchain, targets);
  std::string withoutIt =
      recipe.code.usesDefault ? "name a target" : text("remove the target {0}", toString(unknown));
  if (!wanted.empty())
    withoutIt += text(" and build with {0}", llvm::join(flagsAdding(remaining, wanted, targets), " "));
  const std::vector<ToolkitVersion> knowing = toolkitsKnowing(unknown);
  if (knowing.empty() && unknown > toolkitReleases().back().architectures.back())
    return text("{0} is newer than this tool's tables: use a toolkit that has it, or {1}", toString(unknown),
                withoutIt);
  if (knowing.empty()) return text("no toolkit has the target {0}; {1}", toString(unknown), withoutIt);
  if (knowing.front() > toolkit.version)
    return text("use CUDA {0} or newer, or {1}", toString(knowing.front()), withoutIt);
  return text("{0}, or use CUDA {1}, the last toolkit that has it", withoutIt, toString(knowing.back()));
}

std::optional<ToolkitVersion> newestToolkitFor(const DriverVersion& driver, bool withPtx) {
  for (const ToolkitRelease& release : llvm::reverse(toolkitReleases()))
    if (!release.openEnded && !driver.isOlderThan(release.runtimeDriver) &&
        (!withPtx || driver.branch() >= release.driver.branch()))
      return release.version;
  return std::nullopt;
}

} // namespace cuda_tidy

#include "checks/wording.h"
#include "engine/analysis/device/feature_uses.h"
#include "engine/analysis/device/kernels.h"
#include "engine/analysis/device/views.h"
#include "engine/support/text.h"
#include "engine/toolchain/build.h"
#include "engine/toolchain/recipe.h"

#include <llvm/Support/Regex.h>
#include <map>

namespace cuda_tidy::device {
namespace {

/// Guards are evaluated for a target's specific pass. Those that only compare __CUDA_ARCH__ hold in its
/// generic pass too.
bool hasOnlyPlainGuards(CheckContext& context, Site site) {
  static const llvm::Regex plain(R"(^(#|if|elif|else|def|defined|__CUDA_ARCH__|[^A-Za-z_])*$)");
  const Unit& unit = site.routine->facts();
  return site.routine->isReported &&
         llvm::all_of(unit.architecture.regions, [&](const ArchitectureRegion& region) {
           return !region.span.overlaps(site.get().span) ||
                  (region.directive && plain.match(textOf(context.sources, unit, region.directive)));
         });
}

/// -arch=sm_90a makes such a pass too, for its PTX.
bool isInGenericPass(CheckContext& context, const FeatureUse& use, const Recipe& recipe, Capability target) {
  const auto isSpecific = [&](Architecture pass) { return pass.capability == target && pass.suffix != 0; };
  const auto isPlain = [&](Site site) { return hasOnlyPlainGuards(context, site); };
  return llvm::none_of(recipe.code.passes, isSpecific) ||
         (recipe.code.passes.contains({.capability = target}) && isPlain(use.site) &&
          llvm::all_of(use.calls, isPlain));
}

void checkUse(CheckContext& context, const FeatureUse& use, const Recipe& recipe) {
  const Feature& feature = *use.feature;
  const auto isOutside = [&](Capability target) {
    return target < feature.first || (feature.last != 0 && target > feature.last);
  };
  const auto* lacking = llvm::find_if(use.targets, [&](Capability target) {
    return isOutside(target) || (feature.needsSuffix && isInGenericPass(context, use, recipe, target));
  });
  if (lacking == use.targets.end()) return;
  std::string needs = text("needs compute_{0} or later", feature.first);
  std::string help = text(
      "guard it with #if __CUDA_ARCH__ >= {0}0 and add a fallback, or drop the older targets", feature.first);
  if (!isOutside(*lacking)) {
    needs = "needs a target that is specific to the architecture";
  } else if (*lacking > feature.first) {
    needs = text("does not exist after compute_{0}", feature.last);
    help = text("replace it, or guard it with #if __CUDA_ARCH__ <= {0}0", feature.last);
  }
  if (feature.needsSuffix)
    help = text(
        "guard it with #ifdef __CUDA_ARCH_FEAT_SM{0}_ALL, and build with -gencode arch=compute_{0}a,code=sm_{0}a",
        isOutside(*lacking) ? feature.first : *lacking);
  Finding finding = findingAt(
      use.site, Severity::Error,
      text("{0} {1}, but it is compiled for compute_{2}, so the build or the kernel's loading fails",
           feature.description, needs, *lacking),
      std::move(help));
  addCallNotes(finding, context, use.calls);
  context.report(std::move(finding));
}

void checkClusters(CheckContext& context, const Routine& kernel, const Recipe& recipe) {
  constexpr Capability firstWithClusters = 90;
  const Function& function = *kernel.function;
  const Span head{function.span.file, function.extent.begin, function.span.begin};
  const auto isGuard = [&](const ArchitectureRegion& region) { return region.span.overlaps(head); };
  if (recipe.code.virtuals.empty() || *recipe.code.virtuals.begin() >= firstWithClusters ||
      !textOf(context.sources, kernel.facts(), head).contains("__cluster_dims__") ||
      llvm::any_of(kernel.facts().architecture.regions, isGuard))
    return;
  context.report(
      {.severity = Severity::Error,
       .message = text(
           "__cluster_dims__ needs compute_90 or later, but it is compiled for compute_{0}, so the build fails",
           *recipe.code.virtuals.begin()),
       .location = kernel.location(function.span),
       .help = "put the attribute under #if __CUDA_ARCH__ >= 900, or drop the older targets",
       .function = function.name});
}

void checkFeatures(CheckContext& context) {
  llvm::StringMap<const CompileCommand*> commands;
  for (const BuildUnit& unit : context.build.units)
    if (!unit.command->guessed) commands[unit.command->file] = unit.command;
  std::map<const Unit*, std::optional<Recipe>> recipes;
  const auto recipeFor = [&](const Unit& unit) -> const Recipe* {
    const auto [known, isNew] = recipes.try_emplace(&unit);
    std::optional<Recipe>& recipe = known->second;
    if (const CompileCommand* command = isNew ? commands.lookup(unit.files.front().path) : nullptr)
      recipe = recipeOf(*command, context.build);
    // Flags that name no target may only have been left off the linter's command line.
    return recipe && !recipe->code.usesDefault && !recipe->code.nativeIsUnknown && !recipe->code.refusal
               ? &*recipe
               : nullptr;
  };
  FeatureUses uses(context.analyses.program(), context.sources);
  for (const Routine* root : context.analyses.get<DeviceRoots>().routines) {
    const Recipe* recipe = recipeFor(root->facts());
    // Without -rdc, a device function that no kernel calls is dropped.
    if (recipe &&
        (root->function->side == Side::Kernel || (root->function->symbol != 0 && recipe->code.relocatable)))
      uses.addKernel(*root);
    if (recipe && root->function->side == Side::Kernel) checkClusters(context, *root, *recipe);
  }
  for (const FeatureUse& use : uses.all) checkUse(context, use, *recipeFor(use.site.routine->facts()));
}

void checkHostTests(CheckContext& context) {
  for (const Routine* routine : context.analyses.program().reportedHostCode()) {
    const Function& function = *routine->function;
    const Unit& unit = routine->facts();
    if (function.side != Side::Host) continue;
    for (const ArchitectureRegion& region : unit.architecture.regions) {
      if (!region.assumesDevice || !function.extent.contains(region.directive)) continue;
      // Device code may call what is constexpr, and a generic lambda's body is not among the functions.
      const llvm::StringRef lead =
          textOf(context.sources, unit, {region.span.file, function.extent.begin, region.span.begin});
      const auto isDeviceCode = [&](const Function& each) {
        return each.side != Side::Host && each.extent.contains(region.directive);
      };
      if (lead.take_front(function.span.begin - function.extent.begin).contains("constexpr") ||
          lead.contains("__device__") || llvm::any_of(unit.functions, isDeviceCode))
        continue;
      context.report(
          {.message =
               text("__CUDA_ARCH__ is tested in host code, where it is never defined, so this branch is {0}",
                    region.isSkipped ? "taken on no GPU" : "taken on every GPU"),
           .location = routine->location(region.directive),
           .help = "ask for the device's compute capability at run time, with cudaDeviceGetAttribute",
           .function = function.name});
    }
  }
}

/// The one kernel that is named at `place`; null if there is none, or several instances.
const Function* kernelAt(const Unit& unit, Symbol place) {
  const auto isThere = [&](const Function& each) {
    return each.side == Side::Kernel && placeOf(unit, each.span) == place;
  };
  return llvm::count_if(unit.functions, isThere) == 1 ? &*llvm::find_if(unit.functions, isThere) : nullptr;
}

void compareViews(CheckContext& context, const Unit& host, const Unit& device) {
  const auto report = [&](Span span, const std::string& name, std::string message) {
    context.report(
        {.message = std::move(message),
         .location = {host.files[span.file].path, span.begin, span.end},
         .help = "keep __CUDA_ARCH__ out of kernel signatures and of the data that host and device share",
         .function = name});
  };
  llvm::SmallVector<Span> changedKernels;
  for (const Function& kernel : host.functions) {
    if (kernel.side != Side::Kernel) continue;
    const Symbol place = placeOf(host, kernel.span);
    const Function* twin = kernelAt(device, place);
    if (!twin || twin->signature == kernel.signature || !kernelAt(host, place)) continue;
    changedKernels.push_back(kernel.extent);
    report(
        kernel.span, kernel.name,
        text(
            "the parameters of kernel '{0}' depend on __CUDA_ARCH__, so the host launches a kernel that the device does not have",
            kernel.name));
  }
  for (const SharedType& type : host.architecture.sharedTypes) {
    const auto twin = llvm::find_if(device.architecture.sharedTypes, [&](const SharedType& each) {
      return each.user.begin == type.user.begin && placeOf(device, each.user) == placeOf(host, type.user);
    });
    if (twin == device.architecture.sharedTypes.end() || twin->layout == type.layout ||
        llvm::any_of(changedKernels, [&](Span extent) { return extent.contains(type.user); }))
      continue;
    const std::string name = textOf(context.sources, host, type.user).str();
    report(
        type.user, name,
        text(
            "the layout of '{0}' depends on __CUDA_ARCH__ ({1} bytes on the host, {2} on the device), so the two read different data",
            name, type.bytes, twin->bytes));
    if (const Span span = type.definition)
      addNote(context.findings.back(), {host.files[span.file].path, span.begin, span.end},
              "its type is defined here");
  }
}

void run(CheckContext& context) {
  checkFeatures(context);
  checkHostTests(context);
  for (const LinkedUnit& unit : context.analyses.program().units())
    if (unit.isDeviceView && unit.facts->problems.empty())
      compareViews(context, *hostViewOf(unit).facts, *unit.facts);
}

const RegisterCheck registration({
    .name = "arch-feature",
    .summary = "code needs an architecture that the build does not promise, or misuses __CUDA_ARCH__",
    .page =
        R"(Device code is compiled once for each architecture of the build, and each must have every intrinsic and instruction
that it is given. A build that embeds only PTX does not check inline assembly, so there the error moves to run time.

```cuda bad
// Built with -arch=sm_75.
__global__ void wait() {
  asm volatile("cp.async.wait_all;");
}
```

```cuda good
__global__ void wait() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;");
#endif
}
```

Guards are evaluated for each architecture, through macros and up the calls to the kernel, so one that is too weak is
reported. Features are judged only where the command names its targets, and not under a guard that cannot be evaluated.

`__CUDA_ARCH__` is not defined while host code is compiled. So the check also reports:

- a comparison of `__CUDA_ARCH__` in a host function, except after `!defined(__CUDA_ARCH__) ||`;
- a kernel whose parameters differ between host and device;
- a kernel's parameter or a device variable whose layout differs between them.
)",
    .run = run,
    .readsDeviceCode = true,
});

} // namespace
} // namespace cuda_tidy::device

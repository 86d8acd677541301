#include "engine/toolchain/recipe.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

namespace cuda_tidy {
namespace {

BuildSystem buildSystemOf(const CompileCommand& command) {
  BuildSystem system = BuildSystem::Unknown;
  for (const llvm::StringRef word : command.arguments) {
    if (word.starts_with("CMakeFiles/") || word.contains("/CMakeFiles/")) return BuildSystem::CMake;
    if (word.starts_with("-DTORCH_EXTENSION_NAME")) system = BuildSystem::Torch;
  }
  return system;
}

/// Flags that the stand-in refuses were presumably written for a toolkit that takes them.
void assumeAcceptingToolkit(const CompileCommand& command, Recipe& recipe) {
  for (const ToolkitRelease& release : llvm::reverse(toolkitReleases())) {
    if (release.openEnded) continue;
    Toolchain other = recipe.toolchain;
    other.toolkit = release;
    DeviceCode code = deviceCode(command.arguments, other);
    if (code.refusal) continue;
    recipe.toolchain = std::move(other);
    recipe.code = std::move(code);
    return;
  }
}

} // namespace

std::string Recipe::key() const {
  return llvm::join_items('\n', llvm::join(code.flags, " "), describe(code.images),
                          toString(toolchain.toolkit.version), code.refusal ? code.refusal->reason : "",
                          hostMismatch ? hostMismatch->reason : "", code.makesObject ? "object" : "");
}

std::optional<Recipe> recipeOf(const CompileCommand& command, const Build& build) {
  if (command.language != Language::Cuda || command.compiler == Compiler::Host) return std::nullopt;
  std::optional<ToolkitVersion> version = build.toolkit ? build.toolkit : command.compilerToolkit;
  const bool isAssumed = !version;
  if (!version && command.toolkit) version = command.toolkit->version;
  std::optional<ToolkitRelease> release = version ? toolkitRelease(*version) : std::nullopt;
  if (!release) return std::nullopt;
  Recipe recipe{.toolchain = {.compiler = command.compiler,
                              .toolkit = std::move(*release),
                              .clangVersion = command.clangVersion,
                              .nativeCapabilities = build.nativeCapabilities},
                .system = buildSystemOf(command),
                .toolkitIsAssumed = isAssumed};
  recipe.code = deviceCode(command.arguments, recipe.toolchain);
  if (command.compiler != Compiler::Nvcc) return recipe;
  if (isAssumed && recipe.code.refusal) assumeAcceptingToolkit(command, recipe);
  recipe.hostMismatch = findHostMismatch(command.arguments, recipe.toolchain.toolkit.version);
  return recipe;
}

std::vector<RecipeGroup> groupByRecipe(const Build& build, bool onlyWithDeviceCode) {
  std::vector<RecipeGroup> groups;
  llvm::StringMap<size_t> indexByKey;
  const auto add = [&](const CompileCommand& command) {
    std::optional<Recipe> recipe = command.guessed ? std::nullopt : recipeOf(command, build);
    if (!recipe || (onlyWithDeviceCode && !recipe->code.makesObject)) return;
    const auto [entry, isNew] = indexByKey.try_emplace(recipe->key(), groups.size());
    if (isNew) groups.push_back({.recipe = std::move(*recipe)});
    std::vector<const CompileCommand*>& commands = groups[entry->second].commands;
    if (commands.empty() || commands.back()->file != command.file) commands.push_back(&command);
  };
  for (const BuildUnit& unit : build.units) {
    if (onlyWithDeviceCode && !unit.hasDeviceCode) continue;
    add(*unit.command);
    for (const CompileCommand& twin : unit.command->twins) add(twin);
  }
  return groups;
}

} // namespace cuda_tidy

#pragma once

#include "engine/toolchain/build.h"
#include "engine/toolchain/device_code.h"
#include "engine/toolchain/host_machine.h"

#include <optional>
#include <string>
#include <vector>

namespace cuda_tidy {

enum class BuildSystem : uint8_t { Unknown, CMake, Torch };

/// All that decides which GPUs a file runs on. Commands with the same flags share one.
struct Recipe {
  Toolchain toolchain;
  DeviceCode code;
  std::optional<HostMismatch> hostMismatch;
  BuildSystem system = BuildSystem::Unknown;
  /// The compiler's own toolkit was not found, and another stands in for it.
  bool toolkitIsAssumed = false;
  /// Of a binary that does not show which toolkit made it. Its driver is not judged.
  bool toolkitIsUnknown = false;

  /// Equal for recipes that every GPU treats alike.
  [[nodiscard]] std::string key() const;
};

/// Nothing unless nvcc or clang compiles the file as CUDA with a toolkit that the tables cover.
std::optional<Recipe> recipeOf(const CompileCommand& command, const Build& build);

struct RecipeGroup {
  Recipe recipe;
  /// Never empty.
  std::vector<const CompileCommand*> commands;
};

/// The units whose command is the project's own, grouped by recipe.
std::vector<RecipeGroup> groupByRecipe(const Build& build, bool onlyWithDeviceCode);

} // namespace cuda_tidy

#pragma once

#include "engine/toolchain/recipe.h"

#include <optional>
#include <string>
#include <vector>

namespace cuda_tidy {

/// The best image that the toolchain can make for a GPU: machine code, else PTX. Nothing if no flag helps.
std::optional<Image> bestImage(const Toolchain& toolchain, Capability gpu);

/// The flags that add `wanted` to the recipe. Since they switch a default off, they then cover all `targets`.
std::vector<std::string> flagsAdding(const Recipe& recipe, Images wanted,
                                     const std::vector<TargetGpu>& targets);

/// Says to add those flags, and what the build system's own setting would be.
std::string adviceToAdd(const Recipe& recipe, const Images& wanted, const std::vector<TargetGpu>& targets);

/// What to do about the recipe's refusal.
std::string adviceForRefusal(const Recipe& recipe, const Refusal& refusal,
                             const std::vector<TargetGpu>& targets);

/// The newest toolkit whose runtime, and with `withPtx` whose PTX too, the driver supports.
std::optional<ToolkitVersion> newestToolkitFor(const DriverVersion& driver, bool withPtx);

} // namespace cuda_tidy

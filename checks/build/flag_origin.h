#pragma once

#include "checks/finding.h"
#include "engine/toolchain/recipe.h"

namespace cuda_tidy {

class Sources;

/// The line of a build script that sets the group's targets, or its host flag if `hostFlag` is set.
/// Failing that, the database entry of its first file; without a database, the start of that file.
Location flagOrigin(const RecipeGroup& group, bool hostFlag, const Build& build, Sources& sources);

} // namespace cuda_tidy

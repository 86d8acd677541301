#pragma once

#include "engine/toolchain/recipe.h"
#include "tests/support/scratch.h"

#include <string>

namespace cuda_tidy {

/// Writes the few files by which a toolkit of `version` (12040 for 12.4) is recognised in `includeDir`.
void writeToolkit(const Scratch& scratch, const std::string& includeDir, int version);

/// One entry of a compile_commands.json for a file of the scratch folder.
std::string databaseEntry(const Scratch& scratch, const std::string& file, const std::string& command);

/// The recipe of a command line under that toolkit.
Recipe recipeFor(const std::string& command, const std::string& toolkit);

/// The images as "sm_80 compute_80", or "refused".
std::string imagesOf(const DeviceCode& code);

} // namespace cuda_tidy

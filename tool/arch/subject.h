#pragma once

#include "engine/toolchain/recipe.h"

#include <string>
#include <vector>

namespace cuda_tidy {

class CommandReader;

/// Something that `arch` judges: a set of flags, the files that share one, or the like modules of a binary.
struct Subject {
  /// Empty for flags from the command line.
  std::string name;
  Recipe recipe;
  /// It is already built, so any new flag means building it again.
  bool isBinary = false;
};

/// Throws UserError if the command compiles no device code or its toolkit is unknown.
Subject subjectOfFlags(const std::vector<std::string>& flags, CommandReader& reader, Build& build);

/// The CUDA commands of a database, for the files within `paths` if there are any. Throws UserError.
std::vector<Subject> subjectsOfDatabase(const std::string& path, const std::vector<std::string>& paths,
                                        CommandReader& reader, Build& build);

/// The device code in an executable, an object or a library, as the toolkit's cuobjdump lists it.
/// Throws UserError.
std::vector<Subject> subjectsOfBinary(const std::string& path, CommandReader& reader, const Build& build);

} // namespace cuda_tidy

#pragma once

#include "engine/toolchain/compile_command.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>
#include <vector>

namespace cuda_tidy {

class Sources;

struct ProjectOptions {
  /// Files and folders as the user gave them; none means the project in the working directory.
  std::vector<std::string> paths;
  /// -p
  std::string database;
  /// What follows `--`, which replaces the database.
  std::optional<std::vector<std::string>> flags;
  std::vector<std::string> extraArguments;
  std::string cudaPath;
};

struct ProjectUnit {
  CompileCommand command;
  /// The unit lies in the paths asked for, or a header among them is read through it.
  /// The others are only parsed where they call, or are called by, a requested one.
  bool requested = false;
  /// It is CUDA, or reaches a CUDA header through its includes.
  bool usesCuda = false;
  /// The project files that it includes, directly or not, as far as a scan without preprocessing shows.
  std::vector<std::string> includes;
  /// The names in its #include lines that the scan did not find in the project.
  std::vector<std::string> otherIncludes;
  /// `usesCuda` and `includes` are filled in. Always so for a requested unit; see scanUnits() for the others.
  bool scanned = false;
};

struct Project {
  /// Sorted by file. A file that is built in ways that parse differently has a unit for each.
  std::vector<ProjectUnit> units;
  /// The canonical files and folders that were asked for.
  std::vector<std::string> paths;
  /// Files that were asked for and have no unit, because the scan shows that a requested unit includes them.
  /// An #if
  /// can still leave one out, and then it must be parsed alone; or, if a database decides what is built, only
  /// mentioned.
  std::vector<std::string> includedFiles;
  std::vector<std::string> includedUnlistedFiles;
  /// Other files and folders whose change can change the commands.
  std::vector<std::string> commandInputs;
  /// The compile_commands.json in use, if any.
  std::string database;
  /// What the user should hear once, such as database entries whose files are gone.
  std::vector<std::string> notices;
};

/// Works out what to parse and how. Throws UserError.
Project loadProject(const ProjectOptions& options, Sources& sources);

/// Fills in `usesCuda` and `includes` where that has not been done. The units of one call share the work.
void scanUnits(llvm::ArrayRef<ProjectUnit*> units, Sources& sources);

} // namespace cuda_tidy

// The subjects that come from command lines.

#include "engine/support/error.h"
#include "engine/support/path.h"
#include "engine/support/text.h"
#include "tool/arch/subject.h"
#include "tool/project/commands.h"
#include "tool/project/database.h"
#include "tool/project/targets.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace cuda_tidy {
namespace {

Recipe requiredRecipe(const CompileCommand& command, Build& build) {
  resolveNative(command, build);
  if (std::optional<Recipe> recipe = recipeOf(command, build)) return std::move(*recipe);
  throw UserError(
      command.compilerToolkit || command.toolkit
          ? "the CUDA toolkit is older than this tool's tables; name another with --toolkit"
          : "no CUDA toolkit was found to judge the flags for; name its version, as in --toolkit 12.4");
}

bool compilesDeviceCode(const CompileCommand& command) {
  return command.language == Language::Cuda && command.compiler != Compiler::Host;
}

/// Equal for entries that differ only in their file, macros and include folders. Most of a database is
/// such repeats, and comparing this is many times cheaper than reading each command.
void fingerprint(const DatabaseEntry& entry, std::string& result) {
  result = llvm::sys::path::extension(entry.file);
  const llvm::StringRef name = entry.file.substr(entry.file.rfind('/') + 1);
  llvm::StringRef previous;
  const auto add = [&](llvm::StringRef word) {
    const bool isIgnored = word.starts_with("-I") || word.starts_with("-isystem") || word.ends_with(name) ||
                           (word.starts_with("-D") && !word.starts_with("-DTORCH_EXT")) || previous == "-o" ||
                           previous == "-MT" || previous == "-MF" || previous == "-isystem";
    const bool isRelativeFile = word.starts_with("@") || word.starts_with("-optf") ||
                                word.starts_with("--options-file") ||
                                (previous.empty() && word.starts_with("."));
    if (!isIgnored) result.append(word).push_back(' ');
    if (isRelativeFile) result += entry.directory;
    previous = word;
  };
  for (const llvm::StringRef word : entry.arguments) add(word);
  for (std::string_view rest = entry.command; !rest.empty();) {
    const size_t end = std::min(rest.find(' '), rest.size());
    if (end > 0) add(rest.substr(0, end));
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
}

} // namespace

Subject subjectOfFlags(const std::vector<std::string>& flags, CommandReader& reader, Build& build) {
  const CompileCommand command = reader.readAsSource(withCompiler(flags), canonicalPath("."), "");
  if (!compilesDeviceCode(command))
    throw UserError(
        text("'{0}' compiles no device code with these flags; name nvcc or clang++ first, or no compiler",
             command.arguments.front()));
  if (command.guessed) throw UserError(llvm::join(reader.notices(), "\n"));
  return {.recipe = requiredRecipe(command, build)};
}

std::vector<Subject> subjectsOfDatabase(const std::string& path, const std::vector<std::string>& paths,
                                        CommandReader& reader, Build& build) {
  constexpr size_t notJudged = SIZE_MAX;
  const Database database(path);
  std::vector<Subject> subjects;
  std::vector<size_t> counts;
  llvm::StringMap<size_t> byRecipe;
  const auto subjectOf = [&](const DatabaseEntry& entry) {
    const std::optional<CompileCommand> command =
        reader.read(entry.words(), database.directoryOf(entry), entry.file.str());
    if (!command || command->guessed || !compilesDeviceCode(*command)) return notJudged;
    Recipe recipe = requiredRecipe(*command, build);
    if (!recipe.code.makesObject && !recipe.code.refusal) return notJudged;
    const auto [known, isNew] = byRecipe.try_emplace(recipe.key(), subjects.size());
    if (isNew)
      subjects.push_back({.name = llvm::sys::path::filename(entry.file).str(), .recipe = std::move(recipe)});
    counts.resize(subjects.size());
    return known->second;
  };
  llvm::StringMap<size_t> byFingerprint;
  std::string print;
  for (const DatabaseEntry& entry : database.entries()) {
    const auto holdsEntry = [&](const std::string& wanted) {
      return isWithin(reader.paths().file(entry.file, database.directoryOf(entry)), wanted);
    };
    if (!paths.empty() && llvm::none_of(paths, holdsEntry)) continue;
    fingerprint(entry, print);
    const auto [known, isNew] = byFingerprint.try_emplace(print);
    if (isNew) known->second = subjectOf(entry);
    if (known->second != notJudged) ++counts[known->second];
  }
  if (subjects.empty())
    throw UserError(text("{0} has no complete CUDA command{1}", path,
                         paths.empty() ? "" : " for " + llvm::join(paths, ", ")));
  for (auto [subject, count] : llvm::zip(subjects, counts)) subject.name = andMore(subject.name, count);
  return subjects;
}

} // namespace cuda_tidy

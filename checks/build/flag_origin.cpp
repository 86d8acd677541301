#include "checks/build/flag_origin.h"

#include "engine/support/path.h"
#include "engine/support/sources.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace cuda_tidy {
namespace {

namespace fs = llvm::sys::fs;
using llvm::sys::path::filename;
using llvm::sys::path::parent_path;

using Words = std::set<std::string>;

bool isAboutTargets(llvm::StringRef text) {
  return llvm::any_of(std::array{"arch", "code", "sm_", "sms", "compute", "gpu"},
                      [&](const char* word) { return text.contains_insensitive(word); });
}

/// "86" for 86, 8.6 or 86a; empty if the word is no target.
std::string targetName(llvm::StringRef word) {
  if (word == "native" || word == "all") return word.str();
  word = word.rtrim("af");
  if (const std::optional<Capability> capability = parseCapability(word)) return std::to_string(*capability);
  return parseArchitecture(word, "") ? word.str() : "";
}

/// The targets that a piece of script names in any notation: sm_86, 86-real, 8.6+PTX, native.
/// A bare number counts only after a name like CUDA_ARCHITECTURES, and so not in CUDA_STANDARD 20.
Words targetsIn(llvm::StringRef script) {
  Words targets;
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(script, words, " \t\r\n\"'\\()[]{},;:=?-+");
  bool inList = false;
  for (const llvm::StringRef word : words) {
    if (const std::optional<Image> image = parseImage(word))
      targets.insert(std::to_string(image->architecture.capability));
    else if (const std::string name = targetName(word); inList && !name.empty())
      targets.insert(name);
    else if (word != "real" && word != "virtual" && word != "PTX")
      inList = isAboutTargets(word) && word != "march";
  }
  return targets;
}

/// Whether the line only tests or prints something.
bool setsNothing(llvm::StringRef line) {
  return llvm::any_of(std::array{"if", "else", "message", "echo", "@echo", "$(info", "print"},
                      [&](const char* word) { return line.ltrim().starts_with_insensitive(word); });
}

bool isScript(llvm::StringRef name) {
  return name.ends_with(".cmake") || name.ends_with(".mk") || name.starts_with_insensitive("makefile") ||
         llvm::is_contained({"CMakeLists.txt", "GNUmakefile", "CMakePresets.json", "setup.py", "meson.build"},
                            name);
}

void addScriptsIn(const llvm::Twine& folder, std::vector<std::string>& scripts) {
  const size_t first = scripts.size();
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error))
    if (isScript(filename(entry->path())) && fs::is_regular_file(entry->path()))
      scripts.push_back(canonicalPath(entry->path()));
  std::sort(scripts.begin() + static_cast<ptrdiff_t>(first), scripts.end());
}

/// The scripts that may govern the command, nearest to its file first.
std::vector<std::string> scriptsFor(const CompileCommand& command, BuildSystem system,
                                    llvm::StringRef database) {
  std::vector<std::string> scripts;
  for (llvm::StringRef folder = parent_path(command.file); !folder.empty(); folder = parent_path(folder)) {
    addScriptsIn(folder, scripts);
    addScriptsIn(folder + "/cmake", scripts);
    if (isWithin(database, folder) && !fs::exists(parent_path(folder) + "/CMakeLists.txt")) break;
  }
  if (system != BuildSystem::CMake) addScriptsIn(command.directory, scripts);
  // CMake's own Makefiles are output, and a hand-written one beside it is another build.
  if (system == BuildSystem::CMake)
    std::erase_if(scripts,
                  [](llvm::StringRef script) { return !filename(script).contains_insensitive("cmake"); });
  return scripts;
}

/// The line at the start of `rest` without its comment, and the lines that continue it.
std::string statementAt(llvm::StringRef rest) {
  std::string statement;
  for (int lines = 0; lines < 40 && !rest.empty(); ++lines) {
    const auto [line, following] = rest.split('\n');
    statement += line.split('#').first.rtrim().str() + " ";
    rest = following;
    const llvm::StringRef sofar = statement;
    if (!sofar.ends_with("\\ ") && sofar.count('(') <= sofar.count(')')) break;
  }
  return statement;
}

Location spanOf(llvm::StringRef part, llvm::StringRef contents, const std::string& file) {
  return {.file = file,
          .begin = static_cast<uint32_t>(part.begin() - contents.begin()),
          .end = static_cast<uint32_t>(part.end() - contents.begin())};
}

/// The first line with the highest positive score. `score` gets the line's code and the text from there on.
Location bestLine(const std::vector<std::string>& scripts, Sources& sources,
                  llvm::function_ref<size_t(llvm::StringRef code, llvm::StringRef rest)> score) {
  Location best;
  size_t bestScore = 0;
  for (const std::string& script : scripts) {
    const llvm::StringRef contents = sources.read(script).value_or("");
    for (llvm::StringRef rest = contents.substr(contents.starts_with("\xEF\xBB\xBF") ? 3 : 0); !rest.empty();
         rest = rest.split('\n').second) {
      const llvm::StringRef code = rest.split('\n').first.split('#').first;
      if (const size_t value = score(code, rest); value > bestScore) {
        bestScore = value;
        best = spanOf(code.trim(), contents, script);
      }
    }
  }
  return best;
}

Location databaseEntry(const CompileCommand& command, const std::string& database, Sources& sources) {
  const llvm::StringRef contents = sources.read(database).value_or("");
  const llvm::StringLiteral key = "\"file\"";
  for (size_t at = contents.find(key); at != llvm::StringRef::npos; at = contents.find(key, at + 1)) {
    const llvm::StringRef value = contents.substr(at + key.size()).split('"').second.split('"').first;
    if (filename(value) == filename(command.file) && canonicalPath(value, command.directory) == command.file)
      return spanOf(contents.slice(at, value.end() + 1 - contents.begin()), contents, database);
  }
  return {.file = database};
}

/// Whether the targets were given to cmake with -D, which overrides a script's conditional defaults.
bool areInCMakeCache(const Words& targets, llvm::StringRef database, Sources& sources) {
  const llvm::StringRef cache = sources.read(parent_path(database).str() + "/CMakeCache.txt").value_or("");
  const size_t entry = cache.find("\nCMAKE_CUDA_ARCHITECTURES:UNINITIALIZED=");
  return targetsIn("arch " + cache.substr(entry).split('=').second.split('\n').first.str()) == targets;
}

Location targetsLine(const Recipe& recipe, const std::vector<std::string>& scripts, const Build& build,
                     Sources& sources) {
  const Words targets = targetsIn(llvm::join(recipe.code.flags, " "));
  const bool onlyUnconditional = areInCMakeCache(targets, build.database, sources);
  return bestLine(scripts, sources, [&](llvm::StringRef code, llvm::StringRef rest) -> size_t {
    if (!isAboutTargets(code) || setsNothing(code) || (onlyUnconditional && llvm::isSpace(code.front())))
      return 0;
    const Words named = targetsIn(statementAt(rest));
    return std::ranges::includes(targets, named) ? named.size() : 0;
  });
}

} // namespace

Location flagOrigin(const RecipeGroup& group, bool hostFlag, const Build& build, Sources& sources) {
  const CompileCommand& command = *group.commands.front();
  if (build.database.empty()) return {.file = command.file};
  const Recipe& recipe = group.recipe;
  const std::vector<std::string> scripts = scriptsFor(command, recipe.system, build.database);
  const Location line =
      hostFlag && recipe.hostMismatch
          ? bestLine(scripts, sources,
                     [&](llvm::StringRef code, llvm::StringRef) -> size_t {
                       return code.contains(recipe.hostMismatch->flag) ? 1 + code.count("Xcompiler") : 0;
                     })
          : targetsLine(recipe, scripts, build, sources);
  return line.file.empty() ? databaseEntry(command, build.database, sources) : line;
}

} // namespace cuda_tidy

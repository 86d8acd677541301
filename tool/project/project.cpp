#include "tool/project/project.h"

#include "support/error.h"
#include "support/path.h"
#include "support/sources.h"
#include "support/text.h"
#include "tool/project/commands.h"
#include "tool/project/database.h"
#include "tool/project/includes.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Regex.h>

#include <deque>

namespace cuda_tidy {
namespace {

namespace fs = llvm::sys::fs;

/// How far around a named header its includers are looked for when there is no database.
constexpr size_t maxEntriesAroundHeader = 5'000;

std::string firstAndCount(const std::vector<std::string>& files) {
  return files.front() + (files.size() > 1 ? text(" and {0} more", files.size() - 1) : "");
}

class ProjectLoader {
public:
  ProjectLoader(const ProjectOptions& options, Sources& sources)
      : options_(options), sources_(sources), reader_(options.cudaPath, options.extraArguments),
        scanner_(sources, reader_.paths()) {}

  Project load() {
    resolvePaths();
    if (!options_.flags) loadDatabase();
    if (!project_.database.empty() && options_.paths.empty() && meansWholeDatabase()) {
      requestWholeDatabase();
    } else {
      for (const std::string& folder : folders_) requestFolder(folder);
      requestFiles();
    }
    return finish();
  }

private:
  void resolvePaths() {
    for (const std::string& given : options_.paths.empty() ? std::vector<std::string>{"."} : options_.paths) {
      const std::string path = canonicalPath(given);
      fs::file_status status;
      const std::error_code error = fs::status(path, status);
      if (fs::is_directory(status))
        folders_.push_back(path);
      else if (fs::is_regular_file(status) || sources_.unsaved().contains(path))
        files_.push_back(path);
      else
        throw UserError(
            text("cannot read '{0}': {1}", given, error ? error.message() : "not a file or folder"));
      project_.paths.push_back(path);
    }
  }

  void loadDatabase() {
    if (!options_.database.empty()) return addEntries(Database(namedDatabase(options_.database)));
    const llvm::StringRef first = project_.paths.front();
    const std::string nearest = findDatabase(fs::is_directory(first) ? first : parentOf(first));
    if (!nearest.empty()) return addEntries(Database(nearest));
    // A build folder outside the sources: its database counts if it lists what was asked for.
    const std::string here = findDatabase(workingDirectory_);
    if (here.empty()) return;
    const Database database(here);
    if (llvm::any_of(database.entries(), [&](const DatabaseEntry& entry) {
          return isWithin(reader_.paths().file(entry.file, database.directoryOf(entry)), first);
        }))
      addEntries(database);
  }

  void addEntries(const Database& database) {
    std::vector<std::string> gone;
    for (const DatabaseEntry& entry : database.entries()) {
      const std::string directory = database.directoryOf(entry);
      const std::string& file = reader_.paths().file(entry.file, directory);
      if (file.empty()) {
        if (!entry.file.contains("tmpxft_")) gone.push_back(entry.file.str()); // Not nvcc's temporary files.
      } else if (std::optional<CompileCommand> command = reader_.read(entry.words(), directory, file)) {
        add(std::move(*command));
      }
    }
    if (!units_.empty()) {
      project_.database = database.path();
      if (!gone.empty())
        project_.notices.push_back(
            text("skipped what {0} lists but is gone: {1}", database.path(), firstAndCount(gone)));
      return;
    }
    const std::string fault =
        gone.empty() ? text("{0} lists no C, C++ or CUDA file", database.path())
                     : text("{0} lists only files that are not on this machine ({1}); generate it again here",
                            database.path(), firstAndCount(gone));
    if (!options_.database.empty()) throw UserError(fault);
    project_.notices.push_back(fault + "; default flags were used instead");
  }

  ProjectUnit& add(CompileCommand command) {
    llvm::SmallVector<ProjectUnit*, 1>& known = byFile_[command.file];
    for (ProjectUnit* unit : known) {
      CompileCommand& first = unit->command;
      if (first.language != command.language || first.parseFlags != command.parseFlags ||
          first.toolkit != command.toolkit)
        continue;
      if (first.arguments != command.arguments) first.twins.push_back(std::move(command));
      return *unit;
    }
    known.push_back(&units_.emplace_back(ProjectUnit{.command = std::move(command)}));
    return units_.back();
  }

  /// The command for a file that no database lists.
  CompileCommand defaultCommand(const std::string& file) {
    CompileCommand command = reader_.readAsSource(
        withCompiler(options_.flags.value_or(std::vector<std::string>())), workingDirectory_, file);
    command.guessed = command.guessed || !options_.flags;
    if (project_.database.empty()) return command;
    const CompileCommand* nearest = nullptr;
    const auto closeness = [&](const CompileCommand& other) { return commonFolder(file, other.file).size(); };
    for (const ProjectUnit& unit : units_)
      if (!unit.command.guessed && unit.command.language == command.language &&
          (!nearest || closeness(unit.command) > closeness(*nearest)))
        nearest = &unit.command;
    if (nearest) {
      command.parseFlags = nearest->parseFlags;
      command.toolkit = nearest->toolkit;
    }
    return command;
  }

  void scan(ProjectUnit& unit) {
    // Flags after `--` are judged as the project's own, and its headers are still found in the tree.
    const bool guessed = std::exchange(unit.command.guessed, unit.command.guessed || options_.flags);
    scanner_.scan(unit);
    unit.command.guessed = guessed;
  }

  void request(ProjectUnit& unit) {
    scan(unit);
    if (!unit.usesCuda || std::exchange(unit.requested, true)) return;
    covered_.insert(unit.command.file);
    covered_.insert_range(unit.includes);
  }

  /// Requests one unit that includes `file`, a CUDA one if possible.
  bool requestIncluder(const std::string& file) {
    if (covered_.contains(file)) return true;
    if (indexed_ < units_.size()) indexIncluders();
    ProjectUnit* best = nullptr;
    const auto rank = [&](const ProjectUnit& unit) {
      return std::pair(unit.command.language == Language::Cuda, commonFolder(file, unit.command.file).size());
    };
    for (ProjectUnit* unit : includers_.lookup(file))
      if (!fragments_.contains(unit->command.file) && (!best || rank(*unit) > rank(*best))) best = unit;
    if (best) request(*best);
    return best != nullptr;
  }

  void indexIncluders() {
    for (; indexed_ < units_.size(); ++indexed_) {
      scan(units_[indexed_]);
      for (const std::string& header : units_[indexed_].includes)
        includers_[header].push_back(&units_[indexed_]);
    }
  }

  /// Adds a unit for each source without one, and notes those that exist only to be included.
  void addSources(const std::vector<std::string>& files) {
    std::vector<ProjectUnit*> added;
    for (const std::string& file : files)
      if (sourceLanguage(file) && !byFile_.contains(file)) added.push_back(&add(defaultCommand(file)));
    if (added.empty()) return;
    indexIncluders();
    static const llvm::Regex mainFunction(R"((int|void|auto)[[:space:]]+main[[:space:]]*\()");
    for (const ProjectUnit* unit : added) {
      const std::string& file = unit->command.file;
      const auto standsAlone = [&](const ProjectUnit* includer) {
        return !fragments_.contains(includer->command.file);
      };
      if (llvm::any_of(includers_.lookup(file), standsAlone) &&
          !mainFunction.match(sources_.read(file).value_or("")))
        fragments_.insert(file);
    }
  }

  std::vector<std::string> filesBelow(const std::string& folder, size_t maxEntries = SIZE_MAX) {
    std::vector<std::string> files = sourcesBelow(folder, maxEntries);
    for (std::string& file : files) file = reader_.paths().file(file, "");
    return files;
  }

  bool requestUnitsIn(const std::string& folder) {
    bool any = false;
    for (ProjectUnit& unit : units_) {
      const llvm::StringRef file = unit.command.file;
      // CMake's FetchContent puts other people's code in _deps.
      if (!isWithin(file, folder) || file.substr(folder.size()).contains("/_deps/") ||
          fragments_.contains(file))
        continue;
      request(unit);
      any = any || unit.requested;
    }
    return any;
  }

  void requestFolder(const std::string& folder) {
    const bool isListed = !project_.database.empty() && requestUnitsIn(folder);
    const std::vector<std::string> files = filesBelow(folder);
    if (!isListed) {
      addSources(files);
      requestUnitsIn(folder);
    }
    std::vector<std::string> unlisted;
    for (const std::string& file : files) {
      const bool isUnit = byFile_.contains(file) && !fragments_.contains(file);
      if (isUnit && !isListed) requestUnitsOf(file); // A link may lead out of the folder.
      if (isUnit || requestIncluder(file)) continue;
      if (isListed && file.ends_with(".cu")) unlisted.push_back(file);
      if (!isListed && file.ends_with(".cuh")) lonelyHeaders_.push_back(file);
    }
    requestOnTheirOwn();
    if (!unlisted.empty())
      project_.notices.push_back(text("skipped what {0} does not list: {1}; name a file to lint it anyway",
                                      project_.database, firstAndCount(unlisted)));
  }

  void requestUnitsOf(const std::string& file) {
    for (ProjectUnit* unit : byFile_.lookup(file)) request(*unit);
  }

  void requestFiles() {
    for (const std::string& file : files_) {
      if (byFile_.contains(file) && !fragments_.contains(file)) {
        requestUnitsOf(file);
        continue;
      }
      if (project_.database.empty()) addPossibleIncluders(file);
      const bool isUnit = byFile_.contains(file) && !fragments_.contains(file);
      if (isUnit)
        requestUnitsOf(file);
      else if (!requestIncluder(file) || (!covered_.contains(file) && !isPlainCode(file)))
        lonelyHeaders_.push_back(file);
    }
    requestOnTheirOwn();
  }

  static bool isPlainCode(llvm::StringRef file) { return !file.ends_with(".cu") && !file.ends_with(".cuh"); }

  /// Without a database, adds the named sources and those nearby that may lead to `file`.
  void addPossibleIncluders(const std::string& file) {
    std::vector<std::string> candidates = files_;
    const std::string root = sourceLanguage(file) ? "" : projectRoot(parentOf(file));
    if (!root.empty() && searchedRoots_.insert(root).second)
      llvm::append_range(candidates, filesBelow(root, maxEntriesAroundHeader));
    // A .cu that is only included lacks what its includer declares. Such an includer is usually beside it.
    if (file.ends_with(".cu") && sources_.read(file).value_or("").find("main(") == llvm::StringRef::npos) {
      const std::string quotedName = file.substr(file.rfind('/') + 1) + '"';
      for (const std::string& sibling : childrenOf(parentOf(file).str()))
        if (sibling.ends_with(".cu") && !reader_.paths().file(sibling, "").empty() &&
            sources_.read(sibling).value_or("").contains(quotedName))
          candidates.push_back(reader_.paths().file(sibling, ""));
    }
    addSources(candidates);
  }

  /// Parses the files that nothing includes by themselves, those that include the most first.
  void requestOnTheirOwn() {
    std::vector<ProjectUnit> headers;
    for (const std::string& file : std::exchange(lonelyHeaders_, {}))
      scan(headers.emplace_back(ProjectUnit{.command = defaultCommand(file)}));
    llvm::sort(headers, [](const ProjectUnit& a, const ProjectUnit& b) {
      return std::pair(b.includes.size(), a.command.file) < std::pair(a.includes.size(), b.command.file);
    });
    for (ProjectUnit& header : headers)
      if (!covered_.contains(header.command.file)) request(add(std::move(header.command)));
  }

  /// With no paths, -p or a build folder as the working directory stands for all that the database lists.
  bool meansWholeDatabase() const {
    return !options_.database.empty() || (parentOf(project_.database) == workingDirectory_ &&
                                          (fs::exists(workingDirectory_ + "/CMakeCache.txt") ||
                                           llvm::none_of(units_, [&](const ProjectUnit& unit) {
                                             return isWithin(unit.command.file, workingDirectory_);
                                           })));
  }

  void requestWholeDatabase() {
    requestUnitsIn("/");
    llvm::StringRef top = parentOf(units_.front().command.file);
    for (const llvm::StringRef file : covered_.keys()) top = commonFolder(top, file);
    project_.paths = {top.str()};
  }

  Project finish() {
    llvm::append_range(project_.notices, reader_.notices());
    for (ProjectUnit& unit : units_) {
      if (unit.requested && !unit.command.toolkit) throw UserError(ToolkitFinder::adviceWhenMissing());
      if (!fragments_.contains(unit.command.file) || unit.requested)
        project_.units.push_back(std::move(unit));
    }
    if (files_.empty() && covered_.empty())
      throw UserError(text("nothing to lint: no file in {0} uses CUDA{1}{2}",
                           llvm::join(project_.paths, ", "), project_.notices.empty() ? "" : "\n",
                           llvm::join(project_.notices, "\n")));
    std::ranges::sort(project_.units, {}, [](const ProjectUnit& unit) {
      return std::tie(unit.command.file, unit.command.parseFlags);
    });
    return std::move(project_);
  }

  const ProjectOptions& options_;
  Sources& sources_;
  CommandReader reader_;
  IncludeScanner scanner_;
  const std::string workingDirectory_ = canonicalPath(".");
  Project project_;
  std::vector<std::string> files_;
  std::vector<std::string> folders_;
  std::deque<ProjectUnit> units_;
  llvm::StringMap<llvm::SmallVector<ProjectUnit*, 1>> byFile_;
  /// The units that include each file, of the first `indexed_`.
  llvm::StringMap<llvm::SmallVector<ProjectUnit*, 1>> includers_;
  size_t indexed_ = 0;
  /// The files that a requested unit reads.
  llvm::StringSet<> covered_;
  /// Sources that exist only to be included.
  llvm::StringSet<> fragments_;
  llvm::StringSet<> searchedRoots_;
  std::vector<std::string> lonelyHeaders_;
};

} // namespace

Project loadProject(const ProjectOptions& options, Sources& sources) {
  return ProjectLoader(options, sources).load();
}

} // namespace cuda_tidy

#include "tool/project/project.h"

#include "engine/support/error.h"
#include "engine/support/path.h"
#include "engine/support/sources.h"
#include "engine/support/text.h"
#include "tool/project/commands.h"
#include "tool/project/database.h"
#include "tool/project/flags.h"
#include "tool/project/settings.h"
#include "tool/project/units.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/FileSystem.h>

namespace cuda_tidy {
namespace {

namespace fs = llvm::sys::fs;

/// How far around a named header its includers are looked for when there is no database.
constexpr size_t maxEntriesAroundHeader = 5'000;

/// A link can lead to a huge folder of data.
constexpr size_t maxEntriesBehindLink = 30'000;

bool hasCudaName(llvm::StringRef file) { return file.ends_with(".cu") || file.ends_with(".cuh"); }

/// The paths that were given, else the sources that follow `--`, else the working directory.
std::vector<std::string> askedFor(const ProjectOptions& options) {
  std::vector<std::string> paths = options.paths;
  if (paths.empty() && options.flags) {
    const std::vector<std::string> command = withCompiler(*options.flags);
    for (const std::string& input : readFlags(compilerKind(command.front()), command).inputs)
      if (sourceLanguage(input)) paths.push_back(input);
  }
  return paths.empty() ? std::vector<std::string>{"."} : paths;
}

class ProjectLoader {
public:
  ProjectLoader(const ProjectOptions& options, Sources& sources)
      : options_(options), sources_(sources), reader_(options.cudaPath, options.extraArguments),
        units_(sources, reader_.paths()) {}

  Project load() {
    resolvePaths();
    if (!options_.flags) loadDatabase();
    if (meansWholeDatabase()) {
      requestWholeDatabase();
    } else {
      for (const std::string& folder : folders_) requestFolder(folder);
      requestFiles();
    }
    return finish();
  }

private:
  void resolvePaths() {
    for (const std::string& given : askedFor(options_)) {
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
    if (const std::string nearest = findDatabase(first); !nearest.empty())
      return addEntries(Database(nearest));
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
        // Neither nvcc's temporary files nor the inputs of a link.
        if (!entry.file.contains("tmpxft_") && sourceLanguage(entry.file)) gone.push_back(entry.file.str());
      } else if (std::optional<CompileCommand> command = reader_.read(entry.words(), directory, file)) {
        const bool lacksFlags = command->guessed;
        units_.add(std::move(*command), /*searchesTree=*/lacksFlags);
        project_.database = database.path();
      }
    }
    if (!project_.database.empty()) {
      if (!gone.empty())
        project_.notices.push_back(text("skipped what {0} lists but is gone: {1}", database.path(),
                                        andMore(gone.front(), gone.size())));
      return;
    }
    const std::string fault =
        gone.empty() ? text("{0} lists no C, C++ or CUDA file", database.path())
                     : text("{0} lists only files that are not on this machine ({1}); generate it again here",
                            database.path(), andMore(gone.front(), gone.size()));
    if (!options_.database.empty()) throw UserError(fault);
    project_.notices.push_back(fault + "; default flags were used instead");
  }

  /// Adds a file that no database lists.
  ProjectUnit& addUnlisted(const std::string& file) {
    CompileCommand command = reader_.readAsSource(
        withCompiler(options_.flags.value_or(std::vector<std::string>())), workingDirectory_, file);
    command.guessed = command.guessed || !options_.flags;
    if (const CompileCommand* nearest =
            project_.database.empty() ? nullptr : units_.nearestCommand(file, command.language)) {
      command.parseFlags = nearest->parseFlags;
      command.toolkit = nearest->toolkit;
      command.gccVersion = nearest->gccVersion;
      command.gccInstallation = nearest->gccInstallation;
    }
    return units_.add(std::move(command), /*searchesTree=*/true);
  }

  void addSources(const std::vector<std::string>& files) {
    std::vector<ProjectUnit*> added;
    for (const std::string& file : files)
      if (sourceLanguage(file) && !units_.knows(file)) added.push_back(&addUnlisted(file));
    units_.findFragments(added);
  }

  std::vector<std::string> filesBelow(const std::string& folder, size_t maxEntries = SIZE_MAX) {
    std::vector<std::string> files = sourcesBelow(folder, maxEntries);
    for (std::string& file : files) file = reader_.paths().file(file, "");
    return files;
  }

  [[nodiscard]] bool isAskedFor(llvm::StringRef path) const {
    return llvm::any_of(folders_, [&](const std::string& folder) { return isWithin(path, folder); });
  }

  /// The canonical files of a folder that was asked for. Those that links lead to elsewhere become paths too.
  std::vector<std::string> filesAskedFor(const std::string& folder) {
    std::vector<std::string> links;
    std::vector<std::string> spellings = sourcesBelow(folder, SIZE_MAX, &links);
    llvm::StringSet<> followed;
    for (size_t next = 0; next < links.size(); ++next) {
      const std::string link = links[next];
      const std::string target = canonicalPath(link);
      const llvm::StringRef name = llvm::StringRef(link).rsplit('/').second;
      if (isAskedFor(target) || isWithin(folder, target) || isSharedFolder(target) ||
          isWithin(target, "/usr") || isVendorFolderName(name) || name.starts_with("bazel-") ||
          !followed.insert(target).second)
        continue;
      bool isWhole = true;
      llvm::append_range(spellings, sourcesBelow(link, maxEntriesBehindLink, &links, &isWhole));
      if (!isWhole)
        project_.notices.push_back(
            text("the link {0} leads to too many files to search; name it to lint them", link));
    }
    std::vector<std::string> files;
    SettingsTree settings("");
    for (const std::string& spelling : spellings) {
      const std::string& file = reader_.paths().file(spelling, "");
      const bool isElsewhere = file != spelling && !isAskedFor(file);
      if (isElsewhere && settings.of(spelling).excludes(spelling)) continue;
      if (isElsewhere) project_.paths.push_back(file);
      files.push_back(file);
    }
    return files;
  }

  void request(ProjectUnit& unit) {
    units_.scan(unit);
    if (!unit.usesCuda || std::exchange(unit.requested, true)) return;
    covered_.insert(unit.command.file);
    covered_.insert_range(unit.includes);
  }

  /// Requests the file's own units, else one that includes it. False if there is neither.
  bool requestReaders(const std::string& file) {
    const UnitSet::Units own = units_.of(file);
    for (ProjectUnit* unit : own) request(*unit);
    if (!own.empty() || covered_.contains(file)) return true;
    ProjectUnit* includer =
        sourceLanguage(file) && units_.definesMain(file) ? nullptr : units_.includerOf(file);
    if (includer) request(*includer);
    return includer && (includer->requested || !hasCudaName(file));
  }

  bool requestUnitsIn(const std::string& folder) {
    bool any = false;
    for (ProjectUnit* unit : units_.all()) {
      const llvm::StringRef file = unit->command.file;
      // CMake's FetchContent puts other people's code in _deps.
      if (!isWithin(file, folder) || file.substr(folder.size()).contains("/_deps/")) continue;
      request(*unit);
      any = any || unit->requested;
    }
    return any;
  }

  void requestFolder(const std::string& folder) {
    const std::vector<std::string> files = filesAskedFor(folder);
    const bool isListed = !project_.database.empty() && requestUnitsIn(folder);
    if (!isListed) {
      addSources(files);
      requestUnitsIn(folder);
    }
    std::vector<std::string> unread;
    for (const std::string& file : files)
      if (!requestReaders(file) && hasCudaName(file))
        unread.push_back(file);
      else if (hasCudaName(file) && units_.of(file).empty())
        (isListed ? project_.includedUnlistedFiles : project_.includedFiles).push_back(file);
    if (!isListed)
      requestOnTheirOwn(unread);
    else if (!unread.empty())
      project_.notices.push_back(text("skipped what {0} does not list: {1}; name a file to lint it anyway",
                                      project_.database, andMore(unread.front(), unread.size())));
  }

  void requestFiles() {
    if (project_.database.empty()) addSources(possibleReaders());
    std::vector<std::string> unread;
    // Sources first, since a named header may be among their includes.
    for (const bool isSource : {true, false})
      for (const std::string& file : files_)
        if (sourceLanguage(file).has_value() == isSource && !requestReaders(file)) unread.push_back(file);
    requestOnTheirOwn(unread);
    llvm::append_range(project_.includedFiles, files_);
  }

  /// The named files, and the sources nearby that may include one of them.
  std::vector<std::string> possibleReaders() {
    std::vector<std::string> candidates = files_;
    llvm::StringSet<> searchedRoots;
    for (const std::string& file : files_) {
      const std::string root = sourceLanguage(file) ? "" : projectRoot(parentOf(file));
      if (!root.empty() && searchedRoots.insert(root).second)
        llvm::append_range(candidates, filesBelow(root, maxEntriesAroundHeader));
      if (!file.ends_with(".cu") || units_.definesMain(file)) continue;
      // A .cu that is only included lacks what its includer declares. That is usually beside it.
      const std::string quotedName = file.substr(file.rfind('/') + 1) + '"';
      for (const std::string& child : childrenOf(parentOf(file).str())) {
        const std::string sibling = child.ends_with(".cu") ? reader_.paths().file(child, "") : "";
        if (!sibling.empty() && sources_.read(sibling).value_or("").contains(quotedName))
          candidates.push_back(sibling);
      }
    }
    return candidates;
  }

  /// Parses files that no unit reads by themselves, unless one of them includes another.
  void requestOnTheirOwn(const std::vector<std::string>& files) {
    std::vector<ProjectUnit*> added;
    for (const std::string& file : files) added.push_back(&addUnlisted(file));
    for (ProjectUnit* unit : added) units_.scan(*unit);
    llvm::sort(added, [](const ProjectUnit* a, const ProjectUnit* b) {
      return std::pair(b->includes.size(), a->command.file) < std::pair(a->includes.size(), b->command.file);
    });
    for (ProjectUnit* unit : added)
      if (!covered_.contains(unit->command.file) ||
          (sourceLanguage(unit->command.file) && units_.definesMain(unit->command.file)))
        request(*unit);
      else if (hasCudaName(unit->command.file))
        project_.includedFiles.push_back(unit->command.file);
  }

  /// With no paths, -p or a build folder as the working directory stands for all that the database lists.
  bool meansWholeDatabase() {
    if (project_.database.empty() || !options_.paths.empty()) return false;
    const auto isHere = [&](const ProjectUnit* unit) {
      return isWithin(unit->command.file, workingDirectory_);
    };
    return !options_.database.empty() ||
           (parentOf(project_.database) == workingDirectory_ &&
            (fs::exists(workingDirectory_ + "/CMakeCache.txt") || llvm::none_of(units_.all(), isHere)));
  }

  void requestWholeDatabase() {
    if (!requestUnitsIn("/")) return;
    llvm::StringRef top = parentOf(covered_.begin()->getKey());
    for (const llvm::StringRef file : covered_.keys()) top = commonFolder(top, file);
    project_.paths = {top.str()};
  }

  Project finish() {
    llvm::append_range(project_.notices, reader_.notices());
    project_.commandInputs = reader_.optionsFiles();
    llvm::append_range(project_.commandInputs, units_.searchedFolders());
    if (files_.empty() && covered_.empty())
      throw UserError(text("nothing to lint: no file in {0} uses CUDA{1}{2}",
                           meansWholeDatabase() ? project_.database : llvm::join(project_.paths, ", "),
                           project_.notices.empty() ? "" : "\n", llvm::join(project_.notices, "\n")));
    std::vector<ProjectUnit*> units = units_.all();
    std::ranges::sort(units, {}, [](const ProjectUnit* unit) {
      return std::tie(unit->command.file, unit->command.parseFlags);
    });
    project_.units.reserve(units.size());
    for (ProjectUnit* unit : units) {
      if (unit->requested && !unit->command.toolkit) throw UserError(ToolkitFinder::adviceWhenMissing());
      const bool isReadThroughAnother = unit->command.guessed && covered_.contains(unit->command.file);
      if (unit->requested || !isReadThroughAnother) project_.units.push_back(std::move(*unit));
    }
    return std::move(project_);
  }

  const ProjectOptions& options_;
  Sources& sources_;
  CommandReader reader_;
  UnitSet units_;
  const std::string workingDirectory_ = canonicalPath(".");
  Project project_;
  std::vector<std::string> files_;
  std::vector<std::string> folders_;
  /// The files that a requested unit reads.
  llvm::StringSet<> covered_;
};

} // namespace

Project loadProject(const ProjectOptions& options, Sources& sources) {
  return ProjectLoader(options, sources).load();
}

} // namespace cuda_tidy

#include "tool/project/git.h"

#include "engine/support/error.h"
#include "engine/support/path.h"
#include "engine/support/text.h"
#include "tool/project/files.h"
#include "tool/project/project.h"
#include "tool/project/settings.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>

#include <unistd.h>

namespace cuda_tidy {
namespace {

/// A temporary file for what a program prints.
class Capture {
public:
  Capture() {
    if (const std::error_code error = llvm::sys::fs::createTemporaryFile("cuda-tidy", "txt", path_))
      throw UserError("cannot create a temporary file: " + error.message());
    remover_.setFile(path_);
  }
  [[nodiscard]] llvm::StringRef path() const { return path_; }
  [[nodiscard]] std::string contents() const {
    const auto buffer = llvm::MemoryBuffer::getFile(path_);
    if (!buffer) throw UserError("cannot read what git printed: " + buffer.getError().message());
    return (*buffer)->getBuffer().str();
  }

private:
  llvm::SmallString<128> path_;
  llvm::FileRemover remover_;
};

using Configuration = std::vector<std::string>;

/// Runs git with each key of `emptied` set to nothing.
std::string git(const std::string& root, llvm::ArrayRef<llvm::StringRef> arguments,
                const Configuration& emptied = {}) {
  const auto program = llvm::sys::findProgramByName("git");
  if (!program) throw UserError("--changed-since needs git, which is not on PATH");
  // A repository can name programs to run: a monitor, hooks, and a way to fetch the objects that it lacks.
  std::vector<llvm::StringRef> command{"git", "-C",
                                       root,  "--no-optional-locks",
                                       "-c",  "core.fsmonitor=false",
                                       "-c",  "core.hooksPath=/dev/null",
                                       "-c",  "protocol.allow=never"};
  // Unlike -c, this takes a key that holds an equals sign.
  Configuration options;
  for (const std::string& key : emptied) options.push_back(text("--config-env={0}=CUDA_TIDY_EMPTY", key));
  llvm::append_range(command, options);
  std::vector<llvm::StringRef> environment{"CUDA_TIDY_EMPTY=", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL="};
  for (char** variable = environ; *variable; ++variable) environment.emplace_back(*variable);
  llvm::append_range(command, arguments);
  const Capture out;
  const Capture errors;
  if (llvm::sys::ExecuteAndWait(*program, command, environment, {"", out.path(), errors.path()}) != 0)
    throw UserError(
        text("--changed-since: git says '{0}'; a shallow clone needs the history back to the revision",
             llvm::StringRef(errors.contents()).split('\n').first));
  return out.contents();
}

/// To compare a file with the index, git runs it through the filter that its attributes name.
Configuration filtersOf(const std::string& root) {
  Configuration keys;
  const std::string all = git(root, {"config", "--list", "--name-only", "-z"});
  for (const llvm::StringRef key : llvm::split(all, '\0'))
    if (key.starts_with("filter.")) keys.push_back(key.str());
  return keys;
}

void addChanges(const std::string& root, const std::string& revision, std::set<std::string>& files) {
  // git would look into submodules under their own configuration.
  const std::string names =
      git(root,
          {"diff", "--name-only", "-z", "--no-renames", "--no-ext-diff", "--no-textconv",
           "--ignore-submodules=dirty", "--merge-base", revision, "--"},
          filtersOf(root)) +
      git(root, {"ls-files", "-z", "--others", "--exclude-standard"});
  for (const llvm::StringRef name : llvm::split(names, '\0'))
    if (!name.empty()) files.insert(canonicalPath(name, root));
  if (!llvm::sys::fs::exists(root + "/.gitmodules")) return;
  const std::string entries = git(root, {"ls-files", "-z", "--stage"});
  for (const llvm::StringRef entry : llvm::split(entries, '\0'))
    if (const std::string folder = (root + "/" + entry.split('\t').second).str();
        entry.starts_with("160000 ") && !llvm::sys::fs::is_symlink_file(folder) &&
        llvm::sys::fs::exists(folder + "/.git"))
      addChanges(folder, "HEAD", files);
}

} // namespace

std::string repositoryRoot(llvm::StringRef path) {
  while (!path.empty() && !llvm::sys::fs::exists(path + "/.git")) path = parentOf(path);
  return path.str();
}

std::set<std::string> changedFiles(const std::string& root, const std::string& revision) {
  if (root.empty()) throw UserError("--changed-since needs a git repository");
  if (revision.empty() || revision.starts_with('-'))
    throw UserError(text("--changed-since takes a git revision, not '{0}'", revision));
  std::set<std::string> files;
  addChanges(root, revision, files);
  return files;
}

void keepAffected(Project& project, const std::set<std::string>& changed) {
  const auto isChanged = [&](const std::string& file) { return changed.contains(canonicalPath(file)); };
  if (changed.contains(project.database) || llvm::any_of(project.commandInputs, isChanged)) return;
  // No scan finds a header that is gone, so its name must do.
  llvm::StringSet<> deleted;
  for (const std::string& file : changed)
    if (!llvm::sys::fs::exists(file)) deleted.insert(llvm::sys::path::filename(file));
  const auto wasDeleted = [&](llvm::StringRef name) {
    return deleted.contains(llvm::sys::path::filename(name));
  };
  const auto isAffected = [&](llvm::StringRef file) {
    // git names a changed submodule by its folder.
    for (; !file.empty(); file = parentOf(file))
      if (changed.contains(file.str()) || changed.contains((file + "/" + settingsFileName).str()))
        return true;
    return false;
  };
  for (ProjectUnit& unit : project.units)
    unit.requested =
        unit.requested &&
        (isAffected(unit.command.file) || llvm::any_of(unit.includes, isAffected) ||
         llvm::any_of(unit.includes, wasDeleted) || llvm::any_of(unit.otherIncludes, wasDeleted));
}

} // namespace cuda_tidy

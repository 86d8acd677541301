#include "tool/project/git.h"

#include "support/error.h"
#include "support/path.h"
#include "support/text.h"
#include "tool/project/files.h"
#include "tool/project/project.h"
#include "tool/project/settings.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>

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

std::string git(const std::string& root, llvm::ArrayRef<llvm::StringRef> arguments) {
  const auto program = llvm::sys::findProgramByName("git");
  if (!program) throw UserError("--changed-since needs git, which is not on PATH");
  // A repository's configuration can name a program to run as its monitor.
  std::vector<llvm::StringRef> command{"git", "-C", root, "-c", "core.fsmonitor=false"};
  llvm::append_range(command, arguments);
  const Capture out;
  const Capture errors;
  if (llvm::sys::ExecuteAndWait(*program, command, std::nullopt, {"", out.path(), errors.path()}) != 0)
    throw UserError(
        text("--changed-since: git says '{0}'; a shallow clone needs the history back to the revision",
             llvm::StringRef(errors.contents()).split('\n').first));
  return out.contents();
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
  const std::string names = git(root, {"diff", "--name-only", "-z", "--no-renames", "--no-ext-diff",
                                       "--merge-base", revision, "--"}) +
                            git(root, {"ls-files", "-z", "--others", "--exclude-standard"});
  std::set<std::string> files;
  for (const llvm::StringRef name : llvm::split(names, '\0'))
    if (!name.empty()) files.insert(canonicalPath(name, root));
  return files;
}

void keepAffected(Project& project, const std::set<std::string>& changed) {
  if (changed.contains(project.database)) return;
  const auto isAffected = [&](llvm::StringRef file) {
    // git names a changed submodule by its folder.
    for (; !file.empty(); file = parentOf(file))
      if (changed.contains(file.str()) || changed.contains((file + "/" + settingsFileName).str()))
        return true;
    return false;
  };
  for (ProjectUnit& unit : project.units)
    unit.requested =
        unit.requested && (isAffected(unit.command.file) || llvm::any_of(unit.includes, isAffected));
}

} // namespace cuda_tidy

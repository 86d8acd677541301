#include "tool/fix/replace_files.h"

#include "engine/support/error.h"
#include "engine/support/sources.h"
#include "engine/support/text.h"
#include "tool/project/files.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/Signals.h>

#include <deque>
#include <unistd.h>

namespace cuda_tidy {
namespace {

namespace fs = llvm::sys::fs;

[[noreturn]] void refuse(const Rewrite& rewrite, const std::string& cause) {
  throw UserError(text("cannot fix {0}: {1}; no file was changed", rewrite.file, cause));
}

/// Writes the new text beside the file, and returns its path.
std::string stage(const Rewrite& rewrite, llvm::FileRemover& remover) {
  const auto require = [&](std::error_code error) {
    if (error) refuse(rewrite, error.message());
  };
  fs::file_status status;
  require(fs::status(rewrite.file, status));
  if ((status.permissions() & fs::all_write) == 0 || !fs::can_write(rewrite.file))
    refuse(rewrite, "it is read-only");
  // Not createUniqueFile: it would take a % in the folder's name for a placeholder.
  std::string path = (parentOf(rewrite.file) + "/.cuda-tidy-XXXXXX").str();
  const int descriptor = mkstemp(path.data());
  if (descriptor < 0) require(llvm::errnoAsErrorCode());
  remover.setFile(path);
  llvm::sys::RemoveFileOnSignal(path);
  llvm::raw_fd_ostream out(descriptor, /*shouldClose=*/true, /*unbuffered=*/true);
  out << rewrite.result();
  const std::error_code written = out.error();
  out.clear_error();
  require(written);
  // Only root can keep another's ownership.
  std::ignore = fs::changeFileOwnership(descriptor, status.getUser(), status.getGroup());
  require(fs::setPermissions(descriptor, status.permissions()));
  if (fsync(descriptor) != 0) require(llvm::errnoAsErrorCode());
  return path;
}

} // namespace

void replaceFiles(llvm::ArrayRef<Rewrite> rewrites) {
  std::deque<llvm::FileRemover> removers;
  std::vector<std::string> staged;
  for (const Rewrite& rewrite : rewrites) staged.push_back(stage(rewrite, removers.emplace_back()));
  Sources disk;
  for (const Rewrite& rewrite : rewrites)
    if (disk.read(rewrite.file) != rewrite.original) refuse(rewrite, "it has changed since it was read");
  for (const auto [rewrite, path] : llvm::zip(rewrites, staged))
    if (const std::error_code error = fs::rename(path, rewrite.file))
      throw UserError(text("cannot replace {0}: {1}", rewrite.file, error.message()));
}

} // namespace cuda_tidy

#include "tool/verify/temporary_folder.h"

#include "engine/support/error.h"
#include "engine/support/path.h"
#include "engine/support/text.h"
#include "tool/project/files.h"

#include <llvm/Support/FileSystem.h>

namespace cuda_tidy {

namespace fs = llvm::sys::fs;

TemporaryFolder::TemporaryFolder() {
  llvm::SmallString<128> folder;
  if (const std::error_code error = fs::createUniqueDirectory("cuda-tidy-verify", folder))
    throw UserError("cannot create a temporary folder: " + error.message());
  path_ = canonicalPath(folder);
}

TemporaryFolder::~TemporaryFolder() { std::ignore = fs::remove_directories(path_); }

void writeFile(const std::string& path, llvm::StringRef contents) {
  std::error_code error = fs::create_directories(parentOf(path));
  if (!error) {
    llvm::raw_fd_ostream out(path, error);
    if (!error) (out << contents).flush();
    if (!error) error = out.error();
    out.clear_error();
  }
  if (error) throw UserError(text("cannot write {0}: {1}", path, error.message()));
}

} // namespace cuda_tidy

#include "engine/support/path.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace cuda_tidy {

std::string canonicalPath(llvm::StringRef path, llvm::StringRef directory) {
  llvm::SmallString<256> absolute(path);
  if (!directory.empty()) llvm::sys::path::make_absolute(directory, absolute);
  std::ignore = llvm::sys::fs::make_absolute(absolute);
  llvm::SmallString<256> real;
  if (!llvm::sys::fs::real_path(absolute, real)) return std::string(real);
  llvm::sys::path::remove_dots(absolute, /*remove_dot_dot=*/true);
  return std::string(absolute);
}

bool isWithin(llvm::StringRef path, llvm::StringRef folder) {
  return path.consume_front(folder) && (path.empty() || path.front() == '/' || folder.ends_with("/"));
}

} // namespace cuda_tidy

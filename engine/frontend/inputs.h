#pragma once

#include <llvm/ADT/IntrusiveRefCntPtr.h>
#include <llvm/ADT/StringMap.h>

#include <string>
#include <vector>

namespace llvm::vfs {
class FileSystem;
} // namespace llvm::vfs

namespace cuda_tidy {

class Sources;

/// Everything on disk that a parse depended on.
struct Inputs {
  struct File {
    /// As it was opened, so that a symlink that now leads elsewhere shows.
    std::string path;
    /// A hash of the file's size, times and inode; 0 if those cannot vouch for its content.
    uint64_t stamp = 0;
    uint64_t contentHash = 0;
  };
  std::vector<File> files;
  /// Paths that were looked for in vain. A header that appears there shadows the one that was used.
  std::vector<std::string> absent;
};

/// The disk as `sources` sees it. What is read, or looked for in vain, is added to `inputs`.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> recordingFileSystem(Sources& sources, Inputs& inputs);

/// Tells whether inputs are as they were, looking at each path once.
class InputChecker {
public:
  explicit InputChecker(Sources& sources);
  bool areCurrent(const Inputs& inputs);

private:
  bool isCurrent(const Inputs::File& file);

  Sources& sources_;
  std::vector<uint64_t> unsavedInodes_;
  llvm::StringMap<Inputs::File> files_;
  llvm::StringMap<bool> absent_;
};

} // namespace cuda_tidy

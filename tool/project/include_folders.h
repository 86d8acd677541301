#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>

#include <string>
#include <vector>

namespace cuda_tidy {

/// Whether a folder's name says that it holds other people's code.
bool isVendorFolderName(llvm::StringRef name);

/// Tells the project's include folders from libraries' by where they lie and what they hold. The flag that
/// names a folder does not: builds use -I for libraries and -isystem for their own headers.
class IncludeFolders {
public:
  /// Whether a folder that `file` is given with -I holds a well-known library and nothing of the project's.
  bool holdsOnlyLibraries(llvm::StringRef folder, llvm::StringRef file);
  /// Whether a folder that `file` is given with -isystem holds headers of its own project.
  bool holdsOwnHeaders(llvm::StringRef folder, llvm::StringRef file);
  /// The subfolders that are well-known libraries, if the folder has other headers too.
  llvm::ArrayRef<std::string> librariesBesideOwnHeaders(llvm::StringRef folder);
  /// The folder's headers that have the name of one in the system's folders or in `toolkitDirs`.
  std::vector<std::string> shadowingHeaders(llvm::StringRef folder, llvm::ArrayRef<std::string> toolkitDirs);

private:
  struct Contents {
    llvm::StringSet<> headers;
    std::vector<std::string> libraries;
    bool hasOtherCode = false;
    /// It is the top of another project, an environment or a build.
    bool isSeparate = false;
  };
  const Contents& contentsOf(llvm::StringRef folder);
  /// Whether the folder lies outside the project of `file`, or in a part of it that others wrote.
  bool isForeign(llvm::StringRef folder, llvm::StringRef file);

  llvm::StringMap<Contents> contents_;
  llvm::StringMap<std::string> roots_;
};

} // namespace cuda_tidy

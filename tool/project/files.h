#pragma once

#include "engine/toolchain/compile_command.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>
#include <vector>

namespace cuda_tidy {

/// Empty for the root.
llvm::StringRef parentOf(llvm::StringRef path);
/// The deepest folder that holds both canonical paths.
llvm::StringRef commonFolder(llvm::StringRef first, llvm::StringRef second);
/// The paths of a folder's entries, sorted.
std::vector<std::string> childrenOf(const std::string& folder);

/// What a compiler takes the file for, going by its name. Nothing for a header.
std::optional<Language> sourceLanguage(llvm::StringRef file);

bool isHeader(llvm::StringRef file);

/// The sources and headers below a folder, sorted, without those in hidden, build and virtual-environment
/// folders. The walk goes level by level, and ends after `maxEntries`. Links to folders are not followed, but
/// added to `links`. `isWhole` is cleared if the walk ends early.
std::vector<std::string> sourcesBelow(const std::string& folder, size_t maxEntries = SIZE_MAX,
                                      std::vector<std::string>* links = nullptr, bool* isWhole = nullptr);

/// Whether the folder is / or another place that many projects share, or holds the home folder.
bool isSharedFolder(llvm::StringRef folder);

/// The top folder of the project that `folder` belongs to; empty in a shared place such as / or the home
/// folder.
std::string projectRoot(llvm::StringRef folder);

/// canonicalPath() for many paths in few folders, at one system call for each new path.
class PathCache {
public:
  const std::string& folder(llvm::StringRef path, llvm::StringRef directory);
  /// Empty if it is not a regular file.
  const std::string& file(llvm::StringRef path, llvm::StringRef directory);

private:
  std::string inCanonicalParent(llvm::StringRef path);

  llvm::StringMap<std::string> folders_;
  llvm::StringMap<std::string> files_;
};

} // namespace cuda_tidy

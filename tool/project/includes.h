#pragma once

#include "tool/project/files.h"
#include "tool/project/project.h"

#include <llvm/ADT/StringMap.h>

#include <string>
#include <vector>

namespace cuda_tidy {

class Sources;

/// Follows #include lines through a project without preprocessing, so it sees every branch but `#if 0`.
class IncludeScanner {
public:
  IncludeScanner(Sources& sources, PathCache& paths) : sources_(sources), paths_(paths) {}

  /// Fills in `includes` and `usesCuda`. With `searchesTree`, the command also gains the project's folders
  /// that hold headers which it would not find.
  void scan(ProjectUnit& unit, bool searchesTree);

  /// The folders in which a header that was not found would be, if it were added beside others.
  [[nodiscard]] std::vector<std::string> searchedFolders() const;

private:
  struct Include {
    llvm::StringRef name;
    bool quoted = false;
  };
  struct SearchDir {
    std::string path;
    bool quotedOnly = false;
  };
  /// The files of one project, by their last path component.
  using Tree = llvm::StringMap<std::vector<std::string>>;

  const std::vector<Include>& includesOf(llvm::StringRef file);
  llvm::StringRef resolve(Include include, llvm::StringRef includer, const std::vector<SearchDir>& dirs);
  llvm::StringRef existing(llvm::StringRef name, llvm::StringRef folder);
  bool isLibraryHeader(llvm::StringRef name, const CompileCommand& command);
  std::string folderInTree(llvm::StringRef name, llvm::StringRef includer, llvm::StringRef source);

  Sources& sources_;
  PathCache& paths_;
  llvm::StringMap<std::vector<Include>> includes_;
  llvm::StringMap<std::string> roots_;
  llvm::StringMap<Tree> trees_;
  bool missesHeader_ = false;
};

} // namespace cuda_tidy

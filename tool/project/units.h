#pragma once

#include "tool/project/includes.h"
#include "tool/project/project.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringMap.h>

#include <deque>
#include <string>
#include <vector>

namespace cuda_tidy {

/// A project's translation units, and which of them includes what. A unit is scanned only when it matters.
class UnitSet {
public:
  using Units = llvm::SmallVector<ProjectUnit*, 1>;

  UnitSet(Sources& sources, PathCache& paths) : sources_(sources), scanner_(sources, paths) {}

  /// A command that parses like an earlier one of its file becomes that one's twin.
  /// With `searchesTree`, headers that its flags do not lead to are looked for in the project.
  ProjectUnit& add(CompileCommand command, bool searchesTree = false);
  /// Sets aside those of `sources` that exist only to be included.
  void findFragments(const std::vector<ProjectUnit*>& sources);
  void scan(ProjectUnit& unit);

  [[nodiscard]] bool knows(llvm::StringRef file) const { return byFile_.contains(file); }
  /// None for a header or a fragment.
  [[nodiscard]] Units of(llvm::StringRef file) const;
  /// Without the fragments.
  [[nodiscard]] std::vector<ProjectUnit*> all();
  /// A unit that includes `file`, by preference a CUDA one nearby. Null if none does.
  ProjectUnit* includerOf(llvm::StringRef file);
  /// The nearest command in that language that is the project's own. Null if there is none.
  [[nodiscard]] const CompileCommand* nearestCommand(llvm::StringRef file, Language language) const;

  [[nodiscard]] std::vector<std::string> searchedFolders() const { return scanner_.searchedFolders(); }
  /// Such a file is a program, even if another includes it.
  bool definesMain(llvm::StringRef file);

private:
  [[nodiscard]] bool isFragment(const ProjectUnit* unit) const { return fragments_.contains(unit); }

  Sources& sources_;
  IncludeScanner scanner_;
  std::deque<ProjectUnit> units_;
  llvm::StringMap<Units> byFile_;
  /// Among the units that have been scanned.
  llvm::StringMap<Units> includers_;
  std::vector<ProjectUnit*> unscanned_;
  llvm::DenseSet<const ProjectUnit*> searchingTree_;
  llvm::DenseSet<const ProjectUnit*> fragments_;
};

} // namespace cuda_tidy

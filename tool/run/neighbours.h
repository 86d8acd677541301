#pragma once

#include "engine/ir/facts.h"
#include "tool/project/project.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringSet.h>

namespace cuda_tidy {

/// Finds the other units that can change the findings of the requested ones: those that call them, those that
/// they call, and those that hand their callers memory or errors. It goes by the names in each file's text,
/// so it parses nothing, and errs on the side of too many.
class Neighbours {
public:
  /// How a unit came to be parsed, which decides how far its own neighbours matter.
  enum Role : uint8_t { Caller = 1, Callee = 2, Requested = Caller | Callee };

  Neighbours(Project& project, Sources& sources);

  /// Marks a unit as one to parse.
  void want(size_t unit, Role role);
  /// The units to parse that have not been taken yet.
  std::vector<size_t> takeWanted() { return std::exchange(wanted_, {}); }
  /// Wants the neighbours of each parsed unit. `facts` has an entry for each unit of the project.
  void expand(llvm::ArrayRef<const Unit*> facts);

private:
  /// The units, in the order in which they were added, by an identifier or a symbol.
  using Index = llvm::DenseMap<Symbol, llvm::SmallVector<uint32_t, 2>>;

  /// Adds the identifiers of a unit's source files, without its headers, to the indexes.
  void scan(size_t unit);
  void noteMain(size_t unit);
  bool usesCuda(size_t unit);
  void wantCallers(size_t unit, const Unit& facts);
  void wantCallees(size_t unit, const Unit& facts, bool areSiblings);
  void wantSharers(size_t unit, const Unit& facts);
  /// Calls `visit` with a filter for the units of the same target, and then with one for the others unless it
  /// was satisfied. Those units have been scanned by then.
  void search(size_t unit, llvm::function_ref<bool(llvm::function_ref<bool(size_t)> isInRange)> visit);

  Project& project_;
  Sources& sources_;
  std::vector<uint8_t> roles_;
  std::vector<uint8_t> expanded_;
  std::vector<size_t> wanted_;
  /// Those that were requested outright, rather than as both a caller and a callee.
  llvm::DenseSet<size_t> named_;
  llvm::StringSet<> scannedTargets_;
  bool isAllScanned_ = false;
  std::vector<bool> isScanned_;
  /// From the text: identifiers, and those followed by a parameter list and a body.
  Index mentions_;
  Index bodies_;
  llvm::DenseSet<size_t> touchingState_;
  /// From the facts.
  Index definitions_;
  /// From either.
  llvm::DenseSet<size_t> mains_;
  llvm::StringSet<> targetsWithMain_;
};

} // namespace cuda_tidy

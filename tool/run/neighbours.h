#pragma once

#include "checks/analysis/facts.h"
#include "tool/project/project.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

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
  /// Whether the project has units that cannot touch CUDA, where a function that was not found may be.
  bool hasPlainUnits();

private:
  /// The identifiers of a unit's source files, without its headers.
  struct Names {
    llvm::DenseSet<Symbol> mentioned;
    /// Those followed by a parameter list and a body.
    llvm::DenseSet<Symbol> defined;
    bool touchesState = false;
  };

  const Names& namesOf(size_t unit);
  bool usesCuda(size_t unit);
  void wantCallers(size_t unit, const Unit& facts);
  void wantCallees(size_t unit, const Unit& facts, bool areSiblings);
  /// Visits the units of the same target, and then the others unless `visit` was satisfied by one.
  void search(size_t unit, llvm::function_ref<bool(size_t)> visit);

  Project& project_;
  Sources& sources_;
  std::vector<uint8_t> roles_;
  std::vector<uint8_t> expanded_;
  std::vector<size_t> wanted_;
  llvm::DenseMap<size_t, std::unique_ptr<Names>> names_;
  llvm::DenseSet<size_t> mains_;
  llvm::DenseSet<std::pair<size_t, Symbol>> definitions_;
};

} // namespace cuda_tidy

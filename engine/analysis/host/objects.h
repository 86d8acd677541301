#pragma once

#include "engine/analysis/core/memory.h"
#include "engine/ir/program.h"
#include "engine/models/model.h"

#include <unordered_map>

namespace cuda_tidy::host {

/// An allocation, a variable, or whatever an unknown pointer points to.
struct Object {
  Space space = Space::Unknown;
  Family family = Family::Unknown;
  /// The op that allocates it, or that first names the variable.
  Site origin;
  /// A variable's name, in the unit of `origin`.
  Span name;
  TermId bytes = undefined;
  /// For a container's elements: the address at which `Memory` keeps their size, since that changes.
  TermId sizeCell = undefined;
  bool isArray = false;
  /// Its space comes from what the whole program stores in a global or a member, not from this path.
  bool isInferred = false;
  /// On some path that has run so far.
  bool wasWritten = true;
  bool wasFreed = false;
  bool wasWrittenByKernel = false;

  /// Where it has been pinned, and where its space is no longer known.
  Predicate registered = Predicate::Never;
  Predicate unplaced = Predicate::Never;
  Predicate freed = Predicate::Never;
  Site freedAt;
  /// The number of tests that had been made when it was last freed.
  uint32_t testsBeforeFree = 0;
  /// The results of unseen code that was given it, which may tell where it lies.
  llvm::SmallVector<TermId, 0> answers;
};

/// What a pointer points into, on all the paths in hand.
struct Pointee {
  Space space = Space::Unknown;
  Family family = Family::Unknown;
  /// The allocation, or a use of the variable.
  Site origin;
  /// The variable's name, if it is one.
  Location name;
  bool isArray = false;
  /// It is pageable or pinned, even if `space` cannot say which.
  bool isOnHost = false;
  /// It has been freed on every path.
  Site freed;
};

/// Where a pointer lies in its object.
struct Placement {
  TermId offset;
  TermId bytes;
};

/// What is known of the objects of one run, by their roots.
class Objects {
public:
  Objects(Terms& terms, Memory& memory) : terms_(terms), memory_(memory) {}

  /// Returns the new object's address.
  TermId add(Object object);
  Object& operator[](TermId root) { return objects_[root]; }
  /// Null if nothing is known of it.
  Object* find(TermId root);

  /// The addresses that `pointer` can be, null aside.
  llvm::SmallVector<Alternative, 2> targets(TermId pointer, Predicate reach);
  /// `undefined` unless there is exactly one.
  TermId onlyTarget(TermId pointer, Predicate reach);
  Pointee describe(TermId pointer, Predicate reach);
  /// Nothing if the object's size is not known, or the address lies in a member.
  std::optional<Placement> placementOf(TermId address, Predicate reach, Memory::Time time);

private:
  Pointee describeRoot(TermId root, Predicate reach);
  /// The objects that a root stands for.
  llvm::SmallVector<TermId, 2> membersOf(TermId root);

  Terms& terms_;
  Memory& memory_;
  std::unordered_map<TermId, Object> objects_;
};

} // namespace cuda_tidy::host

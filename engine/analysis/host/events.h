#pragma once

// What the host does with memory and kernels, each time with all that is known on that path. Checks judge
// these.

#include "engine/analysis/core/polynomial.h"
#include "engine/analysis/core/witness.h"
#include "engine/analysis/host/objects.h"

namespace cuda_tidy::host {

/// On the paths `where`, the program goes on only if `holds`. Conditions stay small if these are kept out of
/// them.
struct Guard {
  Predicate where;
  Predicate holds;
};

/// The values of one run, which its launches refer to.
struct RunValues {
  RunValues() = default;
  RunValues(const RunValues&) = delete;
  RunValues& operator=(const RunValues&) = delete;

  Terms terms;
  Memory memory{terms};
  Objects objects{terms, memory};
  std::vector<Guard> guards;
  /// The least grids that the occupancy API has suggested.
  llvm::SmallVector<TermId, 0> suggestedGrids;
  /// The source text that names each input.
  llvm::DenseMap<TermId, Location> names;
};

/// What holds on the way to an op.
struct Path {
  RunValues* values = nullptr;
  Predicate reach = Predicate::Never;
  /// So do the first of the run's guards.
  size_t guardCount = 0;

  [[nodiscard]] Range rangeOf(TermId value) const;
  /// Looks for values that also take this path.
  [[nodiscard]] std::optional<Witness> findWitness(Question question) const;
};

/// A product, a division or a narrowing conversion.
struct Arithmetic : Path {
  Site site;
  TermId left = undefined;
  TermId right = undefined;
};

/// A call that sets how much dynamic shared memory a kernel may have, or that may do so.
struct SharedLimit {
  Site site;
  /// Null if it is not known.
  const Callee* kernel = nullptr;
  /// It sets some other attribute.
  bool isOther = false;
};

/// One end of a copy.
struct End {
  Pointee memory;
  Claim claim = Claim::Any;
  /// Its position among the call's arguments, or Model::absent.
  int argument = Model::absent;
  /// The bytes from the pointer to the end of its allocation.
  std::optional<Linear> room;
  /// Nothing has been put there yet.
  bool isFresh = false;
};

/// A copy or a memset.
struct Transfer {
  CallPath path;
  const Model* model = nullptr;
  End destination;
  End source;
  std::optional<Linear> bytes;
  bool bytesHaveSizeOf = false;
  /// A kernel wrote the end on the device, and next the host reads the other.
  bool bringsResultsBack = false;
};

/// A use of memory that is on the wrong side or freed.
struct Access {
  enum Actor : uint8_t { Host, Api, Kernel };
  /// For a kernel, its launch.
  CallPath path;
  Actor actor = Host;
  Pointee memory;
  /// The argument that passes it, if one does directly.
  int argument = Model::absent;
  bool writes = false;
  /// Where the kernel does it.
  Site inKernel;
};

/// The host touches memory while work on the GPU may still be using it.
struct Race {
  enum Kind : uint8_t { Reads, Writes, Frees, LeavesScope };
  CallPath path;
  Kind kind = Reads;
  Pointee memory;
  CallPath work;
};

struct Deallocation {
  CallPath path;
  /// What the function frees.
  Family family = Family::Unknown;
  Pointee memory;
};

struct Leak {
  /// Where it is allocated.
  CallPath path;
  Family family = Family::Unknown;
  /// Where the last pointer to it is lost.
  Site lost;
};

struct Launch : Path {
  CallPath path;
  /// Null if it is not known.
  const Callee* kernel = nullptr;
  const Routine* definition = nullptr;
  /// That of its run's memory.
  Memory::Time time = 0;
  std::array<TermId, 3> grid{};
  std::array<TermId, 3> block{};
  TermId sharedBytes = undefined;
  /// An object that is passed by value is given by its address.
  llvm::SmallVector<TermId, 8> arguments;
  bool isInLoop = false;
  bool mayBeCooperative = false;
  /// The calls in this run that have set the kernel's limit of shared memory, where they did, and to what.
  llvm::SmallVector<Site, 1> limitCalls;
  Predicate hasOwnLimit = Predicate::Never;
  TermId ownLimit = undefined;
  /// The allocations that it is given which nothing has written.
  llvm::SmallVector<TermId, 2> unwritten;
};

struct Events {
  std::vector<Transfer> transfers;
  std::vector<Access> accesses;
  std::vector<Race> races;
  std::vector<Deallocation> deallocations;
  std::vector<Leak> leaks;
  std::vector<Launch> launches;
  std::vector<SharedLimit> sharedLimits;
  std::vector<Arithmetic> arithmetic;

  void append(const Events& more);
};

} // namespace cuda_tidy::host

#pragma once

// What the host does with memory and kernels, each time with all that is known on that path. Checks judge
// these.

#include "engine/analysis/core/polynomial.h"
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
  /// The source text that names each input.
  llvm::DenseMap<TermId, Location> names;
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

struct Launch {
  CallPath path;
  /// Null if it is not known.
  const Callee* kernel = nullptr;
  const Routine* definition = nullptr;
  /// What the terms belong to, and its memory's time at the launch.
  RunValues* values = nullptr;
  Memory::Time time = 0;
  /// What holds on the way to it, besides the first `guardCount` guards.
  Predicate reach = Predicate::Never;
  size_t guardCount = 0;
  std::array<TermId, 3> grid{};
  std::array<TermId, 3> block{};
  TermId sharedBytes = undefined;
  /// An object that is passed by value is given by its address.
  llvm::SmallVector<TermId, 8> arguments;
  bool isInLoop = false;

  [[nodiscard]] Range rangeOf(TermId value) const;
};

struct Events {
  std::vector<Transfer> transfers;
  std::vector<Access> accesses;
  std::vector<Race> races;
  std::vector<Deallocation> deallocations;
  std::vector<Leak> leaks;
  std::vector<Launch> launches;
  /// The cudaFuncSetAttribute calls that were reached, each with its kernel; null where that is not known.
  std::vector<std::pair<Site, const Callee*>> kernelAttributes;

  void append(const Events& more);
};

} // namespace cuda_tidy::host

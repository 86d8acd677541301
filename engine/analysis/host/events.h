#pragma once

// What the program does with memory, each time with all that is known on that path. Checks judge these.

#include "engine/analysis/host/state.h"

namespace cuda_tidy::memory {

/// An op, and the calls that led to it, innermost first.
struct Trace {
  Site site;
  std::vector<Site> calls;
};

/// What a pointer points into.
struct Memory {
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

/// One end of a copy.
struct End {
  Memory memory;
  Claim claim = Claim::Any;
  /// Its position among the call's arguments, or ApiFunction::absent.
  int argument = ApiFunction::absent;
  /// The bytes from the pointer to the end of its allocation.
  std::optional<Linear> room;
  /// Nothing has been put there yet.
  bool isFresh = false;
};

/// A copy or a memset.
struct Transfer {
  Trace trace;
  const ApiFunction* api = nullptr;
  End destination;
  End source;
  std::optional<Linear> bytes;
  bool bytesHaveSizeOf = false;
  /// A kernel wrote the end on the device, and next the host reads the other.
  bool bringsResultsBack = false;
};

/// A use of memory that is on the wrong side, freed, or busy.
struct Access {
  enum Actor : uint8_t { Host, Api, Kernel };
  /// For a kernel, its launch.
  Trace trace;
  Actor actor = Host;
  Memory memory;
  /// The argument that passes it, if one does directly.
  int argument = ApiFunction::absent;
  bool writes = false;
  /// Where the kernel does it.
  Site inKernel;
};

/// The host touches memory while work on the GPU may still be using it.
struct Race {
  enum Kind : uint8_t { Reads, Writes, Frees, LeavesScope };
  Trace trace;
  Kind kind = Reads;
  Memory memory;
  Trace work;
};

struct Deallocation {
  Trace trace;
  /// What the function frees.
  Family family = Family::Unknown;
  Memory memory;
};

struct Leak {
  /// Where it is allocated.
  Trace trace;
  Family family = Family::Unknown;
  /// Where the last pointer to it is lost.
  Site lost;
};

struct Launch {
  Trace trace;
  /// Null if it is not known.
  const Callee* kernel = nullptr;
  const Routine* definition = nullptr;
  std::array<Range, 3> grid;
  std::array<Range, 3> block;
  Range sharedBytes;
  std::vector<Range> arguments;
  /// The block is a number of elements divided by the grid, rounded up.
  bool blockLooksLikeGrid = false;
  /// Where the kernel uses extern __shared__ memory, if the launch gives it none.
  Site usesMissingShared;

  /// The last thread goes past the end of an allocation.
  struct Overrun {
    Site access;
    Memory memory;
    int64_t end = 0;
    int64_t bytes = 0;
  };
  std::optional<Overrun> overrun;
  /// Each thread handles one element, and the kernel is told of more elements than it has threads.
  struct Shortfall {
    Site guard;
    int64_t threads = 0;
    int64_t elements = 0;
  };
  std::optional<Shortfall> shortfall;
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
};

} // namespace cuda_tidy::memory

#pragma once

// What a library's function or type promises. docs/models.md describes the text that a model is read from.

#include "engine/ir/facts.h"

#include <bitset>

namespace cuda_tidy {

enum class Effect : uint8_t {
  None,
  Allocate,
  Free,
  /// A method returns the memory that its object owns.
  Elements,
  /// A method returns one of its object's sizes, or a function reads a size from text.
  Size,
  /// Makes pageable memory pinned, or undoes that.
  Register,
  Unregister,
  /// Asks where a pointer points, so the program can take any answer.
  Inspect,
  Copy,
  /// A copy described by a cudaMemcpy3DParms, or by one of the driver's CUDA_MEMCPY structures.
  CopyByParameters,
  CopyByDescriptor,
  Fill,
  /// Host code reads or writes memory.
  HostAccess,
  Launch,
  SetKernelAttribute,
  /// Writes the handle of a kernel, or a grid and a block that suit it.
  KernelHandle,
  Occupancy,
  /// Waits for the stream or the event, or for everything if it names neither.
  Synchronize,
  /// Waits, and frees everything.
  Reset,
  /// Makes one stream wait for another's work.
  OrderStreams,
  RecordEvent,
  /// Work is recorded from now on, not run.
  BeginCapture,
  EndCapture,
  InstantiateGraph,
  LaunchGraph,
  TakeLastError,
  PeekLastError,
  /// Turns a status into text. Its own status is of no interest.
  DescribeError,
  /// Ends the program with the status in its first argument.
  Exit,

  // In device code.

  /// All threads of the block wait here, and get one result.
  Barrier,
  /// A barrier if its group turns out to hold the whole block.
  GroupBarrier,
  /// It has barriers inside.
  BlockPrimitive,
  /// Lanes of a warp meet here.
  Warp,
  /// Each reads the value of the lane that it names, of the one that far above or below it, or of the one
  /// that differs in those bits.
  Shuffle,
  ShuffleDown,
  ShuffleUp,
  ShuffleXor,
  VoteAny,
  VoteAll,
  /// It orders a thread's own accesses, and makes no thread wait.
  Fence,
  /// A copy into shared memory that lands by the time that the thread waits for it.
  AsyncCopy,
  AsyncWait,
  /// It may order threads in ways that are not modelled.
  Opaque,
  /// Constructs a block primitive on this shared memory.
  BlockStorage,
  Atomic,
  /// An atomic that does not read what was there.
  Exchange,
  Load,
  Store,
  ThreadRank,
  BlockSize,
  GridRank,
  GridSize,
  ThreadIndex,
  BlockIndex,
  /// Returns the block's group.
  BlockGroup,
  /// Writes the thread's lane through its argument.
  Lane,
  /// Returns its arguments as x, y, z and w.
  Vector,
  Trap,
  /// It orders nothing, and its result is unknown.
  Inert,

  // Of a type.

  /// It has the methods of std::vector, or some of them.
  Container,
  /// It only wraps a pointer.
  Pointer,
};

enum class Attribute : uint8_t {
  /// It returns before its work is done.
  Async,
  /// The memory that it allocates has contents.
  Initialized,
  /// Correct programs see it fail: it polls, probes the machine or gives a hint.
  MayFail,
  /// Its failure is routine, and yet the runtime records it as the last error.
  Optional,
  /// It destroys a handle.
  Releases,
  /// It puts kernels of its own into the caller's object file, and fetches the last error after them.
  HasKernels,
  MayWait,
  /// Given two raw pointers first, it reads that range on the host.
  WalksRange,
  /// In a kernel, it uses the memory that its pointer arguments point to.
  Dereferences,
  /// In a kernel, its result depends only on its arguments.
  Pure,
  ChangesGraphs,
  /// When a function that it is given runs.
  CallsFromPython,
  StartsThread,
  KeepsCallback,
  /// It hands out a tensor's memory.
  TensorData,
  /// It returns a tensor that is on the CPU unless its options say otherwise, or one on its object's device.
  MakesTensor,
  SameDevice,
  /// It returns a tensor of the same sizes as its first.
  SameShape,
  /// A launch whose blocks all run at once.
  Cooperative,
  /// A barrier of the whole grid.
  GridWide,
  /// It constructs an object that selects a device for as long as it lives.
  DeviceGuard,
  /// It selects a device, or asks which one is selected.
  DeviceChoice,
  /// Of a container: there is nothing past its last element. It maps keys to elements.
  Exact,
  Map,
  /// Of a pointer: it frees what it points to.
  Owning,
  Count,
};

/// Who must free an allocation.
enum class Family : uint8_t { Unknown, Malloc, New, Device, Pinned, Stream, Event, Array, Variable };

/// What a copy takes one of its ends to be.
enum class Claim : uint8_t { Any, Host, Device };

struct Model {
  /// Without the _v2, _ptds and _ptsz that the headers' macros add.
  std::string name;
  /// It comes from the settings, and so counts for more than the function's body.
  bool isFromUser = false;
  Effect effect = Effect::None;
  std::bitset<static_cast<size_t>(Attribute::Count)> attributes;

  /// Positions among a call's arguments, where a method's object is the first; `absent` if there is none.
  static constexpr int absent = -1;
  /// What is written, freed or registered. For an allocation, where its pointer goes if it is not returned.
  int destination = absent;
  int source = absent;
  int bytes = absent;
  /// A factor of `bytes`.
  int count = absent;
  /// A cudaMemcpyKind.
  int kind = absent;
  /// Added to the address of the end that is a symbol.
  int offset = absent;
  int stream = absent;
  int event = absent;
  int graph = absent;
  /// A structure that holds the arguments of a copy or a launch.
  int parameters = absent;
  int kernel = absent;
  int grid = absent;
  int block = absent;
  int sharedBytes = absent;
  /// The first of the kernel's arguments, or an array of their addresses.
  int arguments = absent;
  int argumentList = absent;
  /// Which of a kernel's attributes is set, and to what. For a warp's call, the lane or the condition.
  int attribute = absent;
  int value = absent;
  /// Where an allocation's pitch goes, and the bytes in a row.
  int pitch = absent;
  int mask = absent;
  int width = absent;

  Space space = Space::Unknown;
  Family family = Family::Unknown;
  /// For a copy without a kind: what its name says about each end.
  Claim to = Claim::Any;
  Claim from = Claim::Any;
  /// That end is a __device__ variable or a CUDA array, not a pointer.
  enum class Special : uint8_t { None, ToSymbol, FromSymbol, ToArray, FromArray, PitchedPointer };
  Special special = Special::None;
  /// The toolkit whose major version removed it, or 0.
  uint8_t removedIn = 0;
  /// The template argument that is a container's allocator, or `absent`.
  int allocator = absent;

  [[nodiscard]] bool has(Attribute attribute) const {
    return attributes.test(static_cast<size_t>(attribute));
  }
  [[nodiscard]] bool hasHostEffect() const { return effect != Effect::None && effect <= Effect::Exit; }

  [[nodiscard]] bool isOfType() const { return effect >= Effect::Container; }
  [[nodiscard]] bool failsRoutinely() const { return has(Attribute::MayFail) || has(Attribute::Optional); }
};

inline Effect effectOf(const Model* model) { return model ? model->effect : Effect::None; }
inline bool has(const Model* model, Attribute attribute) { return model && model->has(attribute); }

/// Adds what `description` says to the model. An effect that it already has stays. Throws UserError.
void describe(Model& model, llvm::StringRef description);

/// Moves each position along by one, for a method.
void countObjectAsArgument(Model& model);

/// Why a model, whose positions do not count an object, cannot be that of `callee`; empty if it can.
std::string misfitOf(const Model& model, const Callee& callee);

/// The ends that a cudaMemcpyKind claims, source first; and the name of the kind for such ends.
std::pair<Claim, Claim> claimsOfKind(int64_t kind);
llvm::StringRef kindName(Claim from, Claim to);

} // namespace cuda_tidy

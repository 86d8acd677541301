#pragma once

// The one description of the CUDA API, and of the C library's memory functions.

#include "engine/ir/facts.h"

namespace cuda_tidy {

/// A library's status type.
struct StatusType {
  /// The enumeration's name, or its typedef's if it has none.
  llvm::StringRef tag;
  llvm::StringRef name;
  llvm::StringRef library;
  llvm::StringRef success;
  llvm::StringRef header;
  /// The function that turns a status into text, where there is one that returns it.
  llvm::StringRef describe;
};

inline constexpr uint8_t runtimeStatus = 1;

/// A nonzero number for each status type, by its tag or its name; 0 for other types.
uint8_t statusKind(llvm::StringRef typeName);
/// The kind of status that has this enumerator for success, or 0.
uint8_t statusKindOfSuccess(llvm::StringRef enumerator);
const StatusType& statusType(uint8_t kind);

enum class Effect : uint8_t {
  None,
  Allocate,
  Free,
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
  LaunchByConfig,
  /// cudaFuncSetAttribute
  SetKernelAttribute,
  /// Waits for the stream, or for everything if it names none.
  Synchronize,
  /// Waits, and frees everything.
  Reset,
  /// Makes one stream wait for another's work.
  OrderStreams,
  /// Work is recorded from now on, not run.
  BeginCapture,
  EndCapture,
  TakeLastError,
  PeekLastError,
  /// Turns a status into text. Its own status is of no interest.
  DescribeError,
  /// Ends the program with the status in its first argument.
  Exit,
};

/// Who must free an allocation.
enum class Family : uint8_t { Unknown, Malloc, New, Device, Pinned, Stream, Event, Array, Variable };

/// What a copy takes one of its ends to be.
enum class Claim : uint8_t { Any, Host, Device };

struct ApiFunction {
  /// Without the _v2, _ptds and _ptsz that the headers' macros add.
  llvm::StringRef name;
  Effect effect = Effect::None;

  /// Argument positions; `absent` if there is none.
  static constexpr int absent = -1;
  /// For `destination` in an allocation: the pointer is returned.
  static constexpr int returned = -2;
  /// What is written, freed or registered; for an allocation, where its pointer goes.
  int destination = absent;
  int source = absent;
  int bytes = absent;
  /// A factor of `bytes`.
  int count = absent;
  /// A cudaMemcpyKind.
  int kind = absent;
  int stream = absent;
  /// Added to the address of the end that is a symbol.
  int offset = absent;

  Space space = Space::Unknown;
  Family family = Family::Unknown;
  /// For a copy without a kind: what its name says about each end.
  Claim to = Claim::Any;
  Claim from = Claim::Any;
  /// That end is a __device__ variable or a CUDA array, not a pointer.
  enum class Special : uint8_t { None, ToSymbol, FromSymbol, ToArray, FromArray, PitchedPointer };
  Special special = Special::None;
  /// It returns before its work is done.
  bool isAsync = false;
  /// The toolkit whose major version removed it, or 0.
  uint8_t removedIn = 0;
};

const ApiFunction* findApiFunction(llvm::StringRef name);
bool isApiFunction(llvm::StringRef name);
/// Whether correct programs see the function fail: it polls, probes the machine or gives a hint.
bool failsRoutinely(llvm::StringRef name);
/// One of those whose failure the runtime also records as its last error, although it can run kernels.
bool isOptionalRequest(llvm::StringRef name);
/// Whether a library function frees memory or destroys a handle.
bool releases(llvm::StringRef name);
/// Whether the name is in the runtime's namespace: cudaMalloc, but not cuda_helper.
bool isRuntimeName(llvm::StringRef name);
/// A quick test that every name of the CUDA libraries and of the thread model passes, and few others do.
bool mayBeCudaName(llvm::StringRef name);
/// Whether it is one of the functions that build and run graphs.
bool isGraphName(llvm::StringRef name);
/// Whether a library function, by its qualified name, puts kernels of its own into the caller's object file.
bool instantiatesKernels(llvm::StringRef name);

/// Whether a library function that a kernel calls uses the memory that its pointer arguments point to.
bool intrinsicDereferences(llvm::StringRef name);

/// The ends that a cudaMemcpyKind claims, source first; and the name of the kind for such ends.
std::pair<Claim, Claim> claimsOfKind(int64_t kind);
llvm::StringRef kindName(Claim from, Claim to);

} // namespace cuda_tidy

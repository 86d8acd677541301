#pragma once

// The one description of the functions and instructions that device code calls.

#include "engine/ir/facts.h"
#include "engine/toolchain/versions.h"

#include <llvm/ADT/SmallVector.h>

namespace cuda_tidy {

enum class Role : uint8_t {
  /// All threads of the block wait here, and get one result.
  Barrier,
  /// A barrier if its first argument turns out to be the block's group.
  GroupBarrier,
  /// It has barriers inside.
  BlockPrimitive,
  /// Lanes of a warp meet here.
  Warp,
  /// Updates what its first argument points to.
  Atomic,
  /// The same, whatever was there.
  Exchange,
  /// Returns what its argument points to.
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
  Exit,
  /// It orders nothing, and its result is unknown.
  Inert,
  /// It may order threads in ways that are not modelled.
  Opaque,
};

struct Intrinsic {
  /// A final `*` stands for any ending.
  llvm::StringRef name;
  Role role = Role::Opaque;
  /// Argument positions; -1 if there is none.
  int8_t mask = -1;
  int8_t width = -1;
  /// The row holds only if the first argument is of this class.
  llvm::StringRef group;

  [[nodiscard]] bool mayOrderThreads() const { return role <= Role::Warp || role == Role::Opaque; }
};

/// Whether a callee's name is the text of inline assembly.
inline bool isAssembly(llvm::StringRef name) { return name.starts_with("asm "); }

/// Null for a function that only computes.
const Intrinsic* findIntrinsic(llvm::StringRef name, llvm::ArrayRef<Argument> arguments);

/// Something that only some architectures can compile.
struct Feature {
  /// A function, where a final `*` stands for any ending; or the parts of an instruction's name.
  llvm::StringRef name;
  llvm::StringRef description;
  Capability first = 0;
  /// 0 if every later one has it.
  Capability last = 0;
  /// It needs a target with the suffix `a` or `f`.
  bool needsSuffix = false;
};

/// What a call of a library function or of inline assembly needs.
llvm::SmallVector<const Feature*, 1> featuresOf(llvm::StringRef name, const Function& function,
                                                const Op& call);

} // namespace cuda_tidy

#pragma once

#include "engine/ir/facts.h"
#include "engine/toolchain/versions.h"

#include <llvm/ADT/SmallVector.h>

namespace cuda_tidy {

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

/// Null for a PTX statement that every architecture has.
const Feature* featureOfInstruction(llvm::StringRef statement);

/// What a call of a library function or of inline assembly needs.
llvm::SmallVector<const Feature*, 1> featuresOf(llvm::StringRef name, const Function& function,
                                                const Op& call);

} // namespace cuda_tidy

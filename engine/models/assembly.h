#pragma once

// What inline PTX does. Its text is a callee's name.

#include "engine/models/model.h"

#include <llvm/ADT/SmallVector.h>

namespace cuda_tidy {

const Model* modelOfAssembly(llvm::StringRef assembly);

/// Each statement without its braces, label and predicate.
llvm::SmallVector<llvm::StringRef> statementsOf(llvm::StringRef assembly);
/// Whether the instruction's name has all the parts of `pattern`, such as "cp.async".
bool hasParts(llvm::StringRef statement, llvm::StringRef pattern);

} // namespace cuda_tidy

#pragma once

#include "tool/fix/rewrite.h"

namespace cuda_tidy {

/// Replaces each file in one step, in the order given, keeping its mode. Throws UserError, before any file is
/// replaced, if one is read-only, has changed since it was read, or cannot be written.
void replaceFiles(llvm::ArrayRef<Rewrite> rewrites);

} // namespace cuda_tidy

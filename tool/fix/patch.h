#pragma once

#include "tool/fix/rewrite.h"

#include <llvm/Support/raw_ostream.h>

namespace cuda_tidy {

/// Writes a unified diff for `git apply` and `patch -p1`, with paths relative to `folder`.
void writePatch(const Rewrite& rewrite, const std::string& folder, llvm::raw_ostream& out);

} // namespace cuda_tidy

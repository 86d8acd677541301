#pragma once

#include "engine/ir/program.h"
#include "engine/models/intrinsics.h"

namespace cuda_tidy::device {

/// What a Call of a library function or of inline assembly means to the block; null if nothing special.
inline const Intrinsic* intrinsicAt(const Program& program, Site call) {
  const Target target = program.target(call);
  if (!target.callee || (!target.isLibrary() && !isAssembly(target.callee->name))) return nullptr;
  return findIntrinsic(target.callee->name, call.function().argumentsOf(call.get()));
}

} // namespace cuda_tidy::device

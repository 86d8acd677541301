#pragma once

#include "engine/ir/program.h"

namespace cuda_tidy {

/// When a function runs whose address is handed to other code.
enum class CallbackUse : uint8_t {
  /// Before the call that is given it returns, as with std::for_each.
  AtOnce,
  /// Whenever Python calls it.
  FromPython,
  OnAnotherThread,
  /// At any later time, also during destruction or exit.
  Later,
  /// When a function that is only declared sees fit.
  InUnseenCode,
  /// The project's own code keeps the address or calls it.
  InProject,
};

/// `reference` is one of a routine's references.
CallbackUse useOfCallback(const Program& program, Site reference);

/// The first reference of `routine` with that use, if any.
Site referenceUsedAs(const Program& program, const Routine& routine, CallbackUse use);

} // namespace cuda_tidy

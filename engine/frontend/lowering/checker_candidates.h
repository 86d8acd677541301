#pragma once

#include "engine/ir/facts.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace clang {
class Sema;
} // namespace clang

namespace cuda_tidy {

/// The macros and functions that are worth a probe, for each kind of status that the unit's code meets.
/// Only the name, the status, the form and the uses are filled in. `textOf` gives a file of the unit.
std::vector<Checker> checkerCandidates(const Unit& unit, clang::Sema& sema,
                                       llvm::function_ref<llvm::StringRef(uint32_t)> textOf);

/// The kind of status that the op returns or, for a launch, leaves behind; otherwise 0.
uint8_t statusOf(const Function& function, const Op& op);

} // namespace cuda_tidy

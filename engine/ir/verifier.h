#pragma once

#include "engine/ir/facts.h"

namespace cuda_tidy {

/// The ways in which the function breaks the rules of facts.h; none if it is well formed.
std::vector<std::string> verify(const Unit& unit, const Function& function);

} // namespace cuda_tidy

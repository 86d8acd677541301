#pragma once

#include "engine/frontend/dialect.h"
#include "engine/ir/facts.h"

#include <functional>

namespace clang {
class Preprocessor;
} // namespace clang

namespace cuda_tidy {

/// Works out, in one parse, which of the build's architectures compile each piece of the project's text.
/// The result adds that to the unit once the file is lowered.
std::function<void(Unit&)> watchArchitectureRegions(clang::Preprocessor& preprocessor,
                                                    const Dialect& dialect);

} // namespace cuda_tidy

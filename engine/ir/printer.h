#pragma once

#include "engine/ir/facts.h"

#include <llvm/Support/raw_ostream.h>

namespace cuda_tidy {

/// "i32", "u64", "bool", "ptr", "status" or "other".
std::string typeName(ScalarType type);
/// "+", "<", "min" and so on.
llvm::StringRef operatorName(Operator operation);
/// "threadIdx.x" and so on, for the `number` of a Builtin op.
std::string builtinName(int64_t number);

/// Writes one op on each line. `textOf` gives the source of a span.
void printFunction(const Unit& unit, const Function& function,
                   llvm::function_ref<llvm::StringRef(Span)> textOf, llvm::raw_ostream& out);

} // namespace cuda_tidy

#pragma once

#include <llvm/Support/JSON.h>

namespace cuda_tidy {

/// llvm::json::parse() for text from outside: nesting that would overflow its stack is an error.
llvm::Expected<llvm::json::Value> parseJson(llvm::StringRef json);

} // namespace cuda_tidy

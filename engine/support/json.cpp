#include "engine/support/json.h"

namespace cuda_tidy {

llvm::Expected<llvm::json::Value> parseJson(llvm::StringRef json) {
  constexpr int deepest = 256;
  int depth = 0;
  bool quoted = false;
  for (size_t i = 0; i < json.size(); ++i) {
    const char c = json[i];
    if (c == '"')
      quoted = !quoted;
    else if (quoted)
      i += c == '\\' ? 1 : 0;
    else if (c == ']' || c == '}')
      --depth;
    else if ((c == '[' || c == '{') && ++depth > deepest)
      return llvm::createStringError("it is nested too deeply");
  }
  return llvm::json::parse(json);
}

} // namespace cuda_tidy

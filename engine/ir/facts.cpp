#include "engine/ir/facts.h"

#include <algorithm>

namespace cuda_tidy {

Symbol wordFor(llvm::StringRef function) {
  auto [scope, last] = function.rsplit("::");
  if (last.empty()) last = scope;
  if (last.starts_with("operator")) last = scope.substr(scope.rfind(':') + 1);
  return symbolOf(last.ltrim('~'));
}

BlockId Function::blockOf(OpId op) const {
  return std::ranges::upper_bound(blocks, op, {}, &Block::end) - blocks.begin();
}

const Op& Function::unconverted(const Op& op) const {
  const Op* source = &op;
  while (source->kind == OpKind::Convert) source = &operand(*source, 0);
  return *source;
}

} // namespace cuda_tidy

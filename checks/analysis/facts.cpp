#include "checks/analysis/facts.h"

#include <algorithm>

namespace cuda_tidy {

BlockId Function::blockOf(OpId op) const {
  return std::ranges::upper_bound(blocks, op, {}, &Block::end) - blocks.begin();
}

const Op& Function::unconverted(const Op& op) const {
  const Op* source = &op;
  while (source->kind == OpKind::Convert) source = &operand(*source, 0);
  return *source;
}

} // namespace cuda_tidy

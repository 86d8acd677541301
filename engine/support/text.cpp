#include "engine/support/text.h"

namespace cuda_tidy {

std::string didYouMean(llvm::StringRef given, llvm::ArrayRef<std::string> known) {
  const std::string* closest = nullptr;
  size_t limit = std::max<size_t>(2, given.size() / 3);
  for (const std::string& candidate : known) {
    const size_t distance = given.edit_distance_insensitive(candidate);
    if (distance > limit || (closest && distance == limit)) continue;
    closest = &candidate;
    limit = distance;
  }
  return closest ? text("; did you mean '{0}'?", *closest) : "";
}

} // namespace cuda_tidy

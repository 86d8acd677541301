#include "engine/frontend/chevrons.h"

namespace cuda_tidy {

std::optional<std::string> joinChevrons(llvm::StringRef text) {
  std::optional<std::string> joined;
  // Joins the pair at `at` with the third of its kind, if only blanks lie between.
  const auto join = [&](size_t at) {
    const size_t third = text.find_first_not_of(" \t", at + 2);
    if (third == llvm::StringRef::npos || text[third] != text[at]) return false;
    if (third == at + 2) return true;
    if (!joined) joined = text.str();
    std::swap((*joined)[at + 2], (*joined)[third]);
    return true;
  };
  for (size_t open = text.find("<<"); open != llvm::StringRef::npos; open = text.find("<<", open + 2)) {
    if (text.take_front(open).rtrim().ends_with("operator") || !join(open)) continue;
    const llvm::StringRef statement = text.take_front(text.find(';', open));
    for (size_t close = statement.find(">>", open); close != llvm::StringRef::npos && !join(close);)
      close = statement.find(">>", close + 2);
  }
  return joined;
}

} // namespace cuda_tidy

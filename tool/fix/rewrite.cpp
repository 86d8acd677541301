#include "tool/fix/rewrite.h"

#include <clang/Tooling/Core/Replacement.h>

namespace cuda_tidy {
namespace {

clang::tooling::Replacements toReplacements(llvm::ArrayRef<Edit> edits) {
  clang::tooling::Replacements replacements;
  for (const auto& [at, replacement] : edits)
    if (llvm::Error error = replacements.add({at.file, at.begin, at.end - at.begin, replacement}))
      throw std::logic_error(toString(std::move(error)));
  return replacements;
}

} // namespace

std::string applyEdits(llvm::StringRef text, llvm::ArrayRef<Edit> edits) {
  std::string result;
  uint32_t done = 0;
  for (const auto& [at, replacement] : edits) {
    result += text.slice(done, at.begin);
    result += replacement;
    done = at.end;
  }
  result += text.substr(done);
  return result;
}

std::vector<Edit> composeEdits(llvm::ArrayRef<Edit> first, llvm::ArrayRef<Edit> second) {
  std::vector<Edit> edits;
  for (const clang::tooling::Replacement& each : toReplacements(first).merge(toReplacements(second)))
    edits.push_back({.location = {.file = each.getFilePath().str(),
                                  .begin = each.getOffset(),
                                  .end = each.getOffset() + each.getLength()},
                     .replacement = each.getReplacementText().str()});
  return edits;
}

std::vector<llvm::ArrayRef<Edit>> editsByFile(llvm::ArrayRef<Edit> edits) {
  std::vector<llvm::ArrayRef<Edit>> groups;
  for (; !edits.empty(); edits = edits.drop_front(groups.back().size()))
    groups.push_back(
        edits.take_while([&](const Edit& edit) { return edit.location.file == edits[0].location.file; }));
  return groups;
}

} // namespace cuda_tidy

#include "tool/fix/format.h"

#include "engine/support/sources.h"
#include "tool/fix/rewrite.h"

#include <clang/Format/Format.h>

namespace cuda_tidy {
namespace {

using clang::tooling::Range;

/// The whole lines that the edits change, as offsets into their `result`. A statement is not split.
std::vector<Range> changedLines(llvm::StringRef result, llvm::ArrayRef<Edit> edits) {
  std::vector<Range> ranges;
  int64_t shift = 0;
  for (const auto& [at, replacement] : edits) {
    // New lines leave their neighbours alone.
    const llvm::StringRef added = llvm::StringRef(replacement).ltrim("\r\n");
    const size_t first = at.begin + shift + (replacement.size() - added.size());
    const size_t last = first + added.rtrim("\r\n").size();
    shift += std::ssize(replacement) - (at.end - at.begin);
    size_t begin = result.find_last_of("\r\n", first) + 1;
    const size_t end = std::min(result.find_first_of("\r\n", last), result.size());
    if (!ranges.empty()) {
      const size_t previous = ranges.back().getOffset() + ranges.back().getLength();
      const llvm::StringRef between = result.slice(previous, begin);
      const llvm::StringRef above = result.slice(ranges.back().getOffset(), previous);
      if (previous >= begin ||
          (between.find_first_of(";{}#") == llvm::StringRef::npos && above.count('(') > above.count(')'))) {
        begin = ranges.back().getOffset();
        ranges.pop_back();
      }
    }
    ranges.emplace_back(begin, end - begin);
  }
  return ranges;
}

std::vector<Edit> formatFile(llvm::ArrayRef<Edit> edits, llvm::StringRef original, std::string* problem) {
  const std::string& file = edits.front().location.file;
  // The fallback style turns formatting off. Given the code, getStyle would guess at Objective-C in a header.
  llvm::Expected<clang::format::FormatStyle> style =
      clang::format::getStyle("file", file, "none", "", nullptr, /*AllowUnknownOptions=*/true,
                              [](const llvm::SMDiagnostic&, void*) {});
  if (!style) {
    const std::string cause = toString(style.takeError());
    if (problem) *problem = llvm::StringRef(cause).trim();
    return edits;
  }
  if (style->DisableFormat) return edits;
  style->LineEnding = clang::format::FormatStyle::LE_DeriveLF;
  style->ReflowComments = clang::format::FormatStyle::RCS_Never;
  const std::string result = applyEdits(original, edits);
  const std::vector<Range> ranges = changedLines(result, edits);
  std::vector<Edit> layout;
  for (const clang::tooling::Replacement& each : clang::format::reformat(*style, result, ranges, file)) {
    Edit edit{
        .location = {.file = file, .begin = each.getOffset(), .end = each.getOffset() + each.getLength()},
        .replacement = each.getReplacementText().str()};
    const auto range = std::ranges::lower_bound(ranges, edit.location.end, {}, [](const Range& lines) {
      return lines.getOffset() + lines.getLength();
    });
    if (range == ranges.end() || edit.location.end < range->getOffset()) continue;
    if (edit.location.begin < range->getOffset()) {
      // Of the space that leads up to a changed line, only its indentation may change.
      if (!llvm::StringRef(edit.replacement).contains('\n')) continue;
      edit.location.begin = range->getOffset();
      edit.replacement.erase(0, edit.replacement.rfind('\n') + 1);
    }
    layout.push_back(std::move(edit));
  }
  return composeEdits(edits, layout);
}

} // namespace

std::vector<Edit> formatted(std::vector<Edit> edits, Sources& sources, std::string* problem) {
  std::ranges::sort(edits);
  std::vector<Edit> result;
  for (const llvm::ArrayRef<Edit> group : editsByFile(edits))
    llvm::append_range(result, formatFile(group, sources.read(group[0].location.file).value_or(""), problem));
  return result;
}

} // namespace cuda_tidy

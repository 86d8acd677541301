#include "tool/fix/patch.h"

#include "engine/support/text.h"

#include <filesystem>

namespace cuda_tidy {
namespace {

constexpr size_t contextLines = 3;

/// With their line ends.
std::vector<llvm::StringRef> linesOf(llvm::StringRef text) {
  std::vector<llvm::StringRef> lines;
  for (; !text.empty(); text = text.substr(lines.back().size()))
    lines.push_back(text.take_front(std::min(text.find('\n'), text.size()) + 1));
  return lines;
}

/// The old lines [begin, end) give way to `added`.
struct Change {
  size_t begin = 0;
  size_t end = 0;
  std::vector<std::string> added;
};

std::vector<Change> changesOf(const Rewrite& rewrite, llvm::ArrayRef<llvm::StringRef> lines) {
  const auto startOf = [&](llvm::StringRef line) {
    return static_cast<uint32_t>(line.data() - rewrite.original.data());
  };
  const auto lineOf = [&](uint32_t offset) -> size_t {
    return std::ranges::upper_bound(lines, offset, {}, startOf) - lines.begin() - 1;
  };
  std::vector<Change> changes;
  for (llvm::ArrayRef<Edit> edits = rewrite.edits; !edits.empty();) {
    Change change{.begin = lineOf(edits.front().location.begin)};
    const uint32_t start = startOf(lines[change.begin]);
    std::vector<Edit> group;
    for (; !edits.empty() && (group.empty() || lineOf(edits.front().location.begin) < change.end);
         edits = edits.drop_front()) {
      change.end = lineOf(edits.front().location.end) + 1;
      group.push_back(edits.front());
      group.back().location.begin -= start;
      group.back().location.end -= start;
    }
    const uint32_t end = startOf(lines[change.end - 1]) + lines[change.end - 1].size();
    const std::string result = applyEdits(llvm::StringRef(rewrite.original).slice(start, end), group);
    const std::vector<llvm::StringRef> all = linesOf(result);
    llvm::ArrayRef<llvm::StringRef> added = all;
    for (; change.begin < change.end && !added.empty() && added.front() == lines[change.begin];
         ++change.begin)
      added = added.drop_front();
    for (; change.begin < change.end && !added.empty() && added.back() == lines[change.end - 1]; --change.end)
      added = added.drop_back();
    if (change.begin == change.end && added.empty()) continue;
    if (changes.empty() || changes.back().end != change.begin) changes.push_back(change);
    changes.back().end = change.end;
    for (const llvm::StringRef line : added) changes.back().added.push_back(line.str());
  }
  return changes;
}

void writeHunk(llvm::ArrayRef<Change> changes, llvm::ArrayRef<llvm::StringRef> lines, int64_t& shift,
               llvm::raw_ostream& out) {
  const size_t begin = changes.front().begin - std::min(changes.front().begin, contextLines);
  const size_t end = std::min(lines.size(), changes.back().end + contextLines);
  int64_t growth = 0;
  for (const Change& change : changes)
    growth += std::ssize(change.added) - static_cast<int64_t>(change.end - change.begin);
  out << text("@@ -{0},{1} +{2},{3} @@\n", begin + 1, end - begin, begin + 1 + shift, end - begin + growth);
  shift += growth;
  const auto write = [&](char mark, llvm::StringRef line) {
    out << mark << line << (line.ends_with("\n") ? "" : "\n\\ No newline at end of file\n");
  };
  size_t line = begin;
  for (const Change& change : changes) {
    for (; line < change.end; ++line) write(line < change.begin ? ' ' : '-', lines[line]);
    for (const std::string& added : change.added) write('+', added);
  }
  for (; line < end; ++line) write(' ', lines[line]);
}

} // namespace

void writePatch(const Rewrite& rewrite, const std::string& folder, llvm::raw_ostream& out) {
  const std::string name = std::filesystem::path(rewrite.file).lexically_relative(folder);
  const std::vector<llvm::StringRef> lines = linesOf(rewrite.original);
  const std::vector<Change> changes = changesOf(rewrite, lines);
  // A tab tells patch where a name with spaces ends.
  out << text("--- a/{0}{1}\n+++ b/{0}{1}\n", name, llvm::StringRef(name).contains(' ') ? "\t" : "");
  int64_t shift = 0;
  for (size_t first = 0, next = 1; next <= changes.size(); ++next)
    if (next == changes.size() || changes[next].begin - changes[next - 1].end > 2 * contextLines)
      writeHunk(llvm::ArrayRef(changes).take_front(next).drop_front(std::exchange(first, next)), lines, shift,
                out);
}

} // namespace cuda_tidy

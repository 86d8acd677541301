#include "tool/report/nolint.h"

#include "engine/support/sources.h"
#include "tool/project/globs.h"
#include "tool/report/comments.h"

#include <clang/Basic/CharInfo.h>
#include <llvm/ADT/StringExtras.h>

namespace cuda_tidy {
namespace {

constexpr llvm::StringLiteral keyword = "NOLINT";

/// Consumes the list, if any, at the start of `rest`.
void readGlobs(llvm::StringRef& rest, Suppression& suppression) {
  llvm::StringRef list = rest.ltrim(" \t");
  if (!list.consume_front("(")) {
    suppression.globs = {"*"};
    return;
  }
  list = list.take_front(list.find_first_of(")\r\n"));
  rest = {list.end(), static_cast<size_t>(rest.end() - list.end())};
  if (!rest.consume_front(")")) suppression.problem = "its list of checks is not closed";
  for (const llvm::StringRef glob : llvm::split(list, ',')) suppression.globs.emplace_back(glob.trim());
  std::ranges::sort(suppression.globs);
}

class SuppressionReader {
public:
  SuppressionReader(const std::string& file, Sources& sources)
      : file_(file), sources_(sources), code_(sources.read(file).value_or("")) {}

  std::vector<Suppression> read() && {
    if (!code_.contains(keyword)) return {};
    for (const llvm::StringRef comment : commentsOf(code_))
      for (llvm::StringRef rest = comment; rest.contains(keyword);) {
        rest = rest.substr(rest.find(keyword));
        readDirective(rest);
      }
    for (Suppression& block : open_) add(std::move(block), "no NOLINTEND with the same checks follows");
    return std::move(found_);
  }

private:
  /// `rest` runs from the keyword to the end of its comment.
  void readDirective(llvm::StringRef& rest) {
    const auto isWord = [](char c) { return clang::isAsciiIdentifierContinue(c); };
    const llvm::StringRef word = rest.take_while(isWord);
    rest = rest.drop_front(word.size());
    if (isWord(code_[offset(word.begin()) - 1])) return;
    Suppression suppression;
    readGlobs(rest, suppression);
    suppression.location = {.file = file_, .begin = offset(word.begin()), .end = offset(rest.begin())};
    suppression.firstLine = suppression.lastLine = line(word.begin());
    const llvm::StringRef kind = word.drop_front(keyword.size());
    if (kind == "NEXTLINE") suppression.firstLine = suppression.lastLine = line(rest.end()) + 1;
    if (kind.empty() || kind == "NEXTLINE")
      add(std::move(suppression));
    else if (kind == "BEGIN")
      open_.push_back(std::move(suppression));
    else if (kind == "END")
      closeBlock(std::move(suppression));
  }

  void closeBlock(Suppression end) {
    const auto begin = std::ranges::find(open_.rbegin(), open_.rend(), end.globs, &Suppression::globs);
    if (begin == open_.rend()) return add(std::move(end), "no NOLINTBEGIN with the same checks comes before");
    begin->lastLine = end.lastLine;
    add(std::move(*begin));
    open_.erase(std::next(begin).base());
  }

  void add(Suppression suppression, llvm::StringRef problem = {}) {
    if (suppression.problem.empty()) suppression.problem = problem;
    found_.push_back(std::move(suppression));
  }

  uint32_t offset(const char* at) const { return at - code_.begin(); }
  uint32_t line(const char* at) const { return sources_.position(file_, offset(at)).line; }

  const std::string& file_;
  Sources& sources_;
  llvm::StringRef code_;
  std::vector<Suppression> open_;
  std::vector<Suppression> found_;
};

} // namespace

Suppressions::Suppressions(const std::string& file, Sources& sources)
    : file_(file), sources_(sources), all_(SuppressionReader(file, sources).read()) {
  for (const auto [index, each] : llvm::enumerate(all_)) {
    if (!each.problem.empty()) continue;
    byLine_.resize(std::max<size_t>(byLine_.size(), each.lastLine + 1));
    for (uint32_t line = each.firstLine; line <= each.lastLine; ++line) byLine_[line].push_back(index);
  }
}

llvm::SmallVector<const Suppression*, 2> Suppressions::hiding(const Finding& finding) const {
  llvm::SmallVector<const Suppression*, 2> found;
  const auto addAt = [&](const std::string& file, uint32_t offset) {
    const size_t line = file == file_ && !byLine_.empty() ? sources_.position(file, offset).line : SIZE_MAX;
    if (line >= byLine_.size()) return;
    for (const uint32_t index : byLine_[line])
      if (llvm::any_of(all_[index].globs,
                       [&](const std::string& glob) { return matchesCheck(glob, finding.check); }))
        found.push_back(&all_[index]);
  };
  addAt(finding.location.file, finding.location.begin);
  // A comment after a call that spans lines sits on its last one.
  addAt(finding.location.file, finding.location.end);
  addAt(finding.highlight.file, finding.highlight.begin);
  addAt(finding.spelling.file, finding.spelling.begin);
  return found;
}

} // namespace cuda_tidy

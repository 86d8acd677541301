#include "engine/edits/statement_edits.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Twine.h>

namespace cuda_tidy {
namespace {

int nestingChange(llvm::StringRef word) {
  if (word == ")") return -1;
  return word == "(" ? 1 : 0;
}

/// Joins edits that touch, since the order of two insertions at one place would be a guess.
std::vector<Edit> joined(std::vector<Edit> edits) {
  std::ranges::stable_sort(edits, {}, [](const Edit& edit) { return edit.location.begin; });
  std::vector<Edit> result;
  for (Edit& edit : edits) {
    if (result.empty() || result.back().location.end != edit.location.begin) {
      result.push_back(std::move(edit));
      continue;
    }
    result.back().location.end = edit.location.end;
    result.back().replacement += edit.replacement;
  }
  return result;
}

} // namespace

std::optional<StatementEdits> StatementEdits::of(const EditableFile& file, size_t first, size_t last,
                                                 bool isBareBody) {
  const llvm::StringRef before = file.word(first - 1);
  if (first == 0 || first > last || file.word(last + 1) != ";") return std::nullopt;
  const llvm::ArrayRef<SourceToken> tokens = file.tokens();
  const Directive* above = file.directiveIn(tokens[first - 1].end, tokens[first].begin);
  // A pragma may apply to the one statement below it.
  const bool isBody = isBareBody || llvm::is_contained({")", "else", "do"}, before) ||
                      (above && above->name == "pragma" && above->operand == "omp");
  if (!isBody && !llvm::is_contained({";", "{", "}", ":"}, before)) return std::nullopt;
  // The last statement of a statement expression is its value.
  if (file.word(last + 2) == "}" && file.word(last + 3) == ")") {
    size_t open = last;
    for (int depth = 1; depth > 0 && open > 0;) {
      --open;
      depth += (file.word(open) == "}" ? 1 : 0) - (file.word(open) == "{" ? 1 : 0);
    }
    if (file.word(open - 1) == "(") return std::nullopt;
  }
  if (file.directiveIn(tokens[first].begin, tokens[last + 1].begin)) return std::nullopt;
  return StatementEdits(file, first, last + 1, isBody);
}

std::vector<Edit> StatementEdits::wrap(size_t first, size_t last, const std::string& name) const {
  const llvm::ArrayRef<SourceToken> tokens = file_->tokens();
  // The preprocessor splits arguments at the commas of a template's.
  bool hasOpenComma = false;
  int depth = 0;
  for (size_t token = first; token <= last; ++token) {
    depth += nestingChange(file_->word(token));
    hasOpenComma |= depth == 0 && file_->word(token) == ",";
  }
  const std::string opening = name + (hasOpenComma ? "((" : "(");
  std::vector<Edit> edits{file_->replace(tokens[first_].begin, tokens[first].begin, opening)};

  // Lines that were aligned with the arguments stay so.
  size_t open = first;
  while (open < last && file_->word(open) != "(") ++open;
  const size_t column = tokens[open].end - file_->startOfLine(tokens[open].end);
  for (size_t token = open + 2; first == first_ && token <= last; ++token)
    if (file_->endOfLineAfter(token - 1) != none && file_->indentAt(tokens[token].begin).size() == column)
      edits.push_back(
          file_->replace(tokens[token].begin, tokens[token].begin, std::string(opening.size(), ' ')));

  const uint32_t end = last + 1 == semicolon_ ? tokens[last].end : tokens[semicolon_].begin;
  edits.push_back(file_->replace(tokens[last].end, end, hasOpenComma ? "))" : ")"));
  return finish(std::move(edits), "");
}

std::vector<Edit> StatementEdits::append(const std::string& statement) const { return finish({}, statement); }

llvm::StringRef StatementEdits::indentOfHead() const {
  size_t token = first_ - 1;
  for (int depth = nestingChange(file_->word(token)); depth < 0 && token > 0;)
    depth += nestingChange(file_->word(--token));
  return file_->indentAt(file_->tokens()[token].begin);
}

std::vector<Edit> StatementEdits::finish(std::vector<Edit> edits, const std::string& next) const {
  const llvm::ArrayRef<SourceToken> tokens = file_->tokens();
  const auto insert = [&](uint32_t offset, const std::string& added) {
    if (!added.empty()) edits.push_back(file_->replace(offset, offset, added));
  };
  const auto newLine = [&](llvm::StringRef indent) { return (file_->lineEnd() + indent).str(); };
  const uint32_t begin = tokens[first_].begin;
  const uint32_t endAbove = file_->endOfLineAfter(first_ - 1);
  const uint32_t end = file_->endOfLineAfter(semicolon_);
  const bool isOnOwnLines = endAbove != none && !file_->directiveIn(endAbove, begin);

  if (end == none || (needsBraces_ && !isOnOwnLines)) {
    if (needsBraces_) edits.insert(edits.begin(), file_->replace(begin, begin, "{ "));
    insert(tokens[semicolon_].end, (next.empty() ? "" : " " + next) + (needsBraces_ ? " }" : ""));
    return joined(std::move(edits));
  }
  if (!next.empty()) insert(end, newLine(file_->indentAt(begin)) + next);
  if (!needsBraces_) return joined(std::move(edits));

  const std::string outer = newLine(indentOfHead());
  if (file_->breaksBeforeBraces())
    insert(endAbove, outer + "{");
  else
    insert(tokens[first_ - 1].end, " {");
  insert(end, outer + "}");
  const bool continues = file_->word(semicolon_ + 1) == "else" || file_->word(first_ - 1) == "do";
  if (continues && !file_->breaksBeforeBraces() &&
      file_->text().slice(end, tokens[semicolon_ + 1].begin) == outer)
    edits.push_back(file_->replace(end, tokens[semicolon_ + 1].begin, " "));
  return joined(std::move(edits));
}

} // namespace cuda_tidy

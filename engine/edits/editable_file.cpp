#include "engine/edits/editable_file.h"

#include <clang/Basic/LangOptions.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringExtras.h>

namespace cuda_tidy {
namespace {

constexpr llvm::StringLiteral byteOrderMark = "\xEF\xBB\xBF";

/// `line` starts at the #.
void parseDirective(llvm::StringRef line, Directive& directive) {
  line = line.drop_front().ltrim(" \t");
  directive.name = line.take_while(llvm::isAlpha);
  line = line.substr(directive.name.size()).ltrim(" \t");
  const bool isHeader = line.consume_front("<") || line.consume_front("\"");
  directive.operand = line.take_front(line.find_first_of(isHeader ? ">\"\r\n" : " \t(/\r\n"));
}

} // namespace

EditableFile::EditableFile(std::string path, llvm::StringRef text) : path_(std::move(path)), text_(text) {
  lex();
  learnHabits();
}

void EditableFile::lex() {
  clang::LangOptions language;
  language.CPlusPlus = language.CPlusPlus11 = language.CPlusPlus14 = true;
  language.LineComment = language.RawStringLiterals = true;
  clang::Lexer lexer({}, language, text_.begin(), text_.begin(), text_.end());
  lexer.SetCommentRetentionState(true);
  std::vector<llvm::StringRef> conditions;
  bool isInDirective = false;
  clang::Token token;
  for (lexer.LexFromRawLexer(token); token.isNot(clang::tok::eof); lexer.LexFromRawLexer(token)) {
    const auto end = static_cast<uint32_t>(lexer.getBufferLocation() - text_.begin());
    const uint32_t begin = end - token.getLength();
    if (token.is(clang::tok::eod)) {
      directives_.back().end = end;
      isInDirective = false;
    } else if (token.is(clang::tok::comment)) {
      comments_.push_back({.begin = begin, .end = end});
    } else if (token.is(clang::tok::hash) && !isInDirective) {
      Directive& directive = directives_.emplace_back(Directive{.begin = begin, .end = end});
      parseDirective(text_.substr(begin), directive);
      directive.isConditional =
          llvm::any_of(conditions, [](llvm::StringRef name) { return name != "ifndef"; });
      if (directive.name.starts_with("if")) conditions.push_back(directive.name);
      if (directive.name == "endif" && !conditions.empty()) conditions.pop_back();
      isInDirective = true;
      lexer.setParsingPreprocessorDirective(true);
    } else if (!isInDirective) {
      tokens_.push_back({.begin = begin, .end = end});
    }
  }
}

void EditableFile::learnHabits() {
  const llvm::StringRef firstBreak = text_.substr(text_.find_first_of("\r\n"));
  if (firstBreak.starts_with("\r")) lineEnd_ = firstBreak.starts_with("\r\n") ? "\r\n" : "\r";
  int breaks = 0;
  llvm::StringRef step;
  for (size_t brace = 1; brace + 1 < tokens_.size(); ++brace) {
    if (word(brace) != "{" || word(brace - 1) != ")") continue;
    const llvm::StringRef outer = indentAt(tokens_[brace].begin);
    const llvm::StringRef inner = indentAt(tokens_[brace + 1].begin);
    if (step.empty() && inner.starts_with(outer)) step = inner.substr(outer.size());
    if (!outer.empty()) breaks += endOfLineAfter(brace - 1) != none ? 1 : -1;
  }
  if (!step.empty()) indentStep_ = step;
  breaksBeforeBraces_ = breaks > 0;
}

size_t EditableFile::tokenAt(uint32_t offset) const {
  return std::ranges::lower_bound(tokens_, offset, {}, &SourceToken::begin) - tokens_.begin();
}

llvm::StringRef EditableFile::word(size_t token) const {
  return token < tokens_.size() ? text_.slice(tokens_[token].begin, tokens_[token].end) : "";
}

size_t EditableFile::closingOf(size_t token) const {
  for (int depth = 0; token < tokens_.size(); ++token) {
    depth += static_cast<int>(word(token) == "(" || word(token) == "{") -
             static_cast<int>(word(token) == ")" || word(token) == "}");
    if (depth <= 0) break;
  }
  return token;
}

size_t EditableFile::endOfStatement(size_t token) const {
  const llvm::StringRef first = word(token);
  if (first == "{") return closingOf(token);
  if (llvm::is_contained({"for", "while", "if", "switch"}, first)) {
    const size_t end = endOfStatement(closingOf(token + (word(token + 1) == "(" ? 1 : 2)) + 1);
    return first == "if" && word(end + 1) == "else" ? endOfStatement(end + 2) : end;
  }
  while (token < tokens_.size() && word(token) != ";") token = closingOf(token) + 1;
  return token;
}

const Directive* EditableFile::directiveIn(uint32_t begin, uint32_t end) const {
  const auto next = std::ranges::lower_bound(directives_, end, {}, &Directive::begin);
  return next != directives_.begin() && std::prev(next)->begin >= begin ? &*std::prev(next) : nullptr;
}

bool EditableFile::isInComment(uint32_t offset) const {
  const auto comment = std::ranges::upper_bound(comments_, offset, {}, &SourceToken::end);
  return comment != comments_.end() && comment->begin < offset;
}

uint32_t EditableFile::startOfLine(uint32_t offset) const {
  const size_t previous = text_.find_last_of("\r\n", offset);
  if (previous != llvm::StringRef::npos) return previous + 1;
  return text_.starts_with(byteOrderMark) ? byteOrderMark.size() : 0;
}

llvm::StringRef EditableFile::restOfLine(uint32_t offset) const {
  return text_.slice(offset, text_.find_first_of("\r\n", offset));
}

llvm::StringRef EditableFile::indentAt(uint32_t offset) const {
  const uint32_t start = startOfLine(offset);
  return text_.slice(start, text_.find_first_not_of(" \t", start));
}

uint32_t EditableFile::endOfLineAfter(size_t token) const {
  const llvm::StringRef rest = restOfLine(tokens_[token].end);
  const uint32_t end = tokens_[token].end + rest.size();
  const bool isLast = token + 1 == tokens_.size() || tokens_[token + 1].begin > end;
  return isLast && !isInComment(end) && !rest.ends_with("\\") ? end : none;
}

uint32_t EditableFile::endOfOpeningComment() const {
  const uint32_t first = std::min(tokens_.empty() ? none : tokens_.front().begin,
                                  directives_.empty() ? none : directives_.front().begin);
  for (const SourceToken& comment : comments_) {
    const uint32_t nextLine = comment.end + restOfLine(comment.end).size() + lineEnd_.size();
    if (nextLine > first) break;
    if (!isInComment(nextLine) && restOfLine(nextLine).trim().empty()) return nextLine;
  }
  return startOfLine(0);
}

} // namespace cuda_tidy

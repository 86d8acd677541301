#pragma once

#include "engine/edits/edit.h"
#include "engine/ir/facts.h"

namespace cuda_tidy {

struct SourceToken {
  uint32_t begin = 0;
  uint32_t end = 0;
};

struct Directive {
  /// From the # to the start of the next line.
  uint32_t begin = 0;
  uint32_t end = 0;
  llvm::StringRef name;
  /// The header without its quotes or brackets; else the first word.
  llvm::StringRef operand;
  /// It lies inside an #if, #ifdef or #elif. An #ifndef is taken to be a guard.
  bool isConditional = false;
};

/// A file as it is written, for making edits that match its habits.
class EditableFile {
public:
  /// A NUL must follow the text.
  EditableFile(std::string path, llvm::StringRef text);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] llvm::StringRef text() const { return text_; }
  /// Without comments and directives.
  [[nodiscard]] llvm::ArrayRef<SourceToken> tokens() const { return tokens_; }
  [[nodiscard]] llvm::ArrayRef<Directive> directives() const { return directives_; }

  /// The index of the first token that starts at or after `offset`.
  [[nodiscard]] size_t tokenAt(uint32_t offset) const;
  /// Empty for an index outside the file.
  [[nodiscard]] llvm::StringRef word(size_t token) const;
  /// The last token of the statement that starts at `token`.
  [[nodiscard]] size_t endOfStatement(size_t token) const;
  /// The last directive that starts in [begin, end), or null.
  [[nodiscard]] const Directive* directiveIn(uint32_t begin, uint32_t end) const;

  /// After a byte order mark, on the first line.
  [[nodiscard]] uint32_t startOfLine(uint32_t offset) const;
  /// Without the line end.
  [[nodiscard]] llvm::StringRef restOfLine(uint32_t offset) const;
  [[nodiscard]] llvm::StringRef indentAt(uint32_t offset) const;
  /// The end of the line, if only comments lie between `token` and it; otherwise `none`.
  [[nodiscard]] uint32_t endOfLineAfter(size_t token) const;
  /// The start of the blank line below a licence or the like, or else of the file.
  [[nodiscard]] uint32_t endOfOpeningComment() const;

  [[nodiscard]] llvm::StringRef lineEnd() const { return lineEnd_; }
  [[nodiscard]] llvm::StringRef indentStep() const { return indentStep_; }
  /// Most braces of its if statements and loops open a line.
  [[nodiscard]] bool breaksBeforeBraces() const { return breaksBeforeBraces_; }

  [[nodiscard]] Edit replace(uint32_t begin, uint32_t end, std::string replacement) const {
    return {.location = {.file = path_, .begin = begin, .end = end}, .replacement = std::move(replacement)};
  }

private:
  void lex();
  void learnHabits();
  /// The bracket that closes the one at `token`; for any other token, itself.
  [[nodiscard]] size_t closingOf(size_t token) const;
  [[nodiscard]] bool isInComment(uint32_t offset) const;

  std::string path_;
  llvm::StringRef text_;
  std::vector<SourceToken> tokens_;
  std::vector<SourceToken> comments_;
  std::vector<Directive> directives_;
  llvm::StringRef lineEnd_ = "\n";
  llvm::StringRef indentStep_ = "  ";
  bool breaksBeforeBraces_ = false;
};

} // namespace cuda_tidy

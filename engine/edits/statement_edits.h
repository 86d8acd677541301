#pragma once

#include "engine/edits/editable_file.h"

#include <optional>

namespace cuda_tidy {

/// The edits of one simple statement. A bare body of an if, else or loop gets braces.
class StatementEdits {
public:
  /// Nothing unless the tokens from `first` to `last` and a semicolon are a whole statement.
  static std::optional<StatementEdits> of(const EditableFile& file, size_t first, size_t last,
                                          bool isBareBody);

  /// Makes the statement `name(TOKENS);` of its tokens from `first` to `last`.
  [[nodiscard]] std::vector<Edit> wrap(size_t first, size_t last, const std::string& name) const;
  /// Adds a statement after it.
  [[nodiscard]] std::vector<Edit> append(const std::string& statement) const;

private:
  StatementEdits(const EditableFile& file, size_t first, size_t semicolon, bool needsBraces)
      : file_(&file), first_(first), semicolon_(semicolon), needsBraces_(needsBraces) {}

  /// `edits` with the braces, if any, and `next` after the statement.
  [[nodiscard]] std::vector<Edit> finish(std::vector<Edit> edits, const std::string& next) const;
  [[nodiscard]] llvm::StringRef indentOfHead() const;

  const EditableFile* file_;
  size_t first_;
  size_t semicolon_;
  bool needsBraces_;
};

} // namespace cuda_tidy

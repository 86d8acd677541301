#pragma once

#include <llvm/ADT/StringRef.h>

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace cuda_tidy {

struct Check;

std::vector<std::string> checkNames();

/// Throws UserError, with a suggestion, unless the check exists.
const Check& requireCheck(llvm::StringRef name);

/// Whether a check's name matches one glob, such as `unchecked-*`.
bool matchesCheck(llvm::StringRef glob, llvm::StringRef check);

/// What a list of globs in clang-tidy's syntax, such as `-*,unchecked-*`, says about each check.
class CheckSelection {
public:
  /// Later globs win. Throws UserError for one that matches no check.
  void add(llvm::StringRef globs);
  void add(const CheckSelection& later);
  /// `otherwise` if no glob matches the check.
  [[nodiscard]] bool selects(std::string_view check, bool otherwise) const;

private:
  std::map<std::string_view, bool> decided_;
};

/// A pattern for paths below a folder. It matches a file or any folder that holds it, at any depth unless
/// it has a slash before its end.
class PathGlob {
public:
  /// Throws UserError for a malformed pattern.
  PathGlob(llvm::StringRef pattern, llvm::StringRef folder);
  [[nodiscard]] bool matches(llvm::StringRef file) const;

private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

} // namespace cuda_tidy

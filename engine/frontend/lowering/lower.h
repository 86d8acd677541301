#pragma once

#include "engine/ir/facts.h"
#include "engine/models/description.h"

#include <clang/Basic/SourceLocation.h>
#include <llvm/ADT/DenseMap.h>

namespace clang {
class Sema;
class SourceManager;
} // namespace clang

namespace cuda_tidy {

class Damage;
class DeferredBodies;
class Directives;

/// Tells the code whose function bodies are skipped from the code that is analysed.
class Libraries {
public:
  Libraries(const clang::SourceManager& sources, std::vector<std::string> toolkitDirs)
      : sources_(sources), toolkitDirs_(std::move(toolkitDirs)) {}

  /// True in system, toolkit and third-party headers, except those whose code fetches the last error, and so
  /// may
  /// check launches for the project.
  bool contain(clang::SourceLocation location);

private:
  const clang::SourceManager& sources_;
  std::vector<std::string> toolkitDirs_;
  llvm::DenseMap<clang::FileID, bool> known_;
};

/// A compile error, and whether Clang may have dropped the code around it.
struct ParseError {
  clang::SourceLocation location;
  std::string message;
  std::string help;
  bool losesCode = true;
};

/// With this many errors, the rest are not recorded and no statement is trusted.
inline constexpr size_t parseErrorLimit = 1000;

/// What was learnt about a file while it was parsed, besides its AST.
struct ParseRecord {
  Libraries& libraries;
  DeferredBodies& deferred;
  Damage& damage;
  const Directives& directives;
  const std::vector<ParseError>& errors;
  llvm::ArrayRef<Description> types;
};

/// Turns a parsed translation unit into facts. Templates are instantiated only as far as the project's code
/// needs them, which can add to the errors.
Unit lowerUnit(clang::Sema& sema, const ParseRecord& record);

} // namespace cuda_tidy

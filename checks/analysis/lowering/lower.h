#pragma once

#include "checks/analysis/facts.h"

#include <clang/Basic/SourceLocation.h>

namespace clang {
class Sema;
class SourceManager;
} // namespace clang

namespace cuda_tidy {

/// Whether `location` is in a system, toolkit or third-party header, after macro expansion.
bool isInLibrary(const clang::SourceManager& sources, clang::SourceLocation location);

/// A compile error, and whether Clang may have dropped the code around it.
struct ParseError {
  clang::SourceLocation location;
  std::string message;
  std::string help;
  bool losesCode = true;
};

/// Turns a parsed translation unit into facts. Templates are instantiated only as far as the project's code
/// needs them, which can add to `errors`.
Unit lowerUnit(clang::Sema& sema, const std::vector<ParseError>& errors);

} // namespace cuda_tidy

#pragma once

#include "engine/frontend/dialect.h"
#include "engine/frontend/lowering/lower.h"

#include <clang/Basic/Diagnostic.h>

namespace cuda_tidy {

/// Keeps the errors that nvcc would give too, in words that name the cause.
class ErrorCollector : public clang::DiagnosticConsumer {
public:
  explicit ErrorCollector(const Dialect& dialect) : dialect_(dialect) {}
  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override;

  /// Missing headers come first, as the likely cause of the rest.
  std::vector<ParseError> errors;

private:
  [[nodiscard]] bool isOnlyClangs(const clang::Diagnostic& diagnostic) const;

  const Dialect& dialect_;
  ptrdiff_t missingHeaders_ = 0;
};

} // namespace cuda_tidy

#pragma once

#include "engine/analysis/core/terms.h"

namespace cuda_tidy {

/// Writes terms and predicates as expressions, for dumps and tests. Deep parts are cut short.
class TermPrinter {
public:
  /// `nameOf` may give a term a name of its own, or return nothing.
  explicit TermPrinter(const Terms& terms, std::function<std::string(TermId)> nameOf = {})
      : terms_(terms), nameOf_(std::move(nameOf)) {}

  [[nodiscard]] std::string print(TermId value, int depth = 0) const;
  [[nodiscard]] std::string print(Predicate predicate, int depth = 0) const;

private:
  const Terms& terms_;
  std::function<std::string(TermId)> nameOf_;
};

} // namespace cuda_tidy

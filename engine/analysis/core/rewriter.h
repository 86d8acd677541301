#pragma once

#include "engine/analysis/core/terms.h"

namespace cuda_tidy {

/// Builds terms again with some of their parts replaced, among the same Terms or among others.
class Rewriter {
public:
  /// `replace` gives what stands for a term, or nothing to have it rebuilt from its operands.
  Rewriter(const Terms& from, Terms& to, std::function<std::optional<TermId>(TermId)> replace)
      : from_(from), to_(to), replace_(std::move(replace)) {}

  TermId term(TermId value);
  Predicate condition(Predicate predicate);

private:
  TermId rebuild(TermId value);

  const Terms& from_;
  Terms& to_;
  std::function<std::optional<TermId>(TermId)> replace_;
  llvm::DenseMap<TermId, TermId> terms_;
  llvm::DenseMap<Predicate, Predicate> conditions_;
};

/// Puts in the place of each variable what `replace` gives for it.
Rewriter substitution(Terms& terms, std::function<TermId(TermId)> replace);
/// Puts `replacement` in the place of `variable`.
Rewriter substitution(Terms& terms, TermId variable, TermId replacement);

} // namespace cuda_tidy

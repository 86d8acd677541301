#pragma once

// The one way to ask whether something can happen, and with which values.

#include "engine/analysis/core/terms.h"

#include <map>

namespace cuda_tidy {

/// Values for inputs, a block, a thread and iterations.
struct Witness {
  std::map<TermId, int64_t> values;
  /// The outcomes of those external tests that choose between values.
  std::map<TermId, bool> outcomes;

  /// Nothing if the witness does not decide it.
  [[nodiscard]] std::optional<int64_t> evaluate(const Terms& terms, TermId value) const;
  /// Whether the condition holds, for some outcome of its other external tests.
  [[nodiscard]] bool meets(const Terms& terms, Predicate condition) const;
};

struct Question {
  /// All must hold.
  llvm::SmallVector<Predicate, 8> conditions;
  /// Terms that must get a value too.
  llvm::SmallVector<TermId, 4> wanted;
  /// The values that an input may take. Sizes are positive unless a caller asks about empty ones.
  Range inputs{1, INT32_MAX};
};

/// Tries the values that the code suggests: its constants, their neighbours, and those at which a comparison
/// turns. Nothing that is unknown can help to meet a condition. Finding no witness proves nothing.
std::optional<Witness> findWitness(const Terms& terms, const Question& question);

} // namespace cuda_tidy

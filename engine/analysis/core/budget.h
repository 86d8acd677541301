#pragma once

#include "engine/analysis/core/partial_function.h"
#include "engine/ir/program.h"

#include <set>

namespace cuda_tidy {

/// The reported functions that were analysed only in part.
struct PartialFunctions {
  void note(const Routine& routine, const char* reason) {
    if (routine.isReported)
      all.insert({routine.location(routine.function->span), routine.function->name, reason});
  }
  std::set<PartialFunction> all;
};

/// The steps that one analysis may spend on one function. Running out is recorded, with the reason.
class Budget {
public:
  Budget(PartialFunctions& record, const Routine& routine, size_t steps, const char* reason)
      : routine(&routine), record_(record), limit_(steps), reason_(reason) {}

  /// False once the steps have run out.
  bool spend(size_t steps = 1) {
    const bool wasSpent = isSpent();
    spent_ += steps;
    if (isSpent() && !wasSpent) record_.note(*routine, reason_);
    return !isSpent();
  }
  /// Ends the analysis, because something other than steps ran out.
  void exhaust() { spend(limit_ + 1); }
  /// Records that something is skipped to save steps.
  void skip(const char* reason) { record_.note(*routine, reason); }
  void renew() { spent_ = 0; }

  [[nodiscard]] bool isSpent() const { return spent_ > limit_; }
  [[nodiscard]] size_t spent() const { return spent_; }
  /// Whether less than one part in `parts` has gone.
  [[nodiscard]] bool isUnder(size_t parts) const { return spent_ < limit_ / parts; }

  /// The function that is named in the record.
  const Routine* routine;

private:
  PartialFunctions& record_;
  size_t limit_;
  const char* reason_;
  size_t spent_ = 0;
};

} // namespace cuda_tidy

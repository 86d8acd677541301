#pragma once

#include "engine/analysis/analyses.h"
#include "engine/analysis/core/summaries.h"

namespace cuda_tidy {

/// Finds the paths on which the program has already failed, where no further fault hides anything.
class FailurePaths {
public:
  explicit FailurePaths(Analyses& analyses) : analyses_(analyses) {}

  /// The successor that `block` takes when a status is not success, or an exception was caught; else `none`.
  static BlockId failureEdge(const Function& function, BlockId block);
  /// Whether a Return hands back what usually means failure: false, null, or a number that is not zero.
  static bool looksLikeFailure(const Function& function, const Op& returning);

  /// Every path from the start of `block` aborts, throws or exits with a failure.
  bool dies(const Routine& routine, BlockId block) { return endingOf(routine, block) == Ending::Dies; }
  /// Every path from the start of `block` dies, returns a failure, or reaches lost code that may do either.
  bool fails(const Routine& routine, BlockId block) { return endingOf(routine, block) != Ending::Normal; }
  /// `block` runs only after a failure, whose status the function goes on to return.
  bool passesOnFailure(const Routine& routine, BlockId block);
  /// Whether the call ends the program in a way that is not known to be a failure.
  bool exitsNormally(Site call) const;

private:
  enum class Ending : uint8_t { Normal, Unknown, ReturnsFailure, Dies };

  Ending endingOf(const Routine& routine, BlockId block) {
    const std::vector<Ending>& endings = endings_.of(&routine);
    return endings.empty() ? Ending::Normal : endings[block];
  }
  std::vector<Ending> findEndings(const Routine& routine);
  Ending endingWithin(const Routine& routine, BlockId block);

  Analyses& analyses_;
  Summaries<const Routine*, std::vector<Ending>> endings_{
      [this](const Routine* routine) { return findEndings(*routine); }};
};

} // namespace cuda_tidy

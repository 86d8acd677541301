#pragma once

#include "engine/analysis/analyses.h"
#include "engine/analysis/core/summaries.h"

namespace cuda_tidy {

/// Finds the signs that a program is written to carry on after a call fails. A check that stops there would
/// break a program that works.
class FailureHandling {
public:
  explicit FailureHandling(Analyses& analyses) : analyses_(analyses) {}

  /// For a call or a launch whose failure a fix would react to. With `returns`, it returns the status.
  bool mayBeExpected(Site site, bool returns);

private:
  /// A status that the program reads, or throws away, and carries on.
  struct Tolerated {
    OpId op = 0;
    /// The branch on it, if that is in the same function.
    Site test;
    /// The function's result tells of it.
    bool isReturned = false;
    /// It is the last error, and nothing looks at it.
    bool isCleared = false;
    bool operator==(const Tolerated&) const = default;
  };
  const std::vector<Tolerated>& toleratedIn(const Routine& routine) { return tolerated_.of(&routine); }
  std::vector<Tolerated> findTolerated(const Routine& routine);
  bool isToleratedAround(Site site, bool returns);
  bool isToleratedByCallers(const Routine& routine, int depth);
  /// Whether some other call's failure may still be the last error, which the check of a launch would find.
  bool leavesErrorBehind(const LinkedUnit& unit);

  Analyses& analyses_;
  Summaries<const Routine*, std::vector<Tolerated>> tolerated_{
      [this](const Routine* routine) { return findTolerated(*routine); }};
  llvm::DenseMap<const Routine*, bool> byCallers_;
  std::optional<std::vector<const LinkedUnit*>> leavingErrors_;
};

} // namespace cuda_tidy

#pragma once

#include "engine/analysis/analyses.h"

namespace cuda_tidy {

/// What becomes of a status, over all paths.
struct Fate {
  /// Code branches on it, or hands it to something that is not followed.
  bool isRead = false;
  /// A failure ends the program, or throws.
  bool isFatal = false;
  /// It is returned, or a failure makes the function return one.
  bool isReturned = false;
  /// It is cast to void.
  bool isDiscarded = false;
  /// A branch on it in the function that it arises in.
  Site test;
  /// An assert that reads it.
  Site assertion;
  /// Its assignment to a variable.
  Site stored;
  /// An assignment that replaces it while it is unread.
  Site overwritten;
  /// A later status replaces it unread on some path, although another path reads it.
  bool isOverwrittenOnSomePath = false;
  /// A function that is given it and does nothing with it.
  const Routine* ignoredBy = nullptr;

  [[nodiscard]] bool isUsed() const { return isRead || isReturned; }
  void merge(const Fate& other);
};

/// Follows statuses through variables, parameters and results.
class StatusFlow {
public:
  explicit StatusFlow(Analyses& analyses) : analyses_(analyses) {}

  /// The fate of the value of `site`.
  Fate fateOf(Site site);
  Fate fateOfParameter(const Routine& routine, uint32_t parameter);
  /// Whether the call can return a failure that nothing has dealt with.
  bool mayFail(Site call);

private:
  class Tracker;
  bool mayReturnFailure(const Routine& routine);

  Analyses& analyses_;
  llvm::DenseMap<std::pair<uint32_t, uint32_t>, Fate> parameters_;
  llvm::DenseMap<uint32_t, bool> mayReturnFailure_;
};

} // namespace cuda_tidy

#pragma once

#include "engine/analysis/analyses.h"
#include "engine/analysis/core/summaries.h"

namespace cuda_tidy {

/// What becomes of a status, over all paths.
struct StatusUse {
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
  void merge(const StatusUse& other);
  bool operator==(const StatusUse&) const = default;
};

/// Follows statuses through variables, parameters and results.
class StatusFlow {
public:
  explicit StatusFlow(Analyses& analyses) : analyses_(analyses) {}

  /// What becomes of the value of `site`.
  StatusUse useOf(Site site);
  const StatusUse& useOfParameter(const Routine& routine, uint32_t parameter) {
    return parameters_.of({&routine, parameter});
  }

  /// Whether the call can return a failure that nothing has dealt with.
  bool mayFail(Site call);

private:
  class Tracker;
  bool mayReturnFailure(const Routine& routine);

  Analyses& analyses_;
  using Parameter = std::pair<const Routine*, uint32_t>;
  Summaries<Parameter, StatusUse> parameters_{[this](Parameter each) {
    return each.first->function->hasLostCode ? StatusUse{.isRead = true} : useOf({each.first, each.second});
  }};
  Summaries<const Routine*, bool> returnsFailure_{
      [this](const Routine* routine) { return mayReturnFailure(*routine); }};
};

} // namespace cuda_tidy

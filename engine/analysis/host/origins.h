#pragma once

#include "engine/analysis/analyses.h"

namespace cuda_tidy::host {

/// Says where a global or a member points when the path that set it is not in sight: if everything that the
/// program ever stores there is in one space, so is the value.
class Origins {
public:
  struct Origin {
    Space space = Space::Unknown;
    /// One of the allocations.
    Site site;
  };

  explicit Origins(Analyses& analyses);
  /// For the value that `load` reads. Nothing if it reads no global and no member.
  std::optional<Origin> of(Site load);

private:
  class Search;
  /// Identifies the global or the member that `op` takes the address of; 0 for any other op.
  [[nodiscard]] uint64_t slotOf(const Routine& routine, const Op& op) const;

  Analyses& analyses_;
  llvm::DenseMap<uint64_t, std::vector<Site>> mentions_;
  /// The slots whose mentions no longer include those that only read.
  llvm::DenseSet<uint64_t> sifted_;
  /// For each unit, the first that links with the same others, and so gets the same answers.
  llvm::DenseMap<const LinkedUnit*, const LinkedUnit*> peers_;
  llvm::DenseMap<std::pair<uint64_t, const LinkedUnit*>, Origin> known_;
};

} // namespace cuda_tidy::host

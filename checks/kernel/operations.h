#pragma once

#include "checks/witness_text.h"

namespace cuda_tidy {

/// One run of a product, a division or a narrowing conversion, on the host or in a launched kernel.
class Operation {
public:
  explicit Operation(const host::Arithmetic& event) : path_(&event), left_(event.left), right_(event.right) {}
  Operation(device::LaunchedKernel& kernel, const device::Event& event)
      : path_(&kernel.launch), kernel_(&kernel), event_(&event) {}

  [[nodiscard]] const host::Path& path() const { return *path_; }
  [[nodiscard]] Terms& terms() const { return path_->values->terms; }
  [[nodiscard]] TermId left() const { return kernel_ ? kernel_->term(event_->value) : left_; }
  [[nodiscard]] TermId right() const { return kernel_ ? kernel_->term(event_->second) : right_; }
  [[nodiscard]] bool isUnlaunched() const { return kernel_ && !kernel_->hasLaunch(); }
  /// It and, in a kernel, all that decides whether a thread gets to it.
  [[nodiscard]] llvm::SmallVector<TermId> termsBehind(TermId value) const;
  [[nodiscard]] Range rangeOf(TermId value) const;
  [[nodiscard]] std::optional<Witness> findWitness(Question question) const;
  /// "with n = 5, in thread 3 of block 0, "
  [[nodiscard]] std::string describe(const CheckContext& context, const Witness& witness, TermId value) const;
  void addLaunchNote(Finding& finding) const;

private:
  const host::Path* path_;
  TermId left_ = undefined;
  TermId right_ = undefined;
  device::LaunchedKernel* kernel_ = nullptr;
  const device::Event* event_ = nullptr;
};

/// The runs of each op.
class Operations {
public:
  explicit Operations(Analyses& analyses);
  /// The copies of a header's function and the instances of a template count as one, by where the op is
  /// written.
  [[nodiscard]] llvm::ArrayRef<Operation> at(Site site) const;
  /// One op for each place.
  std::vector<Site> sites;

private:
  llvm::DenseMap<uint64_t, std::vector<Operation>> byPlace_;
};

} // namespace cuda_tidy

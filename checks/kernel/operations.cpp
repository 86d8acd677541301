#include "checks/kernel/operations.h"

#include "engine/analysis/core/ranges.h"
#include "engine/analysis/device/launched_kernels.h"
#include "engine/analysis/device/views.h"
#include "engine/analysis/host/host_runs.h"

namespace cuda_tidy {
namespace {

constexpr size_t mostRuns = 8;
/// A helper such as `divideUp` divides for many callers.
constexpr size_t mostDivisions = 256;

uint64_t keyOf(Site site) {
  const Op& op = site.get();
  return device::placeOf(site.routine->facts(), op.span) + (uint64_t{op.span.end} << 32) +
         (static_cast<uint64_t>(op.operation) << 24) + (static_cast<uint64_t>(op.kind) << 56);
}

} // namespace

llvm::SmallVector<TermId> Operation::termsBehind(TermId value) const {
  llvm::SmallVector<TermId> values =
      kernel_ ? cuda_tidy::termsBehind(*kernel_, *event_) : llvm::SmallVector<TermId>();
  values.push_back(value);
  return values;
}

Range Operation::rangeOf(TermId value) const {
  return kernel_ ? kernel_->rangeAt(*event_, value) : path_->rangeOf(value);
}

std::optional<Witness> Operation::findWitness(Question question) const {
  return kernel_ ? kernel_->findWitness(*event_, std::move(question))
                 : path_->findWitness(std::move(question));
}

std::string Operation::describe(const CheckContext& context, const Witness& witness, TermId value) const {
  const std::string inputs = withInputs(context, *path_, witness, termsBehind(value));
  return kernel_ && kernel_->hasLaunch() ? inputs + "in " + threadOf(*kernel_, witness) + ", " : inputs;
}

void Operation::addLaunchNote(Finding& finding) const {
  if (kernel_ && kernel_->hasLaunch())
    addNote(finding, kernel_->launch.path.site.location(), "the kernel is launched here");
}

Operations::Operations(Analyses& analyses) {
  const auto add = [&](Site site, const Operation& operation) {
    if (!site.routine->isReported || !site.get().span) return;
    std::vector<Operation>& runs = byPlace_[keyOf(site)];
    if (runs.empty()) sites.push_back(site);
    if (runs.size() < (site.get().operation == Operator::Multiply || site.get().kind == OpKind::Convert
                           ? mostRuns
                           : mostDivisions))
      runs.push_back(operation);
  };
  for (const host::Arithmetic& event : analyses.get<host::HostRuns>().arithmetic)
    add(event.site, Operation(event));
  for (device::LaunchedKernel& kernel : analyses.get<device::LaunchedKernels>().all)
    for (const device::Event& event : kernel.trace.arithmetic) add(event.site, Operation(kernel, event));
}

llvm::ArrayRef<Operation> Operations::at(Site site) const {
  const auto found = byPlace_.find(keyOf(site));
  return found == byPlace_.end() ? llvm::ArrayRef<Operation>() : llvm::ArrayRef<Operation>(found->second);
}

} // namespace cuda_tidy

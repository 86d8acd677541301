#include "engine/analysis/host/events.h"

#include "engine/analysis/core/ranges.h"

namespace cuda_tidy::host {

Range Launch::rangeOf(TermId value) const { return cuda_tidy::rangeOf(values->terms, value, reach); }

void Events::append(const Events& more) {
  llvm::append_range(transfers, more.transfers);
  llvm::append_range(accesses, more.accesses);
  llvm::append_range(races, more.races);
  llvm::append_range(deallocations, more.deallocations);
  llvm::append_range(leaks, more.leaks);
  llvm::append_range(launches, more.launches);
  llvm::append_range(kernelAttributes, more.kernelAttributes);
}

} // namespace cuda_tidy::host

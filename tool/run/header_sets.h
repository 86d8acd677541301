#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <string>
#include <vector>

namespace cuda_tidy {

using HeaderSet = std::vector<std::string>;

/// The library headers that one file includes.
struct HeaderDemand {
  HeaderSet headers;
  /// How many parses of it to expect: more than one for a file that is being edited.
  double parses = 1;
};

struct HeaderPlan {
  /// The `existing` sets, then those worth precompiling.
  std::vector<HeaderSet> sets;
  /// For each demand, the set that serves it best, or `sets.size()` for none. A set only serves files that
  /// include all of it.
  std::vector<size_t> choices;
};

/// Picks the sets of headers whose precompiling saves more time than it costs.
HeaderPlan planHeaderSets(llvm::ArrayRef<HeaderDemand> demands, std::vector<HeaderSet> existing,
                          bool hasPrelude);

} // namespace cuda_tidy

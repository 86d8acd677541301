#pragma once

#include "checks/finding.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

namespace cuda_tidy {

// Every list of edits here is for one file, sorted, and free of overlaps.

std::string applyEdits(llvm::StringRef text, llvm::ArrayRef<Edit> edits);

/// The edits that do the work of `first` and then of `second`, whose offsets are into the result of `first`.
std::vector<Edit> composeEdits(llvm::ArrayRef<Edit> first, llvm::ArrayRef<Edit> second);

/// One file's change.
struct Rewrite {
  std::string file;
  std::string original;
  std::vector<Edit> edits;

  [[nodiscard]] std::string result() const { return applyEdits(original, edits); }
};

/// Splits sorted edits of many files.
std::vector<llvm::ArrayRef<Edit>> editsByFile(llvm::ArrayRef<Edit> edits);

} // namespace cuda_tidy

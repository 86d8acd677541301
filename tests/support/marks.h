#pragma once

#include "engine/support/text.h"

#include <llvm/ADT/StringExtras.h>

namespace cuda_tidy {

/// The findings that `source` marks with `// expect: CHECK[, CHECK...]`, each as "file:line check".
inline std::vector<std::string> markedFindings(llvm::StringRef file, llvm::StringRef source) {
  std::vector<std::string> findings;
  size_t number = 0;
  for (const llvm::StringRef line : llvm::split(source, '\n')) {
    ++number;
    for (const llvm::StringRef check : llvm::split(line.split("// expect: ").second, ", "))
      if (!check.empty()) findings.push_back(text("{0}:{1} {2}", file, number, check));
  }
  return findings;
}

} // namespace cuda_tidy

#pragma once

// The comments with which a test's source says what must be found on a line:
//   // expect: CHECK[, CHECK...]
//   // expect: CHECK "words of the message"
//   // known-miss: CHECK        a fault that is not found yet

#include "engine/support/text.h"

#include <llvm/ADT/StringExtras.h>

namespace cuda_tidy {

struct Mark {
  /// "file:line check"
  std::string finding;
  std::string words;
};

inline std::vector<Mark> marksIn(llvm::StringRef file, llvm::StringRef source,
                                 llvm::StringRef kind = "expect") {
  std::vector<Mark> marks;
  size_t number = 0;
  for (const llvm::StringRef line : llvm::split(source, '\n')) {
    ++number;
    const auto [checks, quoted] = line.split(text("// {0}: ", kind)).second.split(" \"");
    for (const llvm::StringRef check : llvm::split(checks, ", "))
      if (!check.empty()) marks.push_back({.finding = text("{0}:{1} {2}", file, number, check)});
    if (!quoted.empty()) marks.back().words = quoted.rsplit('"').first;
  }
  return marks;
}

inline std::vector<std::string> markedFindings(llvm::StringRef file, llvm::StringRef source) {
  std::vector<std::string> findings;
  for (const Mark& mark : marksIn(file, source)) findings.push_back(mark.finding);
  return findings;
}

} // namespace cuda_tidy

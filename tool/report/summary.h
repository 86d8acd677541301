#pragma once

#include "tool/report/report.h"

namespace cuda_tidy {

/// "1 file", "2 files"
std::string counted(size_t count, llvm::StringRef noun);

/// A note on each of the first few functions that were analysed only in part.
void writePartialFunctions(const Report& report, llvm::raw_ostream& out);

/// One line: what was found in how many files, and what was hidden.
void writeSummary(const LintResult& result, size_t hiddenByBaseline, llvm::raw_ostream& out);

/// A table with a row for each check that has findings, the most frequent first.
void writeStatistics(const Report& report, llvm::raw_ostream& out);

} // namespace cuda_tidy

#pragma once

#include "engine/support/sources.h"
#include "tool/run/lint.h"

#include <llvm/Support/raw_ostream.h>

#include <string>

namespace cuda_tidy {

/// What an output format shows.
struct Report {
  const LintResult& result;
  Sources& sources;
  /// Files below this folder are named relative to it.
  std::string root;

  [[nodiscard]] std::string path(llvm::StringRef file) const;
  [[nodiscard]] Position begin(const Location& at) const { return sources.position(at.file, at.begin); }
  [[nodiscard]] Position end(const Location& at) const {
    return sources.position(at.file, std::max(at.begin, at.end));
  }
  /// path:line:column
  [[nodiscard]] std::string place(const Location& at) const;
};

/// Where a location begins and ends, with columns in UTF-16 code units.
std::pair<Position, Position> utf16Range(const Location& at, Sources& sources);

const char* severityName(Severity severity);
/// The message, and below it the help.
std::string messageWithHelp(const Finding& finding);

/// Coloured if the stream has colours enabled.
void writeText(const Report& report, llvm::raw_ostream& out);
void writeJson(const Report& report, llvm::raw_ostream& out);
void writeSarif(const Report& report, llvm::raw_ostream& out);
/// GitHub's workflow commands.
void writeGithub(const Report& report, llvm::raw_ostream& out);
/// GitLab's Code Quality report.
void writeGitlab(const Report& report, llvm::raw_ostream& out);

} // namespace cuda_tidy

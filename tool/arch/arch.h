#pragma once

#include "engine/toolchain/verdict.h"
#include "tool/arch/subject.h"
#include "tool/project/project.h"
#include "tool/project/targets.h"

#include <string>
#include <vector>

namespace llvm {
class raw_ostream;
} // namespace llvm

namespace cuda_tidy {

/// The worst that any subject does on one GPU.
struct TargetVerdict {
  std::string gpu;
  Capability capability = 0;
  Verdict verdict = Verdict::Native;
  bool certain = true;
  std::string reason;
  std::string fix;
  /// To append to the command; empty where no flag helps.
  std::vector<std::string> flags;
};

struct ArchReport {
  std::vector<Subject> subjects;
  std::vector<TargetVerdict> targets;
  /// No GPU was named, so `targets` holds one of every kind.
  bool isSurvey = false;
  std::optional<DriverVersion> driver;
  std::vector<std::string> notices;

  /// Whether the build stops, or fails on a GPU that was asked about.
  [[nodiscard]] bool hasFault() const;
};

/// Judges the flags, else the binaries among the paths, else the database. Throws UserError.
ArchReport judgeArchitectures(const ProjectOptions& project, const TargetOptions& targets);

void writeArchText(const ArchReport& report, llvm::raw_ostream& out);
void writeArchJson(const ArchReport& report, llvm::raw_ostream& out);

} // namespace cuda_tidy

#pragma once

#include "tool/verify/judgement.h"

#include <llvm/Support/raw_ostream.h>

namespace cuda_tidy {

struct VerifyOptions {
  /// Its paths and flags are the user's program; without paths, the fixtures are verified.
  LintOptions lint;
  /// By name; none for all.
  std::vector<std::string> fixtures;
  RunOptions run;
  bool buildOnly = false;
  bool sanitize = false;
};

struct VerifiedProgram {
  std::string name;
  /// Nothing for the user's program.
  std::optional<Fixture> fixture;
  Experiment experiment;
  Judgement judgement;
};

struct Verification {
  Machine machine;
  bool buildOnly = false;
  /// Empty if the machine has problems.
  std::vector<VerifiedProgram> programs;

  /// 0 if all is confirmed, 1 if something is refuted, 2 if it could not run.
  [[nodiscard]] int exitStatus() const;
};

/// Calls `onMachine` before the slow part. Throws UserError.
Verification verify(VerifyOptions options, llvm::function_ref<void(const Machine&)> onMachine);

void writeMachine(const Machine& machine, llvm::raw_ostream& out);
void writeVerificationText(const Verification& verification, llvm::raw_ostream& out);
void writeVerificationJson(const Verification& verification, llvm::raw_ostream& out);

} // namespace cuda_tidy

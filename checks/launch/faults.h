#pragma once

// The parts of launch-config.

#include "checks/witness_text.h"
#include "engine/toolchain/limits.h"

namespace cuda_tidy::host {

struct Limits {
  LaunchLimits of;
  /// " on H100", or nothing for limits that hold everywhere.
  std::string where;
};

struct Fault {
  /// "with n = 5, ", if it needs such inputs.
  std::string inputs;
  /// What follows "launch of 'k' ".
  std::string message;
  std::string help;
  /// The part of the launch to underline, or -1.
  int part = -1;
  Severity severity = Severity::Error;
  bool suggestsSwap = false;
  bool needsAnySize = false;
  Note note;
};

void report(CheckContext& context, const Launch& launch, const Fault& fault);

/// A way for `value` to be over `limit`, as a fault without its words.
struct Excess {
  Fault fault;
  int64_t value = 0;
};
std::optional<Excess> findExcess(const CheckContext& context, const Launch& launch, TermId value,
                                 TermId limit, Predicate when = Predicate::Always);

std::optional<Fault> shapeFault(CheckContext& context, const Launch& launch, const Limits& limits);
std::optional<Fault> emptyGridFault(CheckContext& context, const Launch& launch);
std::optional<Fault> sharedFault(CheckContext& context, const Launch& launch, const Limits& limits);
/// The launch leaves elements out, or is not what the kernel needs.
std::optional<Fault> coverageFault(CheckContext& context, device::LaunchedKernel& kernel);
void checkGridStrideLoops(CheckContext& context, device::LaunchedKernel& kernel);

} // namespace cuda_tidy::host

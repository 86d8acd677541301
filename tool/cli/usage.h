#pragma once

#include "tool/cli/subcommand.h"

#include <string>
#include <vector>

namespace cuda_tidy {

/// One option or positional argument, as its subcommand declares it.
struct OptionUsage {
  /// With their dashes; none for a positional argument.
  std::vector<std::string> names;
  /// What its value is called; empty for a flag.
  std::string value;
  /// The values to offer, where they are known.
  std::vector<std::string> choices;
  std::string description;
  bool repeats = false;

  [[nodiscard]] bool takesPath() const;
  /// "-j, --jobs N"
  [[nodiscard]] std::string spelling() const;
};

/// What the help, the man page and shell completion are made from.
struct Usage {
  const Subcommand& subcommand;
  std::vector<OptionUsage> options;
  bool takesCompilerFlags = false;

  /// What follows the command: "[OPTIONS] [PATH...]"
  [[nodiscard]] std::string synopsis() const;
  /// Null if it takes no positional argument.
  [[nodiscard]] const OptionUsage* positional() const;
};

Usage usageOf(const Subcommand& subcommand);

inline constexpr const char* exitStatusHelp =
    "Exit status: 0 clean, 1 findings, 2 bad usage, bad settings, or a file that could not be analysed.";

std::string helpText(const Usage& usage);

} // namespace cuda_tidy

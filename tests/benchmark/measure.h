#pragma once

#include <string>
#include <vector>

namespace cuda_tidy {

using Command = std::vector<std::string>;

struct Measurement {
  double seconds = 0;
  /// The most that all the processes held at once, with shared pages counted once.
  double peakMiB = 0;
  /// The time of each command.
  std::vector<double> each;
};

/// Runs the commands, `jobs` at a time, with their output dropped. Throws UserError if one cannot start.
Measurement measure(const std::vector<Command>& commands, unsigned jobs, bool withMemory = false);

} // namespace cuda_tidy

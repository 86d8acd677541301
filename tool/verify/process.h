#pragma once

#include <string>
#include <vector>

namespace cuda_tidy {

struct Execution {
  enum class End : uint8_t { Exited, Crashed, TimedOut };
  End end = End::Exited;
  /// If it exited.
  int status = 0;
  /// The end of its standard output and standard error together.
  std::string output;

  [[nodiscard]] bool succeeded() const { return end == End::Exited && status == 0; }
  /// "exit 1"
  [[nodiscard]] std::string ending() const;
};

/// Runs a program in `folder` with no input. Its output passes through the file `log`. Only the main thread
/// can set a limit of `seconds`. Throws UserError if it cannot be started.
Execution execute(const std::vector<std::string>& command, const std::string& folder, const std::string& log,
                  unsigned seconds = 0);

} // namespace cuda_tidy

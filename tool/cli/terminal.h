#pragma once

#include <string>

namespace cuda_tidy {

/// Turns colours on standard output and standard error on or off: "always", "never" or "auto".
void setColor(const std::string& when);

/// Whether the program that read standard output, such as `head`, has gone.
bool isOutputClosed();

/// One line on standard error that is redrawn and finally erased, if that is a terminal.
class ProgressBar {
public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void show(size_t done, size_t total, const std::string& file);

private:
  bool drawn_ = false;
};

} // namespace cuda_tidy

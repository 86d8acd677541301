#pragma once

#include "tool/run/lint.h"

#include <chrono>
#include <string>

namespace cuda_tidy {

struct ServerOptions {
  LintOptions lint;
  /// --baseline
  std::string baseline;
  /// How long typing must pause before a file is linted.
  std::chrono::milliseconds debounce{200};
};

/// Speaks the Language Server Protocol on standard input and output. Returns the exit status.
int serve(ServerOptions options);

} // namespace cuda_tidy

#pragma once

#include <string>

namespace cuda_tidy {

/// While one exists, each worker adds the time that it took, Clang's stages included, to a file in Chrome's
/// format.
class TimeTrace {
public:
  /// Throws UserError.
  explicit TimeTrace(const std::string& path);
  ~TimeTrace();
  TimeTrace(const TimeTrace&) = delete;
  TimeTrace& operator=(const TimeTrace&) = delete;

  /// For a worker that has finished. It does nothing if there is no trace.
  static void addWorker();
};

} // namespace cuda_tidy

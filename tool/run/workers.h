#pragma once

#include <llvm/ADT/FunctionExtras.h>

#include <chrono>
#include <deque>
#include <functional>
#include <list>
#include <string>

namespace cuda_tidy {

/// For this process and its workers: long expressions and long chains of calls are followed recursively.
void enlargeStack();

struct WorkResult {
  std::string output;
  /// Empty on success; otherwise what happened, such as "crashed (Aborted)".
  std::string failure;
};

/// Runs each job in a forked process, so that a crash or a runaway ends that job alone, and so that nothing
/// Clang allocates has to be freed.
class Workers {
public:
  struct Limits {
    unsigned processes = 1;
    unsigned seconds = 0;
    unsigned memoryMiB = 0;
  };
  struct Job {
    /// Runs in the child.
    llvm::unique_function<std::string()> work;
    /// Runs in this process, and may add jobs.
    llvm::unique_function<void(WorkResult)> done;
  };

  Workers(Limits limits, std::function<bool()> isCancelled)
      : limits_(limits), isCancelled_(std::move(isCancelled)) {}
  ~Workers();
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;

  void add(Job job) { waiting_.push_back(std::move(job)); }
  /// Until no job is left. False if it was cancelled.
  bool run();

private:
  struct Process {
    Job job;
    int id = 0;
    int pipe = -1;
    std::chrono::steady_clock::time_point start;
    WorkResult result;
  };

  void start(Job job);
  void enforceLimits(Process& process) const;
  static bool receive(Process& process);
  static void reap(Process& process);

  Limits limits_;
  std::function<bool()> isCancelled_;
  std::deque<Job> waiting_;
  std::list<Process> running_;
};

} // namespace cuda_tidy

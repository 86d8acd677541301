#include "tests/benchmark/measure.h"

#include "engine/support/error.h"
#include "engine/support/text.h"

#include <llvm/Support/Program.h>

#include <atomic>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <thread>

namespace cuda_tidy {
namespace {

using Clock = std::chrono::steady_clock;

double secondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

double descendantsMiB(const std::string& process) {
  double total = 0;
  std::error_code gone;
  for (std::filesystem::directory_iterator task("/proc/" + process + "/task", gone), end; task != end;
       task.increment(gone)) {
    std::ifstream children(task->path() / "children");
    for (std::string child; children >> child;) {
      std::ifstream sizes("/proc/" + child + "/smaps_rollup");
      double kibibytes = 0;
      for (std::string word; sizes >> word;)
        if (word == "Pss:") sizes >> kibibytes;
      total += (kibibytes / 1024) + descendantsMiB(child);
    }
  }
  return total;
}

} // namespace

Measurement measure(const std::vector<Command>& commands, unsigned jobs, bool withMemory) {
  const llvm::ErrorOr<std::string> program = llvm::sys::findProgramByName(commands.front().front());
  if (!program) throw UserError(text("cannot find {0}", commands.front().front()));
  Measurement result{.each = std::vector<double>(commands.size())};
  std::jthread sampler([&](const std::stop_token& stop) {
    for (; withMemory && !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(100)))
      result.peakMiB = std::max(result.peakMiB, descendantsMiB("self"));
  });
  std::atomic<size_t> next = 0;
  const Clock::time_point start = Clock::now();
  {
    std::vector<std::jthread> runners;
    for (unsigned job = 0; job < jobs; ++job)
      runners.emplace_back([&] {
        for (size_t index = next++; index < commands.size(); index = next++) {
          const std::vector<llvm::StringRef> words(commands[index].begin(), commands[index].end());
          const Clock::time_point begin = Clock::now();
          llvm::sys::ExecuteAndWait(*program, words, std::nullopt, {"", "", ""});
          result.each[index] = secondsSince(begin);
        }
      });
  }
  result.seconds = secondsSince(start);
  sampler = {};
  return result;
}

} // namespace cuda_tidy

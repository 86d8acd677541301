#include "tool/run/workers.h"

#include "engine/support/error.h"
#include "engine/support/text.h"
#include "tool/run/time_trace.h"

#include <llvm/Support/raw_ostream.h>

#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <fstream>
#include <malloc.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace cuda_tidy {
namespace {

constexpr int pollMilliseconds = 20;
constexpr int thrownStatus = 3;
constexpr size_t mebibyte = size_t{1} << 20;

/// Clang fills memory quickly, and faulting it in page by page takes a fifth of a parse.
void useHugePages() {
  constexpr size_t reserve = 512 * mebibyte;
  constexpr size_t hugePage = 2 * mebibyte;
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
  void* heap = std::aligned_alloc(hugePage, reserve);
  madvise(heap, reserve, MADV_HUGEPAGE);
  std::free(heap);
}

[[noreturn]] void runChild(Workers::Job& job, int pipe) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit noCore{};
  setrlimit(RLIMIT_CORE, &noCore);
  useHugePages();

  int status = 0;
  llvm::raw_fd_ostream output(pipe, /*shouldClose=*/false, /*unbuffered=*/true);
  try {
    output << job.work();
    TimeTrace::addWorker();
  } catch (const std::exception& error) {
    output << error.what();
    status = thrownStatus;
  }
  _exit(status);
}

size_t residentBytes(int process) {
  size_t totalPages = 0;
  size_t residentPages = 0;
  std::ifstream(text("/proc/{0}/statm", process)) >> totalPages >> residentPages;
  return residentPages * getpagesize();
}

} // namespace

void enlargeStack() {
  rlimit stack{};
  getrlimit(RLIMIT_STACK, &stack);
  // The kernel leaves a gap of 128 MiB below the stack.
  stack.rlim_cur = std::clamp<rlim_t>(120 * mebibyte, stack.rlim_cur, stack.rlim_max);
  setrlimit(RLIMIT_STACK, &stack);
}

Workers::~Workers() {
  for (Process& process : running_) {
    kill(process.id, SIGKILL);
    reap(process);
  }
}

void Workers::start(Job job) {
  std::array<int, 2> ends{};
  const int id = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (id < 0) throw UserError(text("cannot start a process: {0}", std::strerror(errno)));
  if (id == 0) runChild(job, ends[1]);
  close(ends[1]);
  fcntl(ends[0], F_SETPIPE_SZ, mebibyte);
  running_.push_back(
      {.job = std::move(job), .id = id, .pipe = ends[0], .start = std::chrono::steady_clock::now()});
}

void Workers::enforceLimits(Process& process) const {
  if (!process.result.failure.empty()) return;
  if (limits_.seconds != 0 &&
      std::chrono::steady_clock::now() - process.start > std::chrono::seconds(limits_.seconds))
    process.result.failure = text("took more than the time limit of {0} s (--time-limit)", limits_.seconds);
  else if (limits_.memoryMiB != 0 && residentBytes(process.id) > limits_.memoryMiB * mebibyte)
    process.result.failure =
        text("took more than the memory limit of {0} MiB (--memory-limit)", limits_.memoryMiB);
  if (!process.result.failure.empty()) kill(process.id, SIGKILL);
}

/// False at the end of the output.
bool Workers::receive(Process& process) {
  static std::array<char, mebibyte / 4> buffer;
  const ssize_t count = read(process.pipe, buffer.data(), buffer.size());
  if (count > 0) process.result.output.append(buffer.data(), count);
  return count > 0 || (count < 0 && errno == EINTR);
}

void Workers::reap(Process& process) {
  close(process.pipe);
  int status = 0;
  while (waitpid(process.id, &status, 0) < 0 && errno == EINTR) {
  }
  WorkResult& result = process.result;
  if (status == 0 || !result.failure.empty()) return;
  if (WIFSIGNALED(status))
    result.failure = text("crashed ({0})", strsignal(WTERMSIG(status)));
  else
    result.failure =
        WEXITSTATUS(status) == thrownStatus ? "failed: " + result.output : "stopped with an internal error";
}

bool Workers::run() {
  while (!waiting_.empty() || !running_.empty()) {
    if (isCancelled_ && isCancelled_()) return false;
    for (; !waiting_.empty() && running_.size() < limits_.processes; waiting_.pop_front())
      start(std::move(waiting_.front()));
    std::vector<pollfd> pipes;
    for (const Process& process : running_) pipes.push_back({.fd = process.pipe, .events = POLLIN});
    poll(pipes.data(), pipes.size(), pollMilliseconds);
    auto process = running_.begin();
    for (const pollfd& pipe : pipes) {
      if (pipe.revents == 0) enforceLimits(*process);
      if (pipe.revents == 0 || receive(*process)) {
        ++process;
        continue;
      }
      Process finished = std::move(*process);
      process = running_.erase(process);
      reap(finished);
      finished.job.done(std::move(finished.result));
    }
  }
  return true;
}

} // namespace cuda_tidy

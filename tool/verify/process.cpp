#include "tool/verify/process.h"

#include "engine/support/error.h"
#include "engine/support/text.h"

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>

namespace cuda_tidy {
namespace {

constexpr size_t mostOutput = size_t{64} * 1024;

} // namespace

std::string Execution::ending() const {
  if (end == End::Exited) return text("exit {0}", status);
  return end == End::Crashed ? "crash" : "time limit";
}

Execution execute(const std::vector<std::string>& command, const std::string& folder, const std::string& log,
                  unsigned seconds) {
  // LLVM cannot start a program in another folder.
  std::vector<llvm::StringRef> words{"sh", "-c", R"(cd "$0" && exec "$@")", folder};
  llvm::append_range(words, command);
  std::string problem;
  bool didNotStart = false;
  const int status = llvm::sys::ExecuteAndWait("/bin/sh", words, std::nullopt, {"", log, log}, seconds, 0,
                                               &problem, &didNotStart);
  if (didNotStart) throw UserError(text("cannot run {0}: {1}", command.front(), problem));
  Execution execution{.status = status};
  if (status == -2)
    execution.end =
        problem.starts_with("Child timed out") ? Execution::End::TimedOut : Execution::End::Crashed;
  if (const auto output =
          llvm::MemoryBuffer::getFile(log, /*IsText=*/false, /*RequiresNullTerminator=*/false))
    execution.output = (*output)->getBuffer().take_back(mostOutput);
  return execution;
}

} // namespace cuda_tidy

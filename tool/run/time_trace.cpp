#include "tool/run/time_trace.h"

#include "engine/support/error.h"
#include "engine/support/text.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/TimeProfiler.h>

namespace cuda_tidy {
namespace {

constexpr unsigned shortestMicroseconds = 500;

/// Workers inherit it. It appends, and each writes once, so their events do not mix.
std::optional<llvm::raw_fd_ostream> file;

} // namespace

TimeTrace::TimeTrace(const std::string& path) {
  std::error_code error;
  llvm::raw_fd_ostream(path, error).flush();
  if (!error) file.emplace(path, error, llvm::sys::fs::OF_Append);
  if (error) throw UserError(text("cannot write {0}: {1}", path, error.message()));
  file->SetUnbuffered();
  *file << R"([{"ph": "M", "pid": 0, "name": "process_name", "args": {"name": "cuda-tidy"}})";
  llvm::timeTraceProfilerInitialize(shortestMicroseconds, "cuda-tidy");
}

TimeTrace::~TimeTrace() {
  llvm::timeTraceProfilerCleanup();
  *file << "]\n";
  file->clear_error();
  file.reset();
}

void TimeTrace::addWorker() {
  if (!file) return;
  llvm::SmallString<0> written;
  llvm::raw_svector_ostream stream(written);
  llvm::timeTraceProfilerWrite(stream);
  llvm::json::Value trace = llvm::cantFail(llvm::json::parse(written));
  std::string events;
  for (llvm::json::Value& value : *trace.getAsObject()->getArray("traceEvents")) {
    llvm::json::Object& event = *value.getAsObject();
    if (event.getString("ph") != "X" || event.getString("name")->starts_with("Total ")) continue;
    event["pid"] = 0;
    event["tid"] = llvm::sys::Process::getProcessId();
    events += text(",\n{0}", value);
  }
  *file << events;
}

} // namespace cuda_tidy

#include "tool/cli/terminal.h"

#include "engine/support/encoding.h"
#include "engine/support/text.h"

#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/raw_ostream.h>

#include <poll.h>
#include <unistd.h>

namespace cuda_tidy {
namespace {

constexpr const char* eraseLine = "\r\033[K";

} // namespace

void setColor(const std::string& when) {
  const bool wanted = when == "auto" && llvm::sys::Process::GetEnv("NO_COLOR").value_or("").empty();
  for (llvm::raw_ostream* stream : {&llvm::outs(), &llvm::errs()})
    stream->enable_colors(when == "always" || (wanted && stream->has_colors()));
}

bool isOutputClosed() {
  pollfd output{.fd = STDOUT_FILENO};
  return poll(&output, 1, 0) > 0 && (output.revents & (POLLERR | POLLHUP)) != 0;
}

ProgressBar::~ProgressBar() {
  if (drawn_) llvm::errs() << eraseLine;
}

void ProgressBar::show(size_t done, size_t total, const std::string& file) {
  if (total == 0 || !llvm::errs().has_colors()) return;
  constexpr size_t width = 24;
  const size_t filled = width * std::min(done, total) / total;
  // Wrapping is turned off while it is drawn, or a narrow window would fill with copies.
  llvm::errs() << text("{0}\033[?7l[{1}{2}] {3}/{4} {5}\033[?7h", eraseLine, std::string(filled, '='),
                       std::string(width - filled, ' '), done, total,
                       printable(llvm::sys::path::filename(file)));
  drawn_ = true;
}

} // namespace cuda_tidy

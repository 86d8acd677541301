#include "tool/report/report.h"

#include "support/path.h"
#include "support/text.h"

namespace cuda_tidy {

std::string Report::path(llvm::StringRef file) const {
  return (isWithin(file, root) ? file.drop_front(root.size()).ltrim('/') : file).str();
}

std::string Report::place(const Location& at) const {
  const Position position = begin(at);
  return text("{0}:{1}:{2}", path(at.file), position.line, position.column);
}

const char* severityName(Severity severity) {
  constexpr const char* names[] = {"remark", "warning", "error"};
  return names[static_cast<size_t>(severity)];
}

} // namespace cuda_tidy

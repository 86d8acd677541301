#include "tool/report/report.h"

#include "support/encoding.h"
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

Position utf16Position(Sources& sources, llvm::StringRef file, uint32_t offset) {
  const auto [line, column] = sources.position(file, offset);
  const size_t before = utf16Length(sources.line(file, line).take_front(column - 1));
  return {.line = line, .column = static_cast<uint32_t>(before + 1)};
}

std::string messageWithHelp(const Finding& finding) {
  return finding.help.empty() ? finding.message : finding.message + "\nhelp: " + finding.help;
}

const char* severityName(Severity severity) {
  constexpr const char* names[] = {"remark", "warning", "error"};
  return names[static_cast<size_t>(severity)];
}

} // namespace cuda_tidy

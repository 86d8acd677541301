#include "tool/report/report.h"

#include "engine/support/encoding.h"
#include "engine/support/path.h"
#include "engine/support/text.h"

namespace cuda_tidy {

std::string Report::path(llvm::StringRef file) const {
  return (isWithin(file, root) ? file.drop_front(root.size()).ltrim('/') : file).str();
}

std::string Report::place(const Location& at) const {
  const Position position = begin(at);
  return text("{0}:{1}:{2}", path(at.file), position.line, position.column);
}

std::pair<Position, Position> utf16Range(const Location& at, Sources& sources) {
  const auto position = [&](uint32_t offset) {
    Position result = sources.position(at.file, offset);
    result.column = utf16Length(sources.line(at.file, result.line).take_front(result.column - 1)) + 1;
    return result;
  };
  return {position(at.begin), position(std::max(at.begin, at.end))};
}

std::string messageWithHelp(const Finding& finding) {
  return finding.help.empty() ? finding.message : finding.message + "\nhelp: " + finding.help;
}

const char* severityName(Severity severity) {
  constexpr const char* names[] = {"remark", "warning", "error"};
  return names[static_cast<size_t>(severity)];
}

} // namespace cuda_tidy

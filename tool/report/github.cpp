#include "engine/support/encoding.h"
#include "engine/support/text.h"
#include "tool/report/report.h"

namespace cuda_tidy {
namespace {

constexpr llvm::StringLiteral specialInMessage = "%\r\n";
constexpr llvm::StringLiteral specialInProperty = "%\r\n:,";

std::string escaped(llvm::StringRef words, llvm::StringRef special) {
  std::string out;
  for (const char c : words)
    out += special.contains(c) ? text("%{0:X-2}", static_cast<unsigned>(c)) : std::string(1, c);
  return printable(out);
}

} // namespace

void writeGithub(const Report& report, llvm::raw_ostream& out) {
  constexpr const char* levels[] = {"notice", "warning", "error"};
  for (const Finding& finding : report.result.findings) {
    const Location& at = finding.location;
    const auto [begin, end] = utf16Range(at, report.sources);
    out << text("::{0} file={1},line={2},endLine={3},", levels[static_cast<size_t>(finding.severity)],
                escaped(report.path(at.file), specialInProperty), begin.line, end.line);
    if (begin.line == end.line) out << text("col={0},endColumn={1},", begin.column, end.column);
    // GitHub annotates only the first few. The rest are read in the log, which shows the message alone.
    std::string message = text("{0}: {1} [{2}]", report.place(at), finding.message, finding.check);
    for (const Note& note : finding.notes)
      message += text("\n{0}: note: {1}", report.place(note.location), note.message);
    if (!finding.help.empty()) message += "\nhelp: " + finding.help;
    out << "title=cuda-tidy (" << finding.check << ")::" << escaped(message, specialInMessage) << '\n';
  }
}

} // namespace cuda_tidy

#include "engine/support/text.h"
#include "engine/support/encoding.h"
#include "tool/report/report.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Unicode.h>

namespace cuda_tidy {
namespace {

using Color = llvm::raw_ostream::Colors;

/// How many bytes are shown on either side of the caret, so that a generated line cannot fill the screen.
constexpr size_t longestContext = 200;
constexpr size_t tabWidth = 8;

void writeBold(llvm::raw_ostream& out, Color color, llvm::StringRef words) {
  out.changeColor(color, /*Bold=*/true) << printable(words);
  out.resetColor();
}

size_t width(llvm::StringRef shown) { return std::max(0, llvm::sys::unicode::columnWidthUTF8(shown)); }

/// Source text as a terminal should show it.
std::string displayed(llvm::StringRef code) {
  std::string shown;
  for (;;) {
    const size_t tab = code.find('\t');
    shown += printable(code.take_front(tab));
    if (tab == llvm::StringRef::npos) return shown;
    shown.append(tabWidth - (width(shown) % tabWidth), ' ');
    code = code.drop_front(tab + 1);
  }
}

void writeSourceLine(const Report& report, const Location& at, bool underline, llvm::raw_ostream& out) {
  const Position position = report.begin(at);
  const llvm::StringRef whole = report.sources.line(at.file, position.line);
  if (whole.empty()) return;
  const size_t column = position.column - 1;
  const size_t skipped = column - std::min(column, longestContext);
  const llvm::StringRef line = whole.slice(skipped, column + longestContext);
  const std::string number = text("{0,5}", position.line);
  out << number << " | " << displayed(line) << '\n';
  if (!underline) return;
  const size_t first = width(displayed(line.take_front(column - skipped)));
  const size_t last =
      width(displayed(line.take_front(column - skipped + std::max(at.begin, at.end) - at.begin)));
  out.indent(number.size()) << " | ";
  writeBold(out.indent(first), Color::GREEN, "^" + std::string(std::max(last, first + 1) - first - 1, '~'));
  out << '\n';
}

void writeFinding(const Report& report, const Finding& finding, llvm::raw_ostream& out) {
  constexpr Color colors[] = {Color::BLUE, Color::MAGENTA, Color::RED};
  writeBold(out, Color::SAVEDCOLOR, report.place(finding.location) + ": ");
  writeBold(out, colors[static_cast<size_t>(finding.severity)],
            text("{0}: ", severityName(finding.severity)));
  writeBold(out, Color::SAVEDCOLOR, finding.message);
  out << " [" << finding.check << "]\n";

  const Location& marked =
      finding.highlight.file == finding.location.file ? finding.highlight : finding.location;
  if (report.begin(marked).line != report.begin(finding.location).line)
    writeSourceLine(report, finding.location, /*underline=*/false, out);
  writeSourceLine(report, marked, /*underline=*/true, out);

  for (const Note& note : finding.notes) {
    if (!note.location.file.empty()) out << printable(report.place(note.location)) << ": ";
    writeBold(out, Color::CYAN, "note: ");
    out << printable(note.message) << '\n';
  }
  if (finding.help.empty()) return;
  writeBold(out, Color::GREEN, "help: ");
  out << printable(finding.help) << '\n';
}

} // namespace

void writeText(const Report& report, llvm::raw_ostream& out) {
  llvm::ListSeparator blankLine("\n");
  for (const Finding& finding : report.result.findings) writeFinding(report, finding, out << blankLine);
}

} // namespace cuda_tidy

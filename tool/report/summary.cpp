#include "tool/report/summary.h"

#include "engine/support/encoding.h"
#include "engine/support/text.h"

#include <llvm/ADT/StringExtras.h>

#include <set>

namespace cuda_tidy {

std::string counted(size_t count, llvm::StringRef noun) {
  return text("{0} {1}{2}", count, noun, count == 1 ? "" : "s");
}

void writePartialFunctions(const Report& report, llvm::raw_ostream& out) {
  constexpr size_t mostShown = 5;
  const llvm::ArrayRef<PartialFunction> all = report.result.partialFunctions;
  for (const auto& [location, name, reason] : all.take_front(mostShown))
    out << printable(
               text("note: {0}: '{1}' was analysed only in part: {2}", report.place(location), name, reason))
        << '\n';
  if (all.size() > mostShown)
    out << text("note: and {0} more, which --format json lists\n", all.size() - mostShown);
}

void writeSummary(const LintResult& result, size_t hiddenByBaseline, llvm::raw_ostream& out) {
  std::vector<std::string> found;
  for (const Severity severity : {Severity::Error, Severity::Warning, Severity::Remark})
    if (const size_t count = std::ranges::count(result.findings, severity, &Finding::severity))
      found.push_back(counted(count, severityName(severity)));
  out << "Checked " << counted(result.files.size(), "file") << ": "
      << (found.empty() ? "no findings" : llvm::join(found, ", "));
  const auto add = [&](size_t count, const char* what) {
    if (count > 0) out << "; " << count << ' ' << what;
  };
  add(std::ranges::count(result.files, FileStatus::Partial, &FileResult::status), "analysed only in part");
  add(std::ranges::count(result.files, FileStatus::Failed, &FileResult::status), "not analysed");
  std::set<Location> functions;
  for (const PartialFunction& function : result.partialFunctions) functions.insert(function.location);
  add(functions.size(),
      functions.size() == 1 ? "function analysed only in part" : "functions analysed only in part");
  add(result.suppressed, "hidden by NOLINT");
  add(hiddenByBaseline, "hidden by the baseline");
  out << ".\n";
}

void writeStatistics(const Report& report, llvm::raw_ostream& out) {
  struct Row {
    std::string check;
    size_t findings = 0;
    size_t fixable = 0;
    std::set<std::string> files;
  };
  std::vector<Row> rows;
  for (const Finding& finding : report.result.findings) {
    auto row = std::ranges::find(rows, finding.check, &Row::check);
    if (row == rows.end()) row = rows.insert(row, {.check = finding.check});
    ++row->findings;
    row->fixable += llvm::any_of(finding.fixes, [](const Fix& fix) { return fix.certain; }) ? 1 : 0;
    row->files.insert(finding.location.file);
  }
  llvm::sort(rows, [](const Row& a, const Row& b) {
    return std::tie(b.findings, a.check) < std::tie(a.findings, b.check);
  });
  constexpr const char* layout = "{0,8}  {1,5}  {2,7}  {3}\n";
  if (!rows.empty()) out << text(layout, "findings", "files", "fixable", "check");
  for (const Row& row : rows) out << text(layout, row.findings, row.files.size(), row.fixable, row.check);
}

} // namespace cuda_tidy

#include "engine/support/encoding.h"
#include "tool/report/identity.h"
#include "tool/report/report.h"

#include <llvm/Support/JSON.h>

namespace cuda_tidy {

void writeGitlab(const Report& report, llvm::raw_ostream& out) {
  using llvm::json::Object;
  constexpr const char* severities[] = {"info", "major", "critical"};
  llvm::json::OStream json(out, 2);
  json.arrayBegin();
  for (const auto& [finding, fingerprint] : llvm::zip_equal(report.result.findings, fingerprints(report))) {
    const Location& at = finding.location;
    json.value(Object{{"check_name", finding.check},
                      {"description", toUtf8(finding.check + ": " + finding.message)},
                      {"fingerprint", fingerprint},
                      {"severity", severities[static_cast<size_t>(finding.severity)]},
                      {"location", Object{{"path", toUtf8(report.path(at.file))},
                                          {"lines", Object{{"begin", report.begin(at).line},
                                                           {"end", report.end(at).line}}}}}});
  }
  json.arrayEnd();
  out << '\n';
}

} // namespace cuda_tidy

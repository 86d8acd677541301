#include "tool/report/identity.h"

#include "checks/check.h"
#include "engine/support/encoding.h"
#include "engine/support/text.h"
#include "tool/report/comments.h"
#include "tool/report/report.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MD5.h>

namespace cuda_tidy {
namespace {

constexpr size_t longestLine = 4096;
constexpr size_t longestCode = 200;

std::string normalised(llvm::StringRef line) {
  std::string code = line.take_front(longestLine).str();
  for (const llvm::StringRef comment : commentsOf(code))
    code.replace(comment.data() - code.data(), comment.size(), comment.size(), ' ');
  std::erase_if(code, llvm::isSpace);
  return toUtf8(llvm::StringRef(toUtf8(code)).take_front(longestCode));
}

} // namespace

Identity identify(const Finding& finding, const std::string& file, Sources& sources) {
  const Location& at = finding.location;
  // A finding on the build that has no line in a script sits on a database entry or the top of a source
  // file. Which one depends on the machine and on the files that were linted.
  if (finding.function.empty() && finding.check != incompleteAnalysis &&
      (at.end == 0 || at.file.ends_with(".json")))
    return {.check = finding.check, .code = normalised(finding.message)};
  return {.file = toUtf8(file),
          .function = toUtf8(finding.function),
          .check = finding.check,
          .code = normalised(sources.line(at.file, sources.position(at.file, at.begin).line))};
}

std::vector<std::string> fingerprints(const Report& report) {
  std::map<Identity, size_t> seen;
  std::vector<std::string> hashes;
  for (const Finding& finding : report.result.findings) {
    const Identity id = identify(finding, report.path(finding.location.file), report.sources);
    const std::string key =
        text("{0}\n{1}\n{2}\n{3}\n{4}", id.file, id.function, id.check, id.code, seen[id]++);
    hashes.emplace_back(llvm::MD5::hash(llvm::arrayRefFromStringRef(key)).digest());
  }
  return hashes;
}

} // namespace cuda_tidy

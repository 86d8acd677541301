#include "checks/check.h"
#include "engine/support/encoding.h"
#include "engine/support/text.h"
#include "tool/report/check_page.h"
#include "tool/report/identity.h"
#include "tool/report/report.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

namespace cuda_tidy {
namespace {

using llvm::json::Array;
using llvm::json::Object;

constexpr const char* schema =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
constexpr const char* rootId = "%SRCROOT%";
constexpr size_t longestDescription = 1024;

/// A list of one; `Array{object}` would copy it.
Array only(Object object) {
  Array list;
  list.push_back(std::move(object));
  return list;
}

/// In SARIF, {0} is a placeholder and [a](b) a link.
Object message(llvm::StringRef words) {
  const bool looksLikeLink = words.contains("](");
  std::string escaped;
  for (const char c : toUtf8(words)) {
    if (c == '{' || c == '}') escaped += c;
    if (looksLikeLink && (c == '[' || c == ']' || c == '\\')) escaped += '\\';
    escaped += c;
  }
  return Object{{"text", std::move(escaped)}};
}

Object rule(const Check& check) {
  const std::string page = checkPage(check);
  const llvm::StringRef opening = llvm::StringRef(check.page).ltrim().split("\n\n").first;
  const std::string description = llvm::join(llvm::split(opening.take_front(longestDescription), '\n'), " ");
  return Object{{"id", std::string(check.name)},
                {"shortDescription", Object{{"text", std::string(check.summary)}}},
                {"fullDescription", Object{{"text", toUtf8(description)}}},
                {"help", Object{{"text", page}, {"markdown", page}}},
                {"defaultConfiguration", Object{{"enabled", check.onByDefault}, {"level", "warning"}}},
                {"properties", Object{{"tags", Array{"cuda"}}}}};
}

class SarifWriter {
public:
  explicit SarifWriter(const Report& report) : report_(report) {}

  /// One result at a time, since LLVM's objects take 4 KB each.
  void writeRun(llvm::json::OStream& json) const {
    Array rules;
    for (const Check& check : allChecks()) rules.push_back(rule(check));
    const std::string root = uriOfPath(llvm::StringRef(report_.root).rtrim('/').str() + "/");
    Object driver{{"name", "cuda-tidy"}, {"semanticVersion", CUDA_TIDY_VERSION}, {"rules", std::move(rules)}};
    json.attribute("tool", Object{{"driver", std::move(driver)}});
    json.attribute("columnKind", "utf16CodeUnits");
    json.attribute("originalUriBaseIds", Object{{rootId, Object{{"uri", root}}}});
    json.attribute("invocations", only(invocation()));
    json.attributeArray("results", [&] {
      for (const auto& [finding, fingerprint] :
           llvm::zip_equal(report_.result.findings, fingerprints(report_)))
        json.value(result(finding, fingerprint));
    });
  }

private:
  Object artifact(const std::string& file) const {
    const std::string path = report_.path(file);
    Object artifact{{"uri", uriOfPath(path)}};
    if (!path.starts_with('/')) artifact["uriBaseId"] = rootId;
    return artifact;
  }

  Object region(const Location& at) const {
    const auto [begin, end] = utf16Range(at, report_.sources);
    return Object{{"startLine", begin.line},
                  {"startColumn", begin.column},
                  {"endLine", end.line},
                  {"endColumn", end.column}};
  }

  Object location(const Location& at, llvm::StringRef words = {}) const {
    Object location;
    if (!at.file.empty())
      location["physicalLocation"] = Object{{"artifactLocation", artifact(at.file)}, {"region", region(at)}};
    if (!words.empty()) location["message"] = message(words);
    return location;
  }

  /// The evidence, and last the fault that it leads to.
  Object codeFlow(const Finding& finding) const {
    Array steps;
    for (const Note& note : finding.notes)
      steps.push_back(Object{{"location", location(note.location, note.message)}});
    steps.push_back(Object{{"location", location(finding.location, finding.message)}});
    return Object{{"threadFlows", only(Object{{"locations", std::move(steps)}})}};
  }

  Object fix(const Fix& fix) const {
    std::map<std::string, Array> byFile;
    for (const Edit& edit : fix.edits)
      byFile[edit.location.file].push_back(
          Object{{"deletedRegion", region(edit.location)},
                 {"insertedContent", Object{{"text", toUtf8(edit.replacement)}}}});
    Array changes;
    for (auto& [file, replacements] : byFile)
      changes.push_back(
          Object{{"artifactLocation", artifact(file)}, {"replacements", std::move(replacements)}});
    return Object{{"description", message(fix.title)},
                  {"artifactChanges", std::move(changes)},
                  {"properties", Object{{"certain", fix.certain}}}};
  }

  Object result(const Finding& finding, const std::string& fingerprint) const {
    constexpr const char* levels[] = {"note", "warning", "error"};
    // GitHub fills in its own primaryLocationLineHash, and warns when another value is there.
    Object result{{"ruleId", finding.check},
                  {"level", levels[static_cast<size_t>(finding.severity)]},
                  {"message", message(messageWithHelp(finding))},
                  {"locations", only(location(finding.location))},
                  {"partialFingerprints", Object{{"cudaTidy/v1", fingerprint}}}};
    if (const Check* check = findCheck(finding.check)) result["ruleIndex"] = check - allChecks().data();
    Array related;
    for (const Note& note : finding.notes) {
      Object place = location(note.location, note.message);
      place["id"] = related.size() + 1;
      related.push_back(std::move(place));
    }
    if (!related.empty()) {
      result["relatedLocations"] = std::move(related);
      result["codeFlows"] = only(codeFlow(finding));
    }
    Array fixes;
    for (const Fix& each : finding.fixes)
      if (!each.edits.empty()) fixes.push_back(fix(each));
    if (!fixes.empty()) result["fixes"] = std::move(fixes);
    return result;
  }

  Object invocation() const {
    Array notifications;
    for (const FileResult& file : report_.result.files)
      if (file.status == FileStatus::Failed)
        notifications.push_back(Object{{"level", "error"},
                                       {"message", message("the file could not be analysed")},
                                       {"locations", only(location({.file = file.file}))}});
    const bool succeeded = notifications.empty();
    for (const std::string& notice : report_.result.notices)
      notifications.push_back(Object{{"level", "note"}, {"message", message(notice)}});
    for (const auto& [place, name, reason] : report_.result.partialFunctions)
      notifications.push_back(
          Object{{"level", "note"},
                 {"message", message("'" + name + "' was analysed only in part: " + reason)},
                 {"locations", only(location(place))}});
    return Object{{"executionSuccessful", succeeded},
                  {"toolExecutionNotifications", std::move(notifications)}};
  }

  const Report& report_;
};

} // namespace

void writeSarif(const Report& report, llvm::raw_ostream& out) {
  llvm::json::OStream json(out, 2);
  json.object([&] {
    json.attribute("$schema", schema);
    json.attribute("version", "2.1.0");
    json.attributeArray("runs", [&] { json.object([&] { SarifWriter(report).writeRun(json); }); });
  });
  out << '\n';
}

} // namespace cuda_tidy

#include "engine/support/encoding.h"
#include "tool/report/report.h"

#include <llvm/Support/JSON.h>

namespace cuda_tidy {
namespace {

class JsonWriter {
public:
  JsonWriter(const Report& report, llvm::raw_ostream& out) : report_(report), json_(out, 2) {}

  void write() {
    json_.object([&] {
      json_.attribute("version", 1);
      objects("findings", report_.result.findings);
      objects("files", report_.result.files);
      objects("partialFunctions", report_.result.partialFunctions);
      json_.attributeArray("notices", [&] {
        for (const std::string& notice : report_.result.notices) json_.value(toUtf8(notice));
      });
    });
  }

private:
  void string(llvm::StringRef key, llvm::StringRef value) { json_.attribute(key, toUtf8(value)); }

  void objects(llvm::StringRef key, const auto& items) {
    json_.attributeArray(key, [&] {
      for (const auto& item : items) json_.object([&] { fields(item); });
    });
  }

  void fields(const Location& location) {
    const Position begin = report_.begin(location);
    const Position end = report_.end(location);
    string("file", report_.path(location.file));
    json_.attribute("line", begin.line);
    json_.attribute("column", begin.column);
    json_.attribute("endLine", end.line);
    json_.attribute("endColumn", end.column);
  }

  void fields(const Note& note) {
    string("message", note.message);
    fields(note.location);
  }

  void fields(const Edit& edit) {
    fields(edit.location);
    json_.attribute("offset", edit.location.begin);
    json_.attribute("length", edit.location.end - edit.location.begin);
    string("replacement", edit.replacement);
  }

  void fields(const Fix& fix) {
    string("title", fix.title);
    json_.attribute("certain", fix.certain);
    objects("edits", fix.edits);
  }

  void fields(const Finding& finding) {
    string("check", finding.check);
    string("severity", severityName(finding.severity));
    string("message", finding.message);
    fields(finding.location);
    string("function", finding.function);
    string("help", finding.help);
    objects("notes", finding.notes);
    objects("fixes", finding.fixes);
  }

  void fields(const PartialFunction& function) {
    string("function", function.name);
    string("reason", function.reason);
    fields(function.location);
  }

  void fields(const FileResult& file) {
    constexpr const char* statuses[] = {"complete", "partial", "failed"};
    string("file", report_.path(file.file));
    string("status", statuses[static_cast<size_t>(file.status)]);
  }

  const Report& report_;
  llvm::json::OStream json_;
};

} // namespace

void writeJson(const Report& report, llvm::raw_ostream& out) {
  JsonWriter(report, out).write();
  out << '\n';
}

} // namespace cuda_tidy

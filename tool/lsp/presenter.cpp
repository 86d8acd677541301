#include "tool/lsp/presenter.h"

#include "checks/check.h"
#include "engine/support/encoding.h"
#include "engine/support/text.h"
#include "tool/fix/format.h"
#include "tool/report/edits.h"
#include "tool/report/report.h"

namespace cuda_tidy {
namespace {

using llvm::json::Array;
using llvm::json::Object;

/// Kinds form a hierarchy: `source` asks for `source.fixAll` too.
bool wants(const ActionRequest& request, llvm::StringRef kind) {
  return request.only.empty() || llvm::any_of(request.only, [&](const std::string& wanted) {
           return kind == wanted || kind.starts_with(wanted + ".");
         });
}

} // namespace

llvm::lsp::Range Presenter::range(const Location& at) const {
  const auto fromZero = [](Position position) {
    return llvm::lsp::Position(static_cast<int>(position.line) - 1, static_cast<int>(position.column) - 1);
  };
  const auto [begin, end] = utf16Range(at, sources_);
  return {fromZero(begin), fromZero(end)};
}

llvm::json::Value Presenter::diagnostic(const Finding& finding) const {
  constexpr int severities[] = {3, 2, 1};
  std::string message = messageWithHelp(finding);
  Array related;
  for (const auto& [at, words] : finding.notes) {
    if (relatedInformation_ && !at.file.empty())
      related.push_back(Object{{"location", Object{{"uri", uriOf_(at.file)}, {"range", range(at)}}},
                               {"message", toUtf8(words)}});
    else
      message += text("\n{0}:{1}: note: {2}", at.file, range(at).start.line + 1, words);
  }
  Object diagnostic{{"range", range(finding.location)},
                    {"severity", severities[static_cast<size_t>(finding.severity)]},
                    {"code", finding.check},
                    {"source", "cuda-tidy"},
                    {"message", toUtf8(message)}};
  if (!related.empty()) diagnostic["relatedInformation"] = std::move(related);
  return diagnostic;
}

Object Presenter::action(const char* kind, const Fix& fix) const {
  Object changes;
  for (const Edit& edit : fix.certain ? formatted(fix.edits, sources_) : fix.edits)
    changes.try_emplace(uriOf_(edit.location.file), Array())
        .first->second.getAsArray()
        ->push_back(Object{{"range", range(edit.location)}, {"newText", toUtf8(edit.replacement)}});
  return Object{
      {"title", toUtf8(fix.title)}, {"kind", kind}, {"edit", Object{{"changes", std::move(changes)}}}};
}

Fix Presenter::suppression(const Finding& finding) const {
  const Location& at = finding.location;
  const Position position = sources_.position(at.file, at.begin);
  const llvm::StringRef line = sources_.line(at.file, position.line).rtrim();
  // At the end of such a line, a comment would cut a macro short or land in a string.
  const bool goesOn = line.ends_with("\\") || line.contains("R\"");
  const uint32_t offset = goesOn ? at.begin : at.begin - (position.column - 1) + line.size();
  return {.title = text("Suppress {0} on this line", finding.check),
          .edits = {{.location = {.file = at.file, .begin = offset, .end = offset},
                     .replacement = text(goesOn ? "/* NOLINT({0}) */ " : " // NOLINT({0})", finding.check)}},
          .certain = false};
}

Array Presenter::quickFixes(const std::vector<Finding>& findings, const ActionRequest& request) const {
  Array actions;
  if (!wants(request, quickFixKind)) return actions;
  for (const Finding& finding : findings) {
    if (finding.location.file != request.file) continue;
    const llvm::lsp::Range lines = range(finding.location);
    if (lines.end.line < request.range.start.line || lines.start.line > request.range.end.line) continue;
    std::vector<Fix> fixes = finding.fixes;
    if (finding.check != incompleteAnalysis) fixes.push_back(suppression(finding));
    for (const Fix& fix : fixes) {
      Object offer = action(quickFixKind, fix);
      offer["diagnostics"] = std::vector{diagnostic(finding)};
      offer["isPreferred"] = fix.certain;
      actions.push_back(std::move(offer));
    }
  }
  return actions;
}

Array Presenter::fixAll(std::vector<Finding> findings, const ActionRequest& request) const {
  Array actions;
  if (!wants(request, fixAllKind)) return actions;
  std::erase_if(findings, [&](const Finding& finding) { return finding.location.file != request.file; });
  const Fix all{.title = "Apply all of cuda-tidy's certain fixes", .edits = compatibleEdits(findings)};
  if (!all.edits.empty()) actions.push_back(action(fixAllKind, all));
  return actions;
}

} // namespace cuda_tidy

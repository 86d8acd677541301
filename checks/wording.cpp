#include "checks/wording.h"

#include "engine/analysis/analyses.h"
#include "engine/models/models.h"
#include "engine/support/sources.h"
#include "engine/support/text.h"

#include <llvm/ADT/StringExtras.h>

namespace cuda_tidy {
namespace {

constexpr size_t longestQuote = 48;
constexpr size_t mostCallNotes = 6;

} // namespace

Finding findingAt(Site site, Severity severity, std::string message, std::string help) {
  const Function& function = site.function();
  const bool isCall = site.get().kind == OpKind::Call || site.get().kind == OpKind::Launch;
  return {.severity = severity,
          .message = std::move(message),
          .location = site.routine->location(site.get().span ? site.get().span : function.span),
          .help = std::move(help),
          .function = function.name,
          .spelling = isCall ? site.routine->location(function.callOf(site.get()).spelling) : Location(),
          .hasLostContext = function.runsOnHost() ? site.routine->facts().lost.hasHostCode
                                                  : !site.routine->facts().problems.empty()};
}

std::string sourceText(const CheckContext& context, const Location& location) {
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(context.sources.read(location.file).value_or("").slice(location.begin, location.end),
                    words);
  const std::string line = llvm::join(words, " ");
  return line.size() <= longestQuote ? line : line.substr(0, longestQuote - 3) + "...";
}

std::string calleeName(const CheckContext& context, Site call) {
  const Target target = context.analyses.program().target(call);
  if (target.model && target.isLibrary() && !isAssembly(target.callee->name)) return target.model->name;
  if (target.callee && !target.callee->name.empty() && !target.callee->name.ends_with("operator()")) {
    llvm::StringRef name = target.callee->name;
    if (target.isLibrary()) name.consume_back("_v2");
    return name.str();
  }
  const std::string written = sourceText(context, call.location());
  return written.substr(0, std::min(written.find('(', 1), written.find("<<")));
}

Location argumentLocation(Site call, size_t index) {
  const llvm::ArrayRef<Argument> arguments = call.function().argumentsOf(call.get());
  return index < arguments.size() ? call.routine->location(arguments[index].span) : Location();
}

void addNote(Finding& finding, const Location& location, std::string message) {
  const auto isSame = [&](const Note& note) { return note.location == location && note.message == message; };
  if (!location.file.empty() && llvm::none_of(finding.notes, isSame))
    finding.notes.push_back({.location = location, .message = std::move(message)});
}

void addCallNotes(Finding& finding, const CheckContext& context, llvm::ArrayRef<Site> calls) {
  for (const Site call : calls.take_front(mostCallNotes)) {
    const bool isCall = call.get().kind == OpKind::Call || call.get().kind == OpKind::Launch;
    addNote(finding, call.location(),
            isCall ? text("through the call of '{0}' here", calleeName(context, call))
                   : "the function is handed on here");
  }
}

} // namespace cuda_tidy

#include "engine/edits/new_checker.h"

#include "engine/edits/editable_file.h"
#include "engine/models/statuses.h"
#include "engine/support/text.h"

#include <llvm/ADT/StringExtras.h>

namespace cuda_tidy {
namespace {

struct Line {
  size_t depth;
  std::string code;
};

using enum NewChecker::Reaction;

std::vector<Line> linesOf(const NewChecker& checker, const std::string& name) {
  const StatusType& type = statusType(checker.status);
  const char* variable = NewChecker::variable;
  const bool hasText = !type.describe.empty();
  const std::string description = text("{0}({1})", hasText ? type.describe : "(int)", variable);
  std::string condition = text("{0} != {1}", variable, type.success);
  // During exit, that is the answer to every call.
  if (checker.reaction == Warn && checker.status == runtimeStatus)
    condition += text(" && {0} != cudaErrorCudartUnloading", variable);
  std::vector<Line> lines{{0, text("#define {0}(call)", name)},
                          {1, "do {"},
                          {2, text("{0} {1} = (call);", type.name, variable)},
                          {2, text("if ({0}) {{", condition)}};
  if (checker.reaction == Return) {
    lines.push_back({3, text("return {0};", variable)});
  } else if (checker.reaction == Throw) {
    lines.push_back({3, R"(throw std::runtime_error(__FILE__ ":" + std::to_string(__LINE__) +)"});
    lines.push_back(
        {3, text(R"(                         ": " #call " failed: {0});)",
                 hasText ? "\" + " + description : text("status \" + std::to_string({0})", description))});
  } else {
    lines.push_back({3, text(R"(fprintf(stderr, "%s:%d: %s failed: {0}\n",)", hasText ? "%s" : "status %d")});
    lines.push_back({3, text("        __FILE__, __LINE__, #call, {0});", description)});
  }
  if (checker.reaction == Exit) lines.push_back({3, "exit(EXIT_FAILURE);"});
  lines.push_back({2, "}"});
  lines.push_back({1, "} while (0)"});
  return lines;
}

/// The headers that the macro needs, each in the spelling to add and in its other one.
std::vector<std::pair<std::string, std::string>> headersFor(NewChecker::Reaction reaction, bool mayBeC) {
  if (reaction == Throw) return {{"stdexcept", "stdexcept"}, {"string", "string"}};
  std::vector<std::pair<std::string, std::string>> headers;
  if (reaction != Return) headers.emplace_back("cstdio", "stdio.h");
  if (reaction == Exit) headers.emplace_back("cstdlib", "stdlib.h");
  for (auto& [added, other] : headers)
    if (mayBeC) std::swap(added, other);
  return headers;
}

/// Where the includes that open the file end, outside any #if but its include guard.
uint32_t endOfPreamble(const EditableFile& file) {
  const llvm::ArrayRef<Directive> directives = file.directives();
  const uint32_t code = file.tokens().empty() ? none : file.tokens().front().begin;
  const bool isGuarded = directives.size() > 2 && directives[0].name == "ifndef" &&
                         directives[1].name == "define" && directives[0].operand == directives[1].operand &&
                         file.tokens().back().end < directives.back().begin;
  uint32_t end = 0;
  bool hasInclude = false;
  bool isIncluding = false;
  int depth = isGuarded ? -1 : 0;
  for (const Directive& directive :
       directives.take_while([&](const Directive& each) { return each.begin < code; })) {
    depth += directive.name.starts_with("if") ? 1 : 0;
    depth -= directive.name == "endif" ? 1 : 0;
    isIncluding |= directive.name == "include";
    // Before the first include, a definition may configure the C library.
    if (depth != 0 || (hasInclude && !isIncluding)) continue;
    end = directive.end;
    hasInclude |= std::exchange(isIncluding, false);
  }
  return end != 0 ? end : file.endOfOpeningComment();
}

} // namespace

std::vector<std::string> NewChecker::names() const {
  constexpr std::array verbs{"CHECK", "CHECK", "TRY", "WARN"};
  constexpr std::array suffixes{"_OR_EXIT", "_OR_THROW", "_OR_RETURN", "_ON_FAILURE"};
  const std::string name = text("{0}_{1}", statusType(status).library, verbs[static_cast<size_t>(reaction)]);
  return {name, name + suffixes[static_cast<size_t>(reaction)], name + "_STATUS", "LOCAL_" + name};
}

Edit NewChecker::definition(const EditableFile& file, const std::string& name) const {
  const uint32_t place = endOfPreamble(file);
  const auto includes = [&](const std::string& header) {
    return llvm::any_of(file.directives(), [&](const Directive& each) {
      return each.name == "include" && each.operand == header && each.end <= place && !each.isConditional;
    });
  };
  const bool mayBeC = file.path().ends_with(".c") || file.path().ends_with(".h");
  std::vector<std::string> lines;
  for (const auto& [header, other] : headersFor(reaction, mayBeC))
    if (!includes(header) && !includes(other)) lines.push_back(text("#include <{0}>", header));
  lines.emplace_back();

  std::vector<std::string> macro;
  size_t width = 0;
  for (const auto& [depth, code] : linesOf(*this, name)) {
    macro.push_back(llvm::join(std::vector<llvm::StringRef>(depth, file.indentStep()), "") + code);
    width = std::max(width, macro.back().size());
  }
  for (std::string& line : llvm::drop_end(macro)) {
    if (file.indentStep() != "\t") line.resize(width, ' ');
    line += " \\";
  }
  llvm::append_range(lines, macro);
  if (lines.front().empty() && place == file.startOfLine(0)) lines.erase(lines.begin());
  lines.emplace_back();
  if (!file.restOfLine(place).trim().empty()) lines.emplace_back();
  return file.replace(place, place, llvm::join(lines, file.lineEnd()));
}

bool definesChecker(const Fix& fix) {
  return llvm::any_of(fix.edits, [](const Edit& edit) {
    return llvm::StringRef(edit.replacement).contains(NewChecker::variable);
  });
}

} // namespace cuda_tidy

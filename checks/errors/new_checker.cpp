#include "checks/errors/new_checker.h"

#include "checks/cuda/api.h"
#include "checks/editable_file.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>

namespace cuda_tidy {
namespace {

struct Line {
  size_t depth;
  std::string code;
};

std::vector<Line> linesOf(const NewChecker& checker, const std::string& name) {
  const StatusType& type = statusType(checker.status);
  const char* variable = NewChecker::variable;
  const bool hasText = !type.describe.empty();
  std::vector<Line> lines{
      {0, text("#define {0}(call)", name)},
      {1, "do {"},
      {2, text("{0} {1} = (call);", type.name, variable)},
      {2, text("if ({0} != {1}) {{", variable, type.success)},
      {3, text(R"(fprintf(stderr, "%s:%d: %s failed: {0}\n",)", hasText ? "%s" : "status %d")},
      {3,
       text("        __FILE__, __LINE__, #call, {0}({1}));", hasText ? type.describe : "(int)", variable)}};
  if (checker.stops) lines.push_back({3, "exit(EXIT_FAILURE);"});
  lines.push_back({2, "}"});
  lines.push_back({1, "} while (0)"});
  return lines;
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
  const std::string name = text("{0}_{1}", statusType(status).library, stops ? "CHECK" : "WARN");
  return {name, name + (stops ? "_OR_EXIT" : "_ON_FAILURE"), name + "_STATUS", "LOCAL_" + name};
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
  for (const char* library : llvm::ArrayRef<const char*>({"stdio", "stdlib"}).take_front(stops ? 2 : 1).vec())
    if (!includes(text("{0}.h", library)) && !includes(text("c{0}", library)))
      lines.push_back(text(mayBeC ? "#include <{0}.h>" : "#include <c{0}>", library));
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

#include "tool/run/neighbours.h"

#include "checks/cuda/api.h"
#include "support/sources.h"
#include "tool/project/files.h"

#include <llvm/ADT/StringExtras.h>

namespace cuda_tidy {
namespace {

constexpr Symbol mainName = symbolOf("main");
constexpr size_t longestDeclarator = 4096;

bool isWordCharacter(char letter) { return llvm::isAlnum(letter) || letter == '_'; }

/// Calls `visit` with each identifier outside comments, and the text after it.
template <class Visit> void forEachWord(llvm::StringRef text, Visit visit) {
  // A NUL follows the text.
  for (const char* at = text.begin(); at < text.end();) {
    const char* start = at;
    while (isWordCharacter(*at)) ++at;
    if (at == start) {
      const bool isComment = at[0] == '/' && (at[1] == '/' || at[1] == '*');
      at = isComment ? text.substr(text.find(at[1] == '/' ? "\n" : "*/", at + 2 - text.begin())).begin()
                     : at + 1;
      continue;
    }
    const char* next = at;
    while (llvm::isSpace(*next)) ++next;
    visit(llvm::StringRef(start, at - start), llvm::StringRef(next, text.end() - next));
  }
}

/// Whether calling the function changes what other code in the same caller then finds.
bool touchesState(llvm::StringRef name) {
  const ApiFunction* api = findApiFunction(name);
  return api && llvm::is_contained({Effect::Allocate, Effect::Free, Effect::Register, Effect::TakeLastError,
                                    Effect::PeekLastError, Effect::SetKernelAttribute},
                                   api->effect);
}

/// Whether a parameter list and a body follow.
bool startsDefinition(llvm::StringRef rest) {
  if (rest.starts_with("<"))
    rest = rest.drop_until([](char letter) { return llvm::StringRef("(;{").contains(letter); });
  if (!rest.starts_with("(")) return false;
  size_t end = 1;
  for (int depth = 1; depth > 0 && end < rest.size() && rest[end] != ';'; ++end)
    depth += static_cast<int>(rest[end] == '(') - static_cast<int>(rest[end] == ')');
  rest = rest.drop_front(end).ltrim();
  return rest.starts_with("{") || rest.starts_with(":") || rest.starts_with("->") || rest.starts_with("/") ||
         rest.starts_with("const") || rest.starts_with("noexcept") || rest.starts_with("try");
}

/// The identifier by which source text names a function.
Symbol wordFor(llvm::StringRef qualified) {
  auto [scope, last] = qualified.rsplit("::");
  if (last.empty()) last = scope;
  if (last.starts_with("operator")) last = scope.substr(scope.rfind(':') + 1);
  return symbolOf(last.ltrim('~'));
}

} // namespace

Neighbours::Neighbours(Project& project, Sources& sources)
    : project_(project), sources_(sources), roles_(project.units.size()), expanded_(project.units.size()) {}

void Neighbours::want(size_t unit, Role role) {
  if (roles_[unit] == 0) wanted_.push_back(unit);
  roles_[unit] |= role;
}

bool Neighbours::usesCuda(size_t unit) {
  ProjectUnit* candidate = &project_.units[unit];
  if (candidate->command.language == Language::Cuda) return true;
  scanUnits(candidate, sources_);
  return candidate->usesCuda;
}

bool Neighbours::hasPlainUnits() {
  return llvm::any_of(project_.units,
                      [](const ProjectUnit& unit) { return unit.command.language != Language::Cuda; });
}

const Neighbours::Names& Neighbours::namesOf(size_t unit) {
  std::unique_ptr<Names>& names = names_[unit];
  if (names) return *names;
  names = std::make_unique<Names>();
  const std::string& file = project_.units[unit].command.file;
  std::vector<std::string> files{file};
  // A file that includes other source files has their code too.
  const llvm::StringRef own = sources_.read(file).value_or("");
  if (own.contains(".cu\"") || own.contains(".cpp\"")) {
    scanUnits(&project_.units[unit], sources_);
    for (const std::string& included : project_.units[unit].includes)
      if (sourceLanguage(included)) files.push_back(included);
  }
  for (const std::string& each : files) {
    forEachWord(sources_.read(each).value_or(""), [&](llvm::StringRef word, llvm::StringRef rest) {
      const Symbol symbol = symbolOf(word);
      if (names->mentioned.insert(symbol).second && word.starts_with("cu"))
        names->touchesState |= touchesState(word);
      if (startsDefinition(rest.take_front(longestDeclarator))) names->defined.insert(symbol);
    });
  }
  return *names;
}

void Neighbours::search(size_t unit, llvm::function_ref<bool(size_t)> visit) {
  const std::string& target = project_.units[unit].command.target;
  bool isSatisfied = false;
  for (const bool isNear : {true, false}) {
    for (const auto [other, candidate] : llvm::enumerate(project_.units))
      if (other != unit && isNear == (!target.empty() && candidate.command.target == target))
        isSatisfied |= visit(other);
    if (isSatisfied) return;
  }
}

void Neighbours::wantCallers(size_t unit, const Unit& facts) {
  // Other programs cannot call into a main file, and its own program is reached through its callees.
  if (mains_.contains(unit)) return;
  std::vector<Symbol> words;
  for (const Function& function : facts.functions)
    if (function.symbol != 0 && function.side != Side::Device) words.push_back(wordFor(function.name));
  if (words.empty()) return;
  search(unit, [&](size_t other) {
    if ((roles_[other] & Caller) != 0) return mains_.contains(other);
    const Names& names = namesOf(other);
    if (llvm::any_of(words, [&](Symbol word) { return names.mentioned.contains(word); })) want(other, Caller);
    return names.defined.contains(mainName);
  });
}

void Neighbours::wantCallees(size_t unit, const Unit& facts, bool areSiblings) {
  const bool hasMain = mains_.contains(unit);
  for (const cuda_tidy::Callee& callee : facts.callees) {
    if (callee.symbol == 0 || callee.isElided) continue;
    const Symbol word = wordFor(callee.name);
    search(unit, [&](size_t other) {
      if (roles_[other] == Requested) return definitions_.contains({other, callee.symbol});
      const Names& names = namesOf(other);
      if (!names.defined.contains(word) || (hasMain && names.defined.contains(mainName))) return false;
      if (!areSiblings || callee.returnsValue || callee.isMethod || names.touchesState) want(other, Callee);
      return true;
    });
  }
}

void Neighbours::expand(llvm::ArrayRef<const Unit*> facts) {
  if (llvm::all_of(roles_, [](uint8_t role) { return role == Requested; })) return;
  for (const auto [unit, parsed] : llvm::enumerate(facts)) {
    if (!parsed || expanded_[unit] != 0) continue;
    if (std::ranges::any_of(parsed->functions, &Function::isMain)) mains_.insert(unit);
    for (const Function& function : parsed->functions) definitions_.insert({unit, function.symbol});
  }
  for (bool changed = true; std::exchange(changed, false);) {
    for (const auto [unit, parsed] : llvm::enumerate(facts)) {
      const uint8_t role = roles_[unit];
      if (!parsed || std::exchange(expanded_[unit], role) == role) continue;
      changed = true;
      // Code that cannot touch CUDA is followed one step only.
      const bool isPlain = !usesCuda(unit);
      if ((role & Caller) != 0 && !isPlain) wantCallers(unit, *parsed);
      if ((role & Caller) != 0 || !isPlain) wantCallees(unit, *parsed, (role & Callee) == 0);
    }
  }
}

} // namespace cuda_tidy

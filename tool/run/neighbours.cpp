#include "tool/run/neighbours.h"

#include "engine/models/models.h"
#include "engine/support/sources.h"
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
  const Model* model = findModel(name);
  return model && llvm::is_contained({Effect::Allocate, Effect::Free, Effect::Register, Effect::TakeLastError,
                                      Effect::PeekLastError, Effect::SetKernelAttribute},
                                     model->effect);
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

template <class Index> llvm::ArrayRef<uint32_t> unitsIn(const Index& index, Symbol key) {
  const auto found = index.find(key);
  return found == index.end() ? llvm::ArrayRef<uint32_t>() : found->second;
}

} // namespace

Neighbours::Neighbours(Project& project, Sources& sources)
    : project_(project), sources_(sources), roles_(project.units.size()), expanded_(project.units.size()),
      isScanned_(project.units.size()) {}

void Neighbours::want(size_t unit, Role role) {
  if (roles_[unit] == 0) wanted_.push_back(unit);
  roles_[unit] |= role;
  if (role == Requested) named_.insert(unit);
}

bool Neighbours::usesCuda(size_t unit) {
  ProjectUnit* candidate = &project_.units[unit];
  if (candidate->command.language == Language::Cuda) return true;
  scanUnits(candidate, sources_);
  return candidate->usesCuda;
}

void Neighbours::noteMain(size_t unit) {
  mains_.insert(unit);
  if (const std::string& target = project_.units[unit].command.target; !target.empty())
    targetsWithMain_.insert(target);
}

void Neighbours::scan(size_t unit) {
  if (isScanned_[unit] || roles_[unit] == Requested) return;
  isScanned_[unit] = true;
  const std::string& file = project_.units[unit].command.file;
  std::vector<std::string> files{file};
  // A file that includes other source files has their code too.
  const llvm::StringRef own = sources_.read(file).value_or("");
  if (own.contains(".cu\"") || own.contains(".cpp\"")) {
    scanUnits(&project_.units[unit], sources_);
    for (const std::string& included : project_.units[unit].includes)
      if (sourceLanguage(included)) files.push_back(included);
  }
  const auto isAdded = [&](llvm::SmallVector<uint32_t, 2>& units) {
    if (!units.empty() && units.back() == unit) return false;
    units.push_back(unit);
    return true;
  };
  for (const std::string& each : files) {
    forEachWord(sources_.read(each).value_or(""), [&](llvm::StringRef word, llvm::StringRef rest) {
      const Symbol symbol = symbolOf(word);
      if (isAdded(mentions_[symbol]) && word.starts_with("cu") && touchesState(word))
        touchingState_.insert(unit);
      if (startsDefinition(rest.take_front(longestDeclarator)) && isAdded(bodies_[symbol]) &&
          symbol == mainName)
        noteMain(unit);
    });
  }
}

void Neighbours::search(size_t unit, llvm::function_ref<bool(llvm::function_ref<bool(size_t)>)> visit) {
  const std::string& target = project_.units[unit].command.target;
  const auto isNear = [&](size_t other) { return project_.units[other].command.target == target; };
  // Two files with a main are never parts of one program.
  const auto canLink = [&](size_t other) {
    return other != unit && !(mains_.contains(unit) && mains_.contains(other));
  };
  if (!target.empty()) {
    if (scannedTargets_.insert(target).second)
      for (size_t other = 0; other < roles_.size(); ++other)
        if (isNear(other)) scan(other);
    if (visit([&](size_t other) { return canLink(other) && isNear(other); })) return;
  }
  if (!std::exchange(isAllScanned_, true))
    for (size_t other = 0; other < roles_.size(); ++other) scan(other);
  visit([&](size_t other) { return canLink(other) && (target.empty() || !isNear(other)); });
}

void Neighbours::wantCallers(size_t unit, const Unit& facts) {
  // Other programs cannot call into a main file, and its own program is reached through its callees.
  if (mains_.contains(unit)) return;
  const bool isPlain = !usesCuda(unit);
  llvm::SmallDenseSet<Symbol> words;
  for (const Function& function : facts.functions)
    if (function.symbol != 0 && function.side != Side::Device) words.insert(wordFor(function.name));
  if (words.empty()) return;
  search(unit, [&](auto isInRange) {
    for (const Symbol word : words)
      for (const size_t other : unitsIn(mentions_, word))
        if (isInRange(other) && (!isPlain || usesCuda(other))) want(other, Caller);
    return targetsWithMain_.contains(project_.units[unit].command.target);
  });
}

void Neighbours::wantCallees(size_t unit, const Unit& facts, bool areSiblings) {
  for (const cuda_tidy::Callee& callee : facts.callees) {
    if (callee.symbol == 0 || callee.isElided) continue;
    search(unit, [&](auto isInRange) {
      bool isFound = llvm::any_of(unitsIn(definitions_, callee.symbol), isInRange);
      for (const size_t other : unitsIn(bodies_, wordFor(callee.name))) {
        if (!isInRange(other) || roles_[other] == Requested) continue;
        isFound = true;
        const bool isState = callee.returnsState || callee.isMethod || touchingState_.contains(other);
        if (!areSiblings || (isState && (usesCuda(unit) || usesCuda(other)))) want(other, Callee);
      }
      return isFound;
    });
  }
}

/// Files that no call links to this one can still allocate what its globals and its classes' members hold.
void Neighbours::wantSharers(size_t unit, const Unit& facts) {
  llvm::SmallDenseSet<Symbol> words;
  for (const Global& global : facts.globals)
    if (global.symbol != 0 && global.space == Space::Pageable && global.bytes % sizeof(void*) == 0 &&
        global.name)
      words.insert(global.word);
  for (const Function& function : facts.functions)
    if (function.symbol != 0 && function.isMethod)
      words.insert(wordFor(llvm::StringRef(function.name).rsplit("::").first));
  if (words.empty()) return;
  search(unit, [&](auto isInRange) {
    for (const Symbol word : words)
      for (const size_t other : unitsIn(mentions_, word))
        if (isInRange(other) && touchingState_.contains(other)) want(other, Callee);
    return targetsWithMain_.contains(project_.units[unit].command.target);
  });
}

void Neighbours::expand(llvm::ArrayRef<const Unit*> facts) {
  if (llvm::all_of(roles_, [](uint8_t role) { return role == Requested; })) return;
  for (const auto [unit, parsed] : llvm::enumerate(facts)) {
    if (!parsed || expanded_[unit] != 0) continue;
    if (std::ranges::any_of(parsed->functions, &Function::isMain)) noteMain(unit);
    for (const Function& function : parsed->functions)
      if (function.symbol != 0) definitions_[function.symbol].push_back(unit);
  }
  for (bool changed = true; std::exchange(changed, false);) {
    for (const auto [unit, parsed] : llvm::enumerate(facts)) {
      const uint8_t role = roles_[unit];
      if (!parsed || std::exchange(expanded_[unit], role) == role) continue;
      changed = true;
      // Code that cannot touch CUDA is followed one step only.
      const bool isPlain = !usesCuda(unit);
      if (isPlain ? named_.contains(unit) : (role & Caller) != 0) wantCallers(unit, *parsed);
      if ((role & Caller) != 0 || !isPlain) wantCallees(unit, *parsed, (role & Callee) == 0);
      if (named_.contains(unit)) wantSharers(unit, *parsed);
    }
  }
}

} // namespace cuda_tidy

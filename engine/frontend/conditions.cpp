#include "engine/frontend/conditions.h"

#include "engine/ir/arithmetic.h"

#include <clang/Basic/OperatorPrecedence.h>
#include <clang/Lex/Preprocessor.h>

namespace cuda_tidy {

using namespace clang;

namespace {

using Number = std::optional<int64_t>;

constexpr int deepestMacro = 16;
constexpr size_t mostItems = 512;
constexpr size_t mostArchitectures = 63;

Number numberOf(const Token& token, const Preprocessor& preprocessor) {
  int64_t value = 0;
  const std::string digits = preprocessor.getSpelling(token);
  return StringRef(digits).rtrim("uUlL").getAsInteger(0, value) ? Number() : value;
}

Number combine(tok::TokenKind operation, Number left, Number right) {
  if (operation == tok::ampamp && (left == 0 || right == 0)) return 0;
  if (operation == tok::pipepipe && (left.value_or(0) != 0 || right.value_or(0) != 0)) return 1;
  if (!left || !right) return std::nullopt;
  const auto folded = [&](Operator each) { return fold(each, *left, *right, {ScalarType::Signed, 64}); };
  switch (operation) {
  case tok::ampamp: return 1;
  case tok::pipepipe: return 0;
  case tok::less: return left < right;
  case tok::lessequal: return left <= right;
  case tok::greater: return left > right;
  case tok::greaterequal: return left >= right;
  case tok::equalequal: return left == right;
  case tok::exclaimequal: return left != right;
  case tok::plus: return folded(Operator::Add);
  case tok::minus: return folded(Operator::Subtract);
  case tok::star: return folded(Operator::Multiply);
  case tok::slash: return folded(Operator::Divide);
  case tok::percent: return folded(Operator::Remainder);
  default: return std::nullopt;
  }
}

} // namespace

/// Precedence climbing over expanded items. What it cannot read is unknown.
class ConditionParser {
public:
  explicit ConditionParser(ArrayRef<Conditions::Item> items) : rest_(items) {}

  Number whole() {
    const Number value = binary(prec::LogicalOr);
    return rest_.empty() && !failed_ ? value : std::nullopt;
  }

private:
  Number binary(int lowest) {
    Number left = primary();
    while (!rest_.empty()) {
      const prec::Level level = getBinOpPrecedence(rest_.front().kind, true, true);
      if (level < lowest) break;
      const tok::TokenKind operation = rest_.consume_front().kind;
      left = combine(operation, left, binary(level + 1));
    }
    return left;
  }

  Number primary() {
    const Conditions::Item item = rest_.empty() ? Conditions::Item{.kind = tok::eod} : rest_.consume_front();
    if (item.kind == tok::exclaim) return combine(tok::equalequal, primary(), 0);
    if (item.kind != tok::l_paren) {
      failed_ |= item.kind != tok::numeric_constant;
      return item.value;
    }
    const Number inner = binary(prec::LogicalOr);
    failed_ |= rest_.empty() || rest_.consume_front().kind != tok::r_paren;
    return inner;
  }

  ArrayRef<Conditions::Item> rest_;
  bool failed_ = false;
};

Conditions::Conditions(Preprocessor& preprocessor, const Dialect& dialect)
    : preprocessor_(preprocessor), passMacros_(1),
      architecture_(preprocessor.getIdentifierInfo("__CUDA_ARCH__")) {
  for (const Architecture pass : ArrayRef(dialect.architectures).take_front(mostArchitectures)) {
    passMacros_.emplace_back();
    for (const auto& [name, value] : architectureMacros(pass, dialect.toolkit))
      passMacros_.back()[name] = value;
  }
}

Conditions::Result Conditions::evaluate(ArrayRef<Token> tokens) {
  result_ = {};
  for (size_t pass = 0; pass < passMacros_.size() && (pass == 0 || result_.isDependent); ++pass) {
    items_.clear();
    expand(tokens, pass, 0);
    if (!result_.isDependent) break;
    const Number value = ConditionParser(items_).whole();
    if (value == 0) result_.truth.possibly &= ~(Passes{1} << pass);
    if (value.value_or(0) != 0) result_.truth.surely |= Passes{1} << pass;
  }
  return result_;
}

void Conditions::expand(ArrayRef<Token> tokens, size_t pass, int depth) {
  while (!tokens.empty()) {
    const Token& token = tokens.consume_front();
    const IdentifierInfo* name = token.getIdentifierInfo();
    if (token.is(tok::numeric_constant)) {
      items_.push_back({.value = numberOf(token, preprocessor_)});
    } else if (!name || name->isCPlusPlusOperatorKeyword()) {
      items_.push_back({.kind = token.getKind()});
    } else if (!name->isStr("defined")) {
      expandName(name, pass, depth);
    } else if (!tokens.empty()) {
      const bool isEnclosed = tokens.size() >= 3 && tokens.front().is(tok::l_paren);
      items_.push_back({.value = isDefined(tokens[isEnclosed ? 1 : 0].getIdentifierInfo(), pass)});
      tokens = tokens.drop_front(isEnclosed ? 3 : 1);
    }
  }
}

void Conditions::expandName(const IdentifierInfo* name, size_t pass, int depth) {
  if (isArchitectureMacro(name->getName())) {
    result_.isDependent = true;
    result_.readsArchitecture |= name == architecture_;
    return items_.push_back({.value = passMacros_[pass].lookup(name->getName())});
  }
  const Number defined = isDefined(name, pass);
  if (defined == 0) return items_.push_back({.value = name->isStr("true")});
  const MacroInfo* macro = preprocessor_.getMacroInfo(name);
  const auto dependent = dependents.find(name);
  const bool isAlike = dependent == dependents.end() || ((dependent->second.alike >> pass) & 1) != 0;
  if (!defined || !macro || !isAlike || depth == deepestMacro || items_.size() > mostItems)
    return items_.push_back({});
  // Arguments are not substituted, so the condition no longer parses; but what the body names still counts.
  if (macro->isFunctionLike()) items_.push_back({.kind = tok::unknown});
  expand(macro->tokens(), pass, depth + 1);
}

std::optional<int64_t> Conditions::isDefined(const IdentifierInfo* name, size_t pass) {
  if (!name) return std::nullopt;
  if (isArchitectureMacro(name->getName())) {
    result_.isDependent = result_.asksForArchitecture = true;
    return passMacros_[pass].contains(name->getName());
  }
  if (const auto dependent = dependents.find(name); dependent != dependents.end()) {
    result_.isDependent = true;
    const Truth truth = dependent->second.isDefined;
    if (((truth.surely >> pass) & 1) != 0) return 1;
    return ((truth.possibly >> pass) & 1) != 0 ? Number() : 0;
  }
  const MacroInfo* macro = preprocessor_.getMacroInfo(name);
  if (!isUntraceable(name, macro)) return macro != nullptr;
  result_.isDependent = result_.restsOnLibrary = true;
  return std::nullopt;
}

/// Libraries are often precompiled, so what their macros were defined under is lost.
bool Conditions::isUntraceable(const IdentifierInfo* name, const MacroInfo* macro) {
  if (name->getName().starts_with("__CUDA_ARCH_")) return true;
  const SourceManager& sources = preprocessor_.getSourceManager();
  if (!macro || macro->getDefinitionLoc().isInvalid() || !sources.isInSystemHeader(macro->getDefinitionLoc()))
    return false;
  const bool isVersion = macro->getNumTokens() == 1 && macro->tokens().front().is(tok::numeric_constant) &&
                         macro->tokens().front().getLength() > 1;
  const FileID file = sources.getFileID(macro->getDefinitionLoc());
  if (isVersion || !sources.getFileEntryRefForID(file)) return false;
  const auto [known, isNew] = mentionsArchitecture_.try_emplace(file);
  if (isNew) known->second = sources.getBufferData(file).contains(architecture_->getName());
  return known->second;
}

} // namespace cuda_tidy

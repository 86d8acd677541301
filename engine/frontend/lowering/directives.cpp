#include "engine/frontend/lowering/directives.h"

#include <clang/Basic/CharInfo.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

namespace cuda_tidy {
namespace {

using namespace clang;

constexpr int deepestMacro = 8;

bool isNameLetter(char letter) { return isAsciiIdentifierContinue(letter); }

const MacroInfo* lastDefinition(const Preprocessor& preprocessor, StringRef macro) {
  const MacroDirective* history =
      preprocessor.getLocalMacroDirectiveHistory(preprocessor.getIdentifierInfo(macro));
  return history ? history->getMacroInfo() : nullptr;
}

} // namespace

Directives::Directives(Preprocessor& preprocessor)
    : preprocessor_(preprocessor), sources_(preprocessor.getSourceManager()) {}

bool Directives::isInProject(SourceLocation location) const {
  location = sources_.getExpansionLoc(location);
  return !sources_.isInSystemHeader(location) && sources_.getFileEntryRefForID(sources_.getFileID(location));
}

std::vector<StringRef> Directives::lineAt(SourceLocation at) const {
  const auto [file, offset] = sources_.getDecomposedSpellingLoc(at);
  const StringRef text = sources_.getBufferData(file);
  Lexer lexer(sources_.getLocForStartOfFile(file), preprocessor_.getLangOpts(), text.begin(),
              text.begin() + offset, text.end());
  lexer.setParsingPreprocessorDirective(true);
  std::vector<StringRef> words;
  for (Token token; lexer.LexFromRawLexer(token), !token.isOneOf(tok::eod, tok::eof);)
    words.push_back(
        StringRef(lexer.getBufferLocation() - token.getLength(), token.getLength()).ltrim("\\\r\n"));
  return words;
}

bool Directives::asksOnlyForCuda(ArrayRef<StringRef> condition) const {
  const auto isCudas = [&](StringRef name) {
    if (llvm::is_contained({"__CUDACC__", "__NVCC__", "__cplusplus"}, name)) return true;
    // The include guard of a library's header.
    const MacroInfo* macro = lastDefinition(preprocessor_, name);
    return macro && macro->tokens_empty() && sources_.isInSystemHeader(macro->getDefinitionLoc()) &&
           !sources_.isWrittenInCommandLineFile(macro->getDefinitionLoc());
  };
  SmallVector<StringRef> names;
  for (const StringRef word : condition) {
    if (llvm::is_contained({"defined", "(", ")", "&&", "||"}, word)) continue;
    if (!isAsciiIdentifierStart(word.front())) return false;
    names.push_back(word);
  }
  return llvm::is_contained(condition, "&&") ? llvm::all_of(names, isCudas) : llvm::any_of(names, isCudas);
}

void Directives::open(SourceLocation at) {
  if (!isInProject(at)) return;
  std::vector<StringRef> words = lineAt(at);
  std::erase_if(words, [](StringRef word) { return word == "(" || word == ")"; });
  const bool isNegated = words[0] == "ifndef" || (words.size() == 4 && words[1] == "!");
  open_.push_back({.range = at,
                   .guard = isNegated ? words.back() : "",
                   .isAlwaysTaken = !isNegated && asksOnlyForCuda(ArrayRef(words).drop_front())});
}

void Directives::turn(SourceLocation at) {
  Endif(at, {});
  if (isInProject(at)) open_.push_back({.range = at});
}

void Directives::Endif(SourceLocation at, SourceLocation) {
  if (!isInProject(at) || open_.empty()) return;
  if (!open_.back().isAlwaysTaken) branches_.emplace_back(open_.back().range.getBegin(), at);
  open_.pop_back();
}

void Directives::MacroDefined(const Token& name, const MacroDirective*) {
  if (!open_.empty()) open_.back().isAlwaysTaken |= open_.back().guard == name.getIdentifierInfo()->getName();
}

void Directives::SourceRangeSkipped(SourceRange range, SourceLocation) {
  if (!isInProject(range.getBegin())) return;
  const char* begin = sources_.getCharacterData(range.getBegin());
  for (StringRef line :
       llvm::split({begin, static_cast<size_t>(sources_.getCharacterData(range.getEnd()) - begin)}, '\n')) {
    if (!(line = line.ltrim()).consume_front("#") || !(line = line.ltrim()).consume_front("define")) continue;
    const StringRef name = line.ltrim().take_while(isNameLetter);
    if (!name.empty())
      skipped_[name].push_back(range.getBegin().getLocWithOffset(static_cast<int>(name.data() - begin)));
  }
}

void Directives::PragmaDirective(SourceLocation at, PragmaIntroducerKind) {
  if (!isInProject(at)) return;
  const std::vector<StringRef> words = lineAt(at);
  if (words.size() < 3) return;
  // `# pragma omp`, `_Pragma ( "omp ..."`, or a _Pragma whose text a macro supplies.
  const StringRef name = words[2].ltrim("\" ").take_while(isNameLetter);
  if (name == "omp" || name == "acc" || (words[0] == "_Pragma" && !words[2].starts_with("\"")))
    parallelPragmas_.push_back(at);
}

std::vector<SourceRange> Directives::branchesAround(SourceLocation location) const {
  std::vector<SourceRange> around;
  for (; location.isValid(); location = sources_.getIncludeLoc(sources_.getFileID(location)))
    for (const SourceRange branch : branches_)
      if (branch.getBegin() <= location && location <= branch.getEnd()) around.push_back(branch);
  return around;
}

std::vector<Directives::Definition> Directives::skippedDefinitions(StringRef macro) const {
  std::vector<Definition> definitions;
  for (const SourceLocation at : skipped_.lookup(macro)) {
    const std::vector<StringRef> line = lineAt(at);
    ArrayRef<StringRef> rest = ArrayRef(line).drop_front();
    Definition& definition =
        definitions.emplace_back(Definition{.isFunctionLike = *line.front().end() == '('});
    for (bool isOpen = definition.isFunctionLike; isOpen && !rest.empty();) {
      const StringRef word = rest.consume_front();
      isOpen = word != ")";
      if (word == "..." || isNameLetter(word.front()))
        definition.parameters.emplace_back(word == "..." ? "__VA_ARGS__" : word);
    }
    definition.body.assign(rest.begin(), rest.end());
  }
  return definitions;
}

std::vector<Directives::Definition> Directives::definitionsOf(StringRef macro) const {
  std::vector<Definition> definitions = skippedDefinitions(macro);
  const MacroInfo* own = lastDefinition(preprocessor_, macro);
  if (!own || !isInProject(own->getDefinitionLoc())) return definitions;
  Definition& definition = definitions.emplace_back(Definition{.isFunctionLike = own->isFunctionLike()});
  for (const IdentifierInfo* parameter : own->params())
    definition.parameters.push_back(parameter->getName().str());
  for (const Token& token : own->tokens()) definition.body.push_back(preprocessor_.getSpelling(token));
  return definitions;
}

bool Directives::mayDropArgument(StringRef macro, size_t position, int depth) const {
  if (llvm::is_contained({"assert", "sizeof", "decltype"}, macro)) return true;
  const auto drops = [&](const Definition& definition) {
    const std::vector<std::string>& body = definition.body;
    if (!definition.isFunctionLike) return body.empty() || mayDropArgument(body.back(), position, depth + 1);
    if (definition.parameters.empty()) return true;
    const std::string& parameter =
        definition.parameters[std::min(position, definition.parameters.size() - 1)];
    // The word before each open parenthesis, and which of its arguments is being read.
    SmallVector<std::pair<StringRef, size_t>> calls;
    StringRef previous;
    for (const StringRef word : body) {
      if (word == "(") calls.emplace_back(previous, 0);
      if (word == ")" && !calls.empty()) calls.pop_back();
      if (word == "," && !calls.empty()) ++calls.back().second;
      if (word == parameter && previous != "#" && llvm::none_of(calls, [&](const auto& call) {
            return !call.first.empty() && call.first != macro &&
                   mayDropArgument(call.first, call.second, depth + 1);
          }))
        return false;
      previous = word;
    }
    return true;
  };
  return depth < deepestMacro && llvm::any_of(definitionsOf(macro), drops);
}

std::vector<std::string> Directives::wordsReachedBy(StringRef macro) const {
  std::vector<std::string> words{macro.str()};
  llvm::StringSet<> expanded;
  for (size_t next = 0; next < words.size(); ++next)
    if (expanded.insert(words[next]).second)
      for (const Definition& definition : definitionsOf(words[next]))
        llvm::append_range(words, definition.body);
  return words;
}

} // namespace cuda_tidy

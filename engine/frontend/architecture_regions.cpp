#include "engine/frontend/architecture_regions.h"

#include "engine/frontend/conditions.h"
#include "engine/models/models.h"
#include "engine/support/path.h"

#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/StringExtras.h>

namespace cuda_tidy {

using namespace clang;

namespace {

/// Whether the text only calls the runtime without arguments, which changes nothing that kernels are checked
/// for.
bool isInert(StringRef text) {
  return llvm::all_of(llvm::split(text, '\n'), [](StringRef line) {
    line = line.split("//").first.trim();
    return line.empty() || line == "#" ||
           (line.consume_back("();") && isRuntimeName(line) && llvm::all_of(line, llvm::isAlnum));
  });
}

class RegionWatcher : public PPCallbacks {
public:
  RegionWatcher(Preprocessor& preprocessor, const Dialect& dialect)
      : preprocessor_(preprocessor), sources_(preprocessor.getSourceManager()), dialect_(dialect),
        conditions_(preprocessor, dialect),
        newestPass_(hostPass << std::min<size_t>(dialect.architectures.size(), 63)) {}

  void If(SourceLocation at, SourceRange, ConditionValueKind value) override { open(at, value == CVK_True); }
  void Ifdef(SourceLocation at, const Token&, const MacroDefinition& macro) override {
    open(at, static_cast<bool>(macro));
  }
  void Ifndef(SourceLocation at, const Token&, const MacroDefinition& macro) override { open(at, !macro); }
  void Elif(SourceLocation at, SourceRange, ConditionValueKind value, SourceLocation) override {
    endBranch(at);
    beginBranch(at, value == CVK_True);
  }
  void Else(SourceLocation at, SourceLocation) override {
    endBranch(at);
    beginBranch(at, !chains_.empty() && !chains_.back().isSettled);
  }
  void Endif(SourceLocation at, SourceLocation) override {
    endBranch(at);
    if (!chains_.empty()) chains_.pop_back();
  }

  void MacroDefined(const Token& name, const MacroDirective*) override {
    if (const std::optional<Truth> truth = enclosingTruth(name.getLocation())) {
      Conditions::Dependent& macro = conditions_.dependents[name.getIdentifierInfo()];
      macro = {.isDefined = macro.isDefined || *truth, .alike = truth->surely};
    } else {
      conditions_.dependents.erase(name.getIdentifierInfo());
    }
  }
  void MacroUndefined(const Token& name, const MacroDefinition&, const MacroDirective*) override {
    if (enclosingTruth(name.getLocation()))
      conditions_.dependents[name.getIdentifierInfo()] = {.isDefined = {}};
    else
      conditions_.dependents.erase(name.getIdentifierInfo());
  }
  void MacroExpands(const Token& name, const MacroDefinition&, SourceRange range, const MacroArgs*) override {
    const auto macro = conditions_.dependents.find(name.getIdentifierInfo());
    const bool isDependent = macro != conditions_.dependents.end();
    if ((!isDependent && !isArchitectureMacro(name.getIdentifierInfo()->getName())) ||
        preprocessor_.isParsingIfOrElifDirective() || !isInProject(name.getLocation()))
      return;
    const Passes alike = isDependent ? macro->second.alike : 0;
    const SourceLocation last = sources_.getFileLoc(range.getEnd());
    add(sources_.getFileLoc(range.getBegin()),
        last.getLocWithOffset(
            static_cast<int>(Lexer::MeasureTokenLength(last, sources_, preprocessor_.getLangOpts()))),
        {.targets = alike >> 1, .differs = (~alike & (hostPass | newestPass_)) != 0});
  }

  void addTo(Unit& unit) const {
    for (const Architecture pass : dialect_.architectures)
      unit.architecture.targets.push_back(pass.capability);
    llvm::DenseMap<FileID, uint32_t> indexes;
    for (auto [file, region] : regions_) {
      const auto [index, isNew] = indexes.try_emplace(file);
      if (isNew) {
        const std::string path = canonicalPath(sources_.getFileEntryRefForID(file)->getName());
        index->second = std::ranges::find(unit.files, path, &SourceFile::path) - unit.files.begin();
        if (index->second == unit.files.size()) unit.files.push_back({.path = path});
      }
      region.span.file = region.directive.file = index->second;
      unit.architecture.regions.push_back(region);
    }
  }

private:
  /// An #if with its #elif and #else.
  struct Chain {
    SourceLocation directive;
    SourceLocation body;
    Truth branch = inAllPasses;
    /// No branch so far is taken.
    Truth remaining = inAllPasses;
    bool isDependent = false;
    bool restsOnLibrary = false;
    bool asksForArchitecture = false;
    bool assumesDevice = false;
    bool isTaken = false;
    bool isSettled = false;
  };

  [[nodiscard]] bool isInProject(SourceLocation location) const {
    location = sources_.getExpansionLoc(location);
    return !sources_.isInSystemHeader(location) &&
           sources_.getFileEntryRefForID(sources_.getFileID(location));
  }

  /// Nothing unless the project's text here is under a test of the architecture.
  [[nodiscard]] std::optional<Truth> enclosingTruth(SourceLocation location) const {
    std::optional<Truth> truth;
    for (const Chain& chain : chains_)
      if (chain.isDependent) truth = truth.value_or(inAllPasses) && chain.branch;
    return truth && isInProject(location) ? truth : std::nullopt;
  }

  /// The directive's tokens from its name on.
  std::vector<Token> lineAt(SourceLocation location) {
    const auto [file, offset] = sources_.getDecomposedLoc(location);
    const StringRef text = sources_.getBufferData(file);
    Lexer lexer(sources_.getLocForStartOfFile(file), preprocessor_.getLangOpts(), text.begin(),
                text.begin() + offset, text.end());
    lexer.setParsingPreprocessorDirective(true);
    std::vector<Token> tokens;
    for (Token token; lexer.LexFromRawLexer(token), !token.isOneOf(tok::eod, tok::eof);) {
      if (token.is(tok::raw_identifier)) preprocessor_.LookUpIdentifierInfo(token);
      tokens.push_back(token);
    }
    return tokens;
  }

  void open(SourceLocation at, bool isTaken) {
    chains_.emplace_back();
    beginBranch(at, isTaken);
  }

  void beginBranch(SourceLocation at, bool isTaken) {
    if (chains_.empty() || !isInProject(at)) return;
    Chain& chain = chains_.back();
    std::vector<Token> tokens = lineAt(at);
    chain.directive = at;
    chain.body = tokens.back().getEndLoc();
    const StringRef name = tokens.front().getIdentifierInfo()->getName();
    const bool testsMacro = name.ends_with("def");
    if (testsMacro) tokens.front().setIdentifierInfo(preprocessor_.getIdentifierInfo("defined"));
    const Conditions::Result result =
        name == "else" ? Conditions::Result()
                       : conditions_.evaluate(ArrayRef(tokens).drop_front(testsMacro ? 0 : 1));
    Truth holds = name == "ifndef" ? !result.truth : result.truth;
    if (!result.isDependent) holds = isTaken || name == "else" ? inAllPasses : !inAllPasses;
    // Clang reports no more of a chain once a branch was taken, so this #elif stands for all the rest.
    if (chain.isSettled && name != "else") holds = {};
    chain.asksForArchitecture |= result.asksForArchitecture;
    chain.assumesDevice = result.readsArchitecture && !chain.isSettled &&
                          !(chain.asksForArchitecture && (holds.possibly & hostPass) != 0);
    chain.isDependent |= result.isDependent;
    chain.restsOnLibrary |= result.restsOnLibrary && !result.readsArchitecture && !result.asksForArchitecture;
    chain.branch = chain.remaining && holds;
    chain.remaining = chain.remaining && !holds;
    chain.isTaken = isTaken;
    chain.isSettled |= isTaken;
  }

  void endBranch(SourceLocation at) {
    if (chains_.empty() || !chains_.back().isDependent) return;
    const Chain& chain = chains_.back();
    const StringRef body(sources_.getCharacterData(chain.body),
                         sources_.getFileOffset(at) - sources_.getFileOffset(chain.body));
    const Passes agreeing = chain.isTaken ? chain.branch.surely : ~chain.branch.possibly;
    add(chain.directive, at,
        {.directive = {.begin = sources_.getFileOffset(chain.directive),
                       .end = sources_.getFileOffset(chain.body)},
         .targets = chain.branch.surely >> 1,
         .isSkipped = !chain.isTaken,
         .differs = !chain.restsOnLibrary && (~agreeing & (hostPass | newestPass_)) != 0 && !isInert(body),
         .assumesDevice = chain.assumesDevice});
    if (!chain.isTaken) noteSkippedDefinitions(body, enclosingTruth(at).value_or(Truth()));
  }

  /// Other passes see the macros that this one skips.
  void noteSkippedDefinitions(StringRef text, Truth truth) {
    int depth = 0;
    for (StringRef line : llvm::split(text, '\n')) {
      line = line.ltrim();
      if (truth.possibly == 0 || !line.consume_front("#")) continue;
      line = line.ltrim();
      depth += static_cast<int>(line.starts_with("if")) - static_cast<int>(line.starts_with("endif"));
      const bool defines = line.consume_front("define");
      if (!defines && !line.consume_front("undef")) continue;
      const StringRef word =
          line.ltrim().take_while([](char each) { return llvm::isAlnum(each) || each == '_'; });
      const IdentifierInfo* name = preprocessor_.getIdentifierInfo(word);
      const auto [macro, isNew] = conditions_.dependents.try_emplace(name);
      if (isNew && name->hasMacroDefinition())
        macro->second = {.isDefined = inAllPasses, .alike = ~truth.possibly};
      Truth& isDefined = macro->second.isDefined;
      const Truth here{.surely = depth == 0 ? truth.surely : 0, .possibly = truth.possibly};
      isDefined = defines ? isDefined || here : isDefined && !here;
    }
  }

  void add(SourceLocation begin, SourceLocation end, ArchitectureRegion region) {
    const auto [file, first] = sources_.getDecomposedLoc(begin);
    region.span = {.begin = first, .end = std::max(first + 1, sources_.getFileOffset(end))};
    if (sources_.getFileEntryRefForID(file)) regions_.emplace_back(file, region);
  }

  Preprocessor& preprocessor_;
  const SourceManager& sources_;
  const Dialect& dialect_;
  Conditions conditions_;
  Passes newestPass_;
  std::vector<Chain> chains_;
  std::vector<std::pair<FileID, ArchitectureRegion>> regions_;
};

} // namespace

std::function<void(Unit&)> watchArchitectureRegions(Preprocessor& preprocessor, const Dialect& dialect) {
  auto watcher = std::make_unique<RegionWatcher>(preprocessor, dialect);
  std::function<void(Unit&)> addRegions = [watcher = watcher.get()](Unit& unit) { watcher->addTo(unit); };
  preprocessor.addPPCallbacks(std::move(watcher));
  return addRegions;
}

} // namespace cuda_tidy

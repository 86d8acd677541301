#include "engine/frontend/hoisting.h"

#include "engine/frontend/compiler.h"
#include "engine/support/text.h"

#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>

namespace cuda_tidy {

using namespace clang;

namespace {

constexpr size_t linesPerHeader = 3;

bool isInProject(const SourceManager& sources, SourceLocation location) {
  location = sources.getExpansionLoc(location);
  return !sources.isInSystemHeader(location) && sources.getFileEntryRefForID(sources.getFileID(location));
}

/// Which of the hoisted headers led to `location`; nothing for the prelude and the command line.
std::optional<size_t> hoistedHeaderAt(const SourceManager& sources, SourceLocation location) {
  while (location.isValid() && sources.getFilename(location) != hoistedFile)
    location = sources.getIncludeLoc(sources.getFileID(location));
  if (location.isInvalid()) return std::nullopt;
  return (sources.getSpellingLineNumber(location) - 1) / linesPerHeader;
}

uint64_t bitOfHeader(size_t index) { return uint64_t{1} << std::min<size_t>(index, 63); }

class NameRecorder : public PPCallbacks {
public:
  explicit NameRecorder(Preprocessor& preprocessor) : sources_(preprocessor.getSourceManager()) {
    preprocessor.setTokenWatcher([this](const Token& token) {
      if (header_ != 0 && !token.isAnnotation() && token.getIdentifierInfo())
        headers_[token.getIdentifierInfo()] |= header_;
    });
  }

  void FileChanged(SourceLocation location, FileChangeReason, SrcMgr::CharacteristicKind, FileID) override {
    const std::optional<size_t> header = hoistedHeaderAt(sources_, location);
    header_ = header ? bitOfHeader(*header) : 0;
  }

  void addTo(Precompiled& precompiled) const {
    for (const auto& [name, headers] : headers_)
      precompiled.usedNames.push_back({symbolOf(name->getName()), headers});
    std::ranges::sort(precompiled.usedNames, {}, &Precompiled::UsedName::name);
  }

private:
  const SourceManager& sources_;
  uint64_t header_ = 0;
  llvm::DenseMap<const IdentifierInfo*, uint64_t> headers_;
};

/// Reports each macro that an #if, #ifdef or #ifndef asks for, or whose value a condition uses.
class MacroTestWatcher : public PPCallbacks {
public:
  using Handler = std::function<void(const Token& name, const MacroInfo* definition)>;
  MacroTestWatcher(Preprocessor& preprocessor, Handler handler)
      : preprocessor_(preprocessor), handler_(std::move(handler)) {}

  void Defined(const Token& name, const MacroDefinition& macro, SourceRange) override {
    handler_(name, macro.getMacroInfo());
  }
  void Ifdef(SourceLocation, const Token& name, const MacroDefinition& macro) override {
    handler_(name, macro.getMacroInfo());
  }
  void Ifndef(SourceLocation, const Token& name, const MacroDefinition& macro) override {
    handler_(name, macro.getMacroInfo());
  }
  void If(SourceLocation start, SourceRange, ConditionValueKind) override { reportNamesInLine(start); }
  void Elif(SourceLocation start, SourceRange, ConditionValueKind value, SourceLocation) override {
    if (value != CVK_NotEvaluated) reportNamesInLine(start);
  }

private:
  /// No callback tells of a name that counts as 0 because it is no macro.
  void reportNamesInLine(SourceLocation start) {
    const SourceManager& sources = preprocessor_.getSourceManager();
    const auto [file, offset] = sources.getDecomposedLoc(start);
    const StringRef code = sources.getBufferData(file);
    Lexer lexer(sources.getLocForStartOfFile(file), preprocessor_.getLangOpts(), code.begin(),
                code.begin() + offset, code.end());
    Token token;
    lexer.LexFromRawLexer(token);
    for (lexer.LexFromRawLexer(token); token.isNot(tok::eof) && !token.isAtStartOfLine();
         lexer.LexFromRawLexer(token))
      if (token.is(tok::raw_identifier))
        handler_(token, preprocessor_.getMacroInfo(preprocessor_.LookUpIdentifierInfo(token)));
  }

  Preprocessor& preprocessor_;
  Handler handler_;
};

class HoistingWatcher : public MacroTestWatcher {
public:
  HoistingWatcher(Preprocessor& preprocessor, const Precompiled& precompiled)
      : MacroTestWatcher(preprocessor,
                         [this](const Token& name, const MacroInfo* macro) { tested(name, macro); }),
        sources_(preprocessor.getSourceManager()), precompiled_(precompiled),
        awaited_(llvm::from_range, precompiled.headers),
        testedMacros_(llvm::from_range, precompiled.testedMacros) {}

  void InclusionDirective(SourceLocation, const Token&, StringRef name, bool, CharSourceRange,
                          OptionalFileEntryRef file, StringRef, StringRef, const Module*, bool,
                          SrcMgr::CharacteristicKind kind) override {
    if (!file || SrcMgr::isSystem(kind)) awaited_.erase(name);
  }
  void MacroDefined(const Token& name, const MacroDirective*) override { changed(name); }
  void MacroUndefined(const Token& name, const MacroDefinition&, const MacroDirective*) override {
    changed(name);
  }
  void PragmaDirective(SourceLocation at, PragmaIntroducerKind) override {
    if (awaited_.empty() || !isInProject(sources_, at)) return;
    const char* text = sources_.getCharacterData(at);
    const StringRef line(text, std::strcspn(text, "\r\n"));
    // These stay in force, and change what a header's declarations mean.
    interferes_ |= llvm::any_of(std::array{"pack", "_macro", "ms_struct", "align", "poison", "attribute",
                                           "include_alias", "redefine_extname"},
                                [&](StringRef word) { return line.contains(word); });
  }
  [[nodiscard]] bool isHarmless() const { return awaited_.empty() && !interferes_; }

private:
  void changed(const Token& name) {
    if (awaited_.empty() || !isInProject(sources_, name.getLocation())) return;
    const StringRef word = name.getIdentifierInfo()->getName();
    interferes_ |= testedMacros_.contains(word) || isUsedByAwaited(word);
  }

  [[nodiscard]] bool isUsedByAwaited(StringRef word) const {
    const auto used =
        std::ranges::lower_bound(precompiled_.usedNames, symbolOf(word), {}, &Precompiled::UsedName::name);
    return used != precompiled_.usedNames.end() && used->name == symbolOf(word) &&
           llvm::any_of(llvm::enumerate(precompiled_.headers), [&](const auto& header) {
             return (used->headers & bitOfHeader(header.index())) != 0 && awaited_.contains(header.value());
           });
  }

  void tested(const Token& name, const MacroInfo* macro) {
    if (awaited_.empty() || !macro || !isInProject(sources_, name.getLocation())) return;
    const std::optional<size_t> header = hoistedHeaderAt(sources_, macro->getDefinitionLoc());
    interferes_ |= header && awaited_.contains(precompiled_.headers[*header]);
  }

  const SourceManager& sources_;

  const Precompiled& precompiled_;
  llvm::StringSet<> awaited_;
  llvm::StringSet<> testedMacros_;
  bool interferes_ = false;
};

/// Lists the headers that the project's code includes and that are not the project's.
class IncludeLister : public PPCallbacks {
public:
  IncludeLister(const SourceManager& sources, std::vector<std::string>& headers)
      : sources_(sources), headers_(headers) {}

  void InclusionDirective(SourceLocation hash, const Token&, StringRef name, bool, CharSourceRange,
                          OptionalFileEntryRef file, StringRef, StringRef, const Module*, bool,
                          SrcMgr::CharacteristicKind kind) override {
    // These mean something new each time that they are included.
    const bool isRepeatable = name == "assert.h" || name == "cassert";
    if ((!file || SrcMgr::isSystem(kind)) && isInProject(sources_, hash) && !isRepeatable &&
        !name.contains('>') && !llvm::is_contained(headers_, name))
      headers_.push_back(name.str());
  }

private:
  const SourceManager& sources_;
  std::vector<std::string>& headers_;
};

/// Runs with only the project's folders to search, so every header that is not found is a library's.
class ListLibraryIncludes : public PreprocessorFrontendAction {
public:
  std::vector<std::string> headers;

private:
  void ExecuteAction() override {
    Preprocessor& preprocessor = getCompilerInstance().getPreprocessor();
    claimLastFolders(getCompilerInstance());
    listLibraryIncludes(preprocessor, headers);
    preprocessor.SetMacroExpansionOnlyInDirectives();
    preprocessor.EnterMainSourceFile();
    preprocessor.LexTokensUntilEOF();
  }
};

} // namespace

std::string hoistedText(ArrayRef<std::string> headers) {
  std::string lines;
  for (const std::string& header : headers)
    lines += text("#if __has_include(<{0}>)\n#include <{0}>\n#endif\n", header);
  return lines;
}

void recordTestedMacros(Preprocessor& preprocessor, Precompiled& precompiled) {
  preprocessor.addPPCallbacks(std::make_unique<MacroTestWatcher>(
      preprocessor,
      [&, seen = llvm::DenseSet<const IdentifierInfo*>()](const Token& name, const MacroInfo* macro) mutable {
        const SourceManager& sources = preprocessor.getSourceManager();
        if (macro || seen.contains(name.getIdentifierInfo()) ||
            !hoistedHeaderAt(sources, sources.getExpansionLoc(name.getLocation())))
          return;
        seen.insert(name.getIdentifierInfo());
        precompiled.testedMacros.push_back(name.getIdentifierInfo()->getName().str());
      }));
}

std::function<void(Precompiled&)> recordUsedNames(Preprocessor& preprocessor) {
  auto recorder = std::make_unique<NameRecorder>(preprocessor);
  std::function<void(Precompiled&)> addNames = std::bind_front(&NameRecorder::addTo, recorder.get());
  preprocessor.addPPCallbacks(std::move(recorder));
  return addNames;
}

void listLibraryIncludes(Preprocessor& preprocessor, std::vector<std::string>& headers) {
  preprocessor.addPPCallbacks(std::make_unique<IncludeLister>(preprocessor.getSourceManager(), headers));
}

std::function<bool()> watchHoisting(Preprocessor& preprocessor, const Precompiled& precompiled) {
  auto watcher = std::make_unique<HoistingWatcher>(preprocessor, precompiled);
  std::function<bool()> verdict = [watcher = watcher.get()] { return watcher->isHarmless(); };
  preprocessor.addPPCallbacks(std::move(watcher));
  return verdict;
}

std::vector<std::string> libraryIncludes(const Dialect& dialect, Sources& sources) {
  Dialect bare = dialect;
  // Not CUDA, which would bring in the prelude.
  if (bare.language == Language::Cuda) bare.language = Language::Cxx;
  std::erase_if(bare.libraryFlags, [](const std::string& flag) { return flag.starts_with("-isystem"); });
  const int version = (dialect.toolkit.major * 1000) + (dialect.toolkit.minor * 10);
  llvm::append_values(bare.libraryFlags, "-nostdinc", text("-DCUDART_VERSION={0}", version),
                      text("-DCUDA_VERSION={0}", version));
  Inputs unused;
  IgnoringDiagConsumer ignore;
  ListLibraryIncludes action;
  makeCompiler({.dialect = bare, .disk = recordingFileSystem(sources, unused)}, ignore).ExecuteAction(action);
  return std::move(action.headers);
}

} // namespace cuda_tidy

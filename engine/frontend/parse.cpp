#include "engine/frontend/frontend.h"

#include "engine/frontend/architecture_regions.h"
#include "engine/frontend/braced_shapes.h"
#include "engine/frontend/compiler.h"
#include "engine/frontend/errors.h"
#include "engine/frontend/hoisting.h"
#include "engine/frontend/host_compiler_macros.h"
#include "engine/frontend/lowering/damage.h"
#include "engine/frontend/lowering/deferred_bodies.h"
#include "engine/frontend/lowering/directives.h"
#include "engine/frontend/pragma_macros.h"
#include "engine/frontend/template_keyword.h"
#include "engine/support/sources.h"

#include <clang/Basic/ParsedAttrInfo.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/SemaConsumer.h>
#include <clang/Serialization/ASTWriter.h>

namespace cuda_tidy {

using namespace clang;

namespace {

/// __shared__ makes a local variable static, without the limits that Clang puts on its own attribute.
struct SharedAttribute : ParsedAttrInfo {
  SharedAttribute() {
    static constexpr Spelling spelling{.Syntax = AttributeCommonInfo::AS_GNU,
                                       .NormalizedFullName = "cuda_tidy_shared"};
    Spellings = spelling;
  }

  AttrHandling handleDeclAttribute(Sema& sema, Decl* decl, const ParsedAttr& attribute) const override {
    if (auto* variable = dyn_cast<VarDecl>(decl);
        variable && variable->isLocalVarDecl() && variable->hasLocalStorage())
      variable->setStorageClass(SC_Static);
    decl->addAttr(AnnotateAttr::Create(sema.Context, "shared", nullptr, 0, attribute.getRange()));
    return AttributeApplied;
  }
};

const ParsedAttrInfoRegistry::Add<SharedAttribute> sharedAttribute("cuda_tidy_shared", "");

/// Adds to a consumer that it parses no library function's body.
template <class Consumer> class SkippingLibraries : public Consumer {
public:
  template <class... Arguments>
  SkippingLibraries(CompilerInstance& compiler, const Dialect& dialect, Arguments&&... arguments)
      : Consumer(std::forward<Arguments>(arguments)...),
        libraries(compiler.getSourceManager(), dialect.toolkitDirs) {}
  bool shouldSkipFunctionBody(Decl* decl) override { return libraries.contain(decl->getLocation()); }

  Libraries libraries;
};

/// One way to parse a file. Each shortcut can turn out to have changed its meaning, and is then given up.
struct Attempt {
  const Precompiled* precompiled = nullptr;
  StringRef contents;
  bool defersBodies = true;
};

class Lowerer : public SkippingLibraries<SemaConsumer> {
public:
  Lowerer(CompilerInstance& compiler, const Dialect& dialect, const std::vector<ParseError>& errors,
          Attempt& attempt, Unit& unit)
      : SkippingLibraries(compiler, dialect), deferred_(compiler.getPreprocessor()),
        damage_(compiler.getASTContext(), deferred_, errors),
        directives_(new Directives(compiler.getPreprocessor())), errors_(errors), types_(dialect.types),
        attempt_(attempt), unit_(unit) {
    compiler.getPreprocessor().addPPCallbacks(std::unique_ptr<PPCallbacks>(directives_));
    if (dialect.language == Language::Cuda) keywords_.emplace(compiler.getPreprocessor());
    compiler.getPreprocessor().setTokenWatcher(
        [this, shapes = BracedShapes(compiler.getPreprocessor())](const Token& token) mutable {
          // The token is the parser's own, though it is handed over as a constant.
          shapes.watch(const_cast<Token&>(token));
          if (keywords_) keywords_->watch(const_cast<Token&>(token));
          deferred_.watch(token);
          damage_.watch(token);
        });
  }

  void InitializeSema(Sema& sema) override { sema_ = &sema; }
  bool shouldSkipFunctionBody(Decl* decl) override {
    return SkippingLibraries::shouldSkipFunctionBody(decl) ||
           (attempt_.defersBodies && decl->getAsFunction() && deferred_.defer(*decl->getAsFunction()));
  }
  void HandleTagDeclDefinition(TagDecl* tag) override {
    if (keywords_ && !libraries.contain(tag->getLocation())) keywords_->noteClass(*tag);
  }
  void HandleTranslationUnit(ASTContext&) override {
    // Sema has left the file's scope, which instantiating a template can still need.
    sema_->TUScope = sema_->getCurScope();
    const bool wasClean = errors_.empty();
    unit_ = lowerUnit(*sema_, {libraries, deferred_, damage_, *directives_, errors_, types_});
    // A body that is parsed late sees later declarations too, which can make a name ambiguous.
    if (wasClean && !errors_.empty()) attempt_.defersBodies = false;
  }

private:
  DeferredBodies deferred_;
  Damage damage_;
  /// The preprocessor owns it.
  Directives* directives_;
  const std::vector<ParseError>& errors_;
  llvm::ArrayRef<Description> types_;
  Attempt& attempt_;
  Unit& unit_;
  Sema* sema_ = nullptr;
  std::optional<TemplateKeywordInserter> keywords_;
};

/// Parses as for a precompiled header, which leaves templates uninstantiated at the end of the file.
class PrefixAction : public ASTFrontendAction {
public:
  using Factory = llvm::function_ref<std::unique_ptr<ASTConsumer>()>;
  explicit PrefixAction(Factory factory) : factory_(factory) {}

private:
  TranslationUnitKind getTranslationUnitKind() override { return TU_Prefix; }
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler, StringRef) override {
    if (compiler.getLangOpts().CUDA) dropPragmaMacros(compiler.getPreprocessor());
    return factory_();
  }

  Factory factory_;
};

void runPrefixAction(CompilerInstance& compiler, PrefixAction::Factory factory) {
  PrefixAction action(factory);
  compiler.ExecuteAction(action);
}

/// Why Clang should not even try; empty if it should.
std::string refusal(std::optional<StringRef> text) {
  if (!text) return "the file cannot be read";
  if (text->starts_with("\xFF\xFE") || text->starts_with("\xFE\xFF"))
    return "the file is UTF-16; save it as UTF-8";
  return text->take_front(4096).contains('\0') ? "the file is binary, not source code" : "";
}

std::optional<Parsed> parseWith(const Dialect& dialect, Attempt attempt, Sources& sources) {
  const Precompiled* precompiled = attempt.precompiled;
  const bool defersBodies = attempt.defersBodies &= dialect.language != Language::C;
  if (const std::string cause = refusal(sources.read(dialect.file)); !cause.empty())
    return failedParse(dialect.file, cause);
  Parsed parsed;
  ErrorCollector collector(dialect);
  std::function<bool()> isHarmless;
  std::function<void(Unit&)> addRegions;
  const std::string header = precompiled ? hoistedText(precompiled->headers) : "";
  CompilerInstance& compiler = makeCompiler({.dialect = dialect,
                                             .disk = recordingFileSystem(sources, parsed.inputs),
                                             .hoisted = header,
                                             .precompiled = attempt.contents},
                                            collector);
  runPrefixAction(compiler, [&] {
    claimLastFolders(compiler);
    showHostCompilerMacros(compiler.getPreprocessor(), dialect);
    listLibraryIncludes(compiler.getPreprocessor(), parsed.libraryIncludes);
    if (precompiled) isHarmless = watchHoisting(compiler.getPreprocessor(), *precompiled);
    if (dialect.language == Language::Cuda)
      addRegions = watchArchitectureRegions(compiler.getPreprocessor(), dialect);
    return std::make_unique<Lowerer>(compiler, dialect, collector.errors, attempt, parsed.unit);
  });
  // An error that comes with help has a known cause. Any other may be due to how the file was read.
  const bool hasOddError = !collector.errors.empty() && collector.errors.front().help.empty();
  if (precompiled && (parsed.unit.files.empty() || !isHarmless() || hasOddError)) return std::nullopt;
  if (parsed.unit.files.empty())
    return failedParse(dialect.file,
                       collector.errors.empty() ? "Clang could not start" : collector.errors.front().message);
  if (defersBodies != attempt.defersBodies) return parseWith(dialect, attempt, sources);
  if (addRegions) addRegions(parsed.unit);
  if (!dialect.secondGuess.empty() && hasOddError) {
    Dialect other = dialect;
    llvm::append_range(other.libraryFlags, std::exchange(other.secondGuess, {}));
    if (std::optional<Parsed> second = parseWith(other, {}, sources); second->unit.problems.empty())
      return second;
  }
  return parsed;
}

} // namespace

std::string precompile(const Dialect& dialect, Precompiled& precompiled, Sources& sources) {
  const std::string header = hoistedText(precompiled.headers);
  ErrorCollector collector(dialect);
  CompilerInstance& compiler = makeCompiler({.dialect = dialect,
                                             .disk = recordingFileSystem(sources, precompiled.inputs),
                                             .hoisted = header,
                                             .isPrecompiling = true},
                                            collector);
  const auto buffer = std::make_shared<PCHBuffer>();
  std::function<void(Precompiled&)> addUsedNames;
  runPrefixAction(compiler, [&] {
    recordTestedMacros(compiler.getPreprocessor(), precompiled);
    addUsedNames = recordUsedNames(compiler.getPreprocessor());
    return std::make_unique<SkippingLibraries<PCHGenerator>>(
        compiler, dialect, compiler.getPreprocessor(), compiler.getModuleCache(), "libraries.pch", "", buffer,
        compiler.getCodeGenOpts(), ArrayRef<std::shared_ptr<ModuleFileExtension>>(),
        /*AllowASTWithErrors=*/true,
        /*IncludeTimestamps=*/false);
  });
  if (!buffer->IsComplete || !collector.errors.empty()) return {};
  addUsedNames(precompiled);
  return {buffer->Data.begin(), buffer->Data.end()};
}

Parsed parse(const Dialect& dialect, Sources& sources) { return *parseWith(dialect, {}, sources); }

std::optional<Parsed> parse(const Dialect& dialect, const Precompiled& precompiled, StringRef contents,
                            Sources& sources) {
  // The libraries were read without the project's folders, where a header of the same name comes first.
  for (const std::string& name : dialect.shadowingHeaders)
    if (llvm::any_of(precompiled.inputs.files,
                     [&](const Inputs::File& file) { return file.path.ends_with("/" + name); }))
      return std::nullopt;
  return parseWith(dialect, {.precompiled = &precompiled, .contents = contents}, sources);
}

} // namespace cuda_tidy

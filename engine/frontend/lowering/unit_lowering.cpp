#include "engine/frontend/lowering/unit_lowering.h"

#include "engine/frontend/lowering/checker_search.h"
#include "engine/frontend/lowering/damage.h"
#include "engine/frontend/lowering/deferred_bodies.h"
#include "engine/frontend/lowering/directives.h"
#include "engine/frontend/lowering/function_lowering.h"
#include "engine/models/models.h"
#include "engine/support/path.h"

#include <clang/AST/DeclFriend.h>
#include <clang/Lex/Lexer.h>
#include <clang/Sema/Sema.h>
#include <llvm/ADT/StringExtras.h>

namespace cuda_tidy {

using namespace clang;

namespace {

/// How many bytes of source are instantiated for one template. Real projects instantiate large kernels and
/// their launchers hundreds of times, and further instances rarely differ in what the checks look at.
constexpr size_t deviceInstanceBytes = 6000;
constexpr size_t hostInstanceBytes = 24000;

Side sideOf(const FunctionDecl& function) {
  if (function.hasAttr<CUDAGlobalAttr>()) return Side::Kernel;
  if (hasCudaMark(function, "device"))
    return hasCudaMark(function, "host") ? Side::HostAndDevice : Side::Device;
  if (const auto* outer = dyn_cast_or_null<FunctionDecl>(function.getParentFunctionOrMethod()))
    return sideOf(*outer) == Side::Kernel ? Side::Device : sideOf(*outer);
  return Side::Host;
}

Space spaceOf(const VarDecl& variable) {
  if (hasCudaMark(variable, "managed")) return Space::Managed;
  if (hasCudaMark(variable, "shared"))
    return variable.hasExternalStorage() ? Space::DynamicShared : Space::Shared;
  if (hasCudaMark(variable, "device") || hasCudaMark(variable, "constant")) return Space::DeviceVariable;
  return Space::Pageable;
}

void readShapes(const FunctionDecl& kernel, Callee& callee) {
  for (const auto* mark : kernel.getMostRecentDecl()->specific_attrs<AnnotateAttr>()) {
    SmallVector<uint32_t, 6> sizes;
    for (const Expr* size : mark->args())
      if (const auto value =
              size->isValueDependent() ? std::nullopt : size->getIntegerConstantExpr(kernel.getASTContext()))
        sizes.push_back(value->getLimitedValue(UINT32_MAX));
    if (sizes.empty() || sizes.size() != mark->args_size()) continue;
    sizes.resize(std::max<size_t>(sizes.size(), 3), 1);
    std::copy_n(sizes.begin(), 3,
                (mark->getAnnotation() == "block_size" ? callee.blockSize : callee.clusterSize).begin());
    if (sizes.size() == 6) std::copy_n(sizes.begin() + 3, 3, callee.clusterSize.begin());
  }
}

Symbol dispatchSignature(const FunctionDecl& function) {
  const auto* method = dyn_cast<CXXMethodDecl>(&function);
  if (!method || !method->isVirtual()) return signatureOf(function.getType());
  while (method->size_overridden_methods() != 0) method = *method->begin_overridden_methods();
  return symbolOf(plainName(*method)) ^ signatureOf(method->getType());
}

} // namespace

static bool fetchesLastError(const SourceManager& sources, FileID file) {
  const StringRef text = sources.getBufferData(file);
  if (!text.contains("AtLastError") && !text.contains("GetLastError")) return false;
  LangOptions language;
  language.LineComment = true;
  Lexer lexer(sources.getLocForStartOfFile(file), language, text.begin(), text.begin(), text.end());
  for (Token token; lexer.LexFromRawLexer(token), token.isNot(tok::eof);)
    if (token.is(tok::raw_identifier) &&
        isOneOf(token.getRawIdentifier(), {"cudaGetLastError", "cudaPeekAtLastError"}))
      return true;
  return false;
}

bool Libraries::contain(SourceLocation location) {
  if (location.isInvalid()) return true;
  location = sources_.getExpansionLoc(location);
  const FileID file = sources_.getFileID(location);
  const auto [known, isNew] = known_.try_emplace(file, false);
  if (!isNew || !sources_.isInSystemHeader(location)) return known->second;
  const OptionalFileEntryRef entry = sources_.getFileEntryRefForID(file);
  const auto isIn = [&](StringRef folder) { return isWithin(entry->getName(), folder); };
  if (!entry || entry->getName().contains("/c++/") || llvm::any_of(toolkitDirs_, isIn))
    return known->second = true;
  return known->second = !fetchesLastError(sources_, file);
}

std::string plainName(const NamedDecl& decl) {
  std::string name = decl.getNameAsString();
  if (isa<CXXConstructorDecl, CXXDestructorDecl>(decl)) name.resize(std::min(name.size(), name.find('<')));
  for (const DeclContext* scope = decl.getDeclContext(); scope; scope = scope->getParent()) {
    const auto* named = dyn_cast<NamedDecl>(scope);
    // Cooperative groups' version is an inline namespace in all but name.
    if (named && named->getIdentifier() && !scope->isInlineNamespace() && named->getName() != "__v1")
      name.insert(0, (named->getName() + "::").str());
  }
  return name;
}

bool hasCudaMark(const Decl& decl, StringRef mark) {
  return llvm::any_of(decl.getMostRecentDecl()->specific_attrs<AnnotateAttr>(),
                      [&](const AnnotateAttr* attribute) { return attribute->getAnnotation() == mark; });
}

bool isAggregate(QualType type) { return !type.isNull() && (type->isRecordType() || type->isArrayType()); }

uint8_t statusKindOf(QualType type) {
  const auto* enumeration = type.isNull() ? nullptr : dyn_cast_or_null<EnumDecl>(type->getAsTagDecl());
  if (!enumeration) return 0;
  const NamedDecl* named = enumeration->getTypedefNameForAnonDecl();
  if (!named) named = enumeration;
  return named->getIdentifier() ? statusKind(named->getName()) : 0;
}

Symbol signatureOf(QualType functionType) {
  const auto* prototype = functionType.isNull() ? nullptr : functionType->getAs<FunctionProtoType>();
  if (!prototype) return 1;
  // Without tags, references and qualifiers, so that C agrees with C++, and a lambda with its std::function.
  LangOptions language;
  PrintingPolicy policy(language);
  policy.SuppressTagKeyword = true;
  std::string parameters;
  for (const QualType type : prototype->param_types())
    parameters +=
        type.getCanonicalType().getNonReferenceType().getUnqualifiedType().getAsString(policy) + ",";
  return symbolOf(parameters);
}

UnitLowering::UnitLowering(Sema& sema, const ParseRecord& record)
    : sema_(sema), context_(sema.getASTContext()), sources_(sema.getSourceManager()),
      libraries_(record.libraries), deferred_(record.deferred), damage_(record.damage),
      directives_(record.directives), errors_(record.errors), types_(record.types) {}

bool UnitLowering::isLibrary(const Decl& decl) const { return libraries_.contain(decl.getLocation()); }

ScalarType UnitLowering::scalarType(QualType type) const {
  if (type.isNull() || type->isDependentType()) return {};
  if (type->isPointerType() || type->isReferenceType() || type->isNullPtrType()) return pointerType;
  if (!type->isIntegralOrEnumerationType() || context_.getIntWidth(type) > 64) return {};
  const auto bits = static_cast<uint8_t>(context_.getIntWidth(type));
  if (statusKindOf(type) != 0) return {ScalarType::Status, bits};
  return {type->isSignedIntegerOrEnumerationType() ? ScalarType::Signed : ScalarType::Unsigned, bits};
}

int64_t UnitLowering::sizeOf(QualType type) const {
  if (type.isNull() || type->isDependentType() || type->isIncompleteType() || type->isUndeducedType() ||
      type->isPlaceholderType() || type->containsErrors() || !type->isConstantSizeType())
    return 0;
  if (const RecordDecl* record = type->getBaseElementTypeUnsafe()->getAsRecordDecl())
    if (record->isInvalidDecl()) return 0;
  return context_.getTypeSizeInChars(type).getQuantity();
}

static bool isBetween(const SourceManager& sources, SourceLocation location, SourceRange written) {
  // Locations in one file are ordered by their encoding.
  const CharSourceRange range = sources.getExpansionRange(written);
  return range.getBegin() <= location && location <= range.getEnd();
}

void UnitLowering::complete(QualType type, SourceLocation use) {
  const CXXRecordDecl* record =
      type.isNull() || type->isDependentType() ? nullptr : type->getAsCXXRecordDecl();
  if (record && !isLibrary(*record)) sema_.isCompleteType(use, type);
}

Span UnitLowering::fileSpan(CharSourceRange range) {
  if (range.isInvalid()) return {};
  const auto [file, begin] = sources_.getDecomposedLoc(range.getBegin());
  auto [endFile, end] = sources_.getDecomposedLoc(range.getEnd());
  const OptionalFileEntryRef entry = sources_.getFileEntryRefForID(file);
  if (!entry) return {};
  if (range.isTokenRange())
    end += Lexer::MeasureTokenLength(range.getEnd(), sources_, context_.getLangOpts());
  if (endFile != file || end <= begin) end = begin + 1;
  const auto [known, isNew] = files_.try_emplace(file, unit_.files.size());
  if (isNew)
    unit_.files.push_back(
        {.path = canonicalPath(entry->getName()), .isSystem = sources_.isInSystemHeader(range.getBegin())});
  return {.file = known->second, .begin = begin, .end = end};
}

Span UnitLowering::span(SourceRange range) {
  if (range.isInvalid()) return {};
  const CharSourceRange tokens = CharSourceRange::getTokenRange(range);
  if (range.getBegin().isFileID() && range.getEnd().isFileID()) return fileSpan(tokens);
  const CharSourceRange written = Lexer::makeFileCharRange(tokens, sources_, context_.getLangOpts());
  if (written.isValid()) return fileSpan(written);
  // The innermost macro use that the user wrote, which may itself be a macro's argument.
  SourceLocation location = range.getBegin();
  while (sources_.isMacroArgExpansion(location)) location = sources_.getImmediateSpellingLoc(location);
  if (location.isFileID()) return fileSpan(CharSourceRange::getTokenRange(location));
  return span(sources_.getImmediateExpansionRange(location).getAsRange());
}

Span UnitLowering::spelling(SourceRange range) {
  if (range.isInvalid() || (range.getBegin().isFileID() && range.getEnd().isFileID())) return {};
  const SourceLocation last = sources_.getSpellingLoc(range.getEnd());
  if (last == sources_.getFileLoc(range.getEnd()) &&
      Lexer::makeFileCharRange(CharSourceRange::getTokenRange(range), sources_, context_.getLangOpts())
          .isValid())
    return {};
  const Span first = fileSpan(CharSourceRange::getTokenRange(sources_.getSpellingLoc(range.getBegin())));
  return first ? first : span(range);
}

Symbol UnitLowering::linkSymbol(const NamedDecl& decl) const {
  return decl.isExternallyVisible() ? fullNameOf(decl) : 0;
}

Symbol UnitLowering::fullNameOf(const NamedDecl& decl) const {
  std::string name;
  llvm::raw_string_ostream stream(name);
  const auto* function = dyn_cast<FunctionDecl>(&decl);
  if (function && function->isExternC()) return symbolOf(function->getName());
  PrintingPolicy policy = context_.getPrintingPolicy();
  policy.PrintAsCanonical = true;
  decl.getNameForDiagnostic(stream, policy, /*Qualified=*/true);
  if (function) function->getType().getCanonicalType().print(stream, policy);
  return symbolOf(name);
}

const FunctionDecl* UnitLowering::instantiate(const FunctionDecl& function) {
  const FunctionDecl* pattern = function.getTemplateInstantiationPattern();
  deferred_.parse(sema_, pattern ? *pattern : function);
  if (const FunctionDecl* source = nullptr;
      pattern && pattern != &function && pattern->hasBody(source) && !isLibrary(*source)) {
    const Span text = span(source->getSourceRange());
    const size_t bytes = sideOf(function) == Side::Host ? hostInstanceBytes : deviceInstanceBytes;
    InstanceCounts& counts = instanceCounts_[pattern->getCanonicalDecl()];
    const bool isLowered = function.hasBody() || counts.lowered <= bytes / (text.end - text.begin + 1);
    ++(isLowered ? counts.lowered : counts.skipped);
    if (isLowered && !function.hasBody()) {
      auto* instance = const_cast<FunctionDecl*>(&function);
      // An explicit instantiation is made on the spot, when the template's body was still deferred.
      instance->setHasSkippedBody(false);
      const SourceLocation point = function.getPointOfInstantiation();
      sema_.InstantiateFunctionDefinition(point.isValid() ? point : function.getLocation(), instance);
      if (!function.hasBody()) damage_.markLost(source->getSourceRange());
    }
  }
  const FunctionDecl* definition = nullptr;
  return function.getBody(definition) && !isLibrary(*definition) ? definition : nullptr;
}

char UnitLowering::letterOf(QualType type) const {
  if (type->isReferenceType()) return llvm::toUpper(letterOf(type.getNonReferenceType()));
  if (isAggregate(type)) return ObjectLetter;
  const ScalarType scalar = scalarType(type);
  if (type->isPointerType() &&
      llvm::is_contained({pointerType, sizeType}, scalarType(type->getPointeeType())))
    return SlotLetter;
  if (scalar == pointerType || type->isFunctionType()) return PointerLetter;
  if (scalar.kind == ScalarType::Other) return OtherLetter;
  return scalar == sizeType ? SizeLetter : IntegerLetter;
}

uint32_t UnitLowering::callee(const FunctionDecl& function) {
  const auto [known, isNew] = indexes_.try_emplace(function.getCanonicalDecl(), unit_.callees.size());
  const uint32_t index = known->second;
  if (!isNew) return index;
  const auto* method = dyn_cast<CXXMethodDecl>(&function);
  const QualType result = function.getReturnType();
  Callee callee{.name = plainName(function),
                .isLibrary = isLibrary(*function.getCanonicalDecl()) || function.getBuiltinID() != 0,
                .isMethod = method && method->isInstance(),
                .isKernel = function.hasAttr<CUDAGlobalAttr>(),
                .returnsState =
                    isAggregate(result) ||
                    llvm::is_contained({ScalarType::Pointer, ScalarType::Status}, scalarType(result).kind)};
  callee.typeLetters = letterOf(result);
  for (const ParmVarDecl* parameter : function.parameters())
    callee.typeLetters += letterOf(parameter->getType());
  if (const FunctionDecl* definition = instantiate(function)) {
    callee.isLibrary = false;
    callee.definition = unit_.functions.size();
    unit_.functions.emplace_back();
    scheduled_.emplace_back(definition, callee.definition);
  } else if (!callee.isLibrary) {
    const FunctionDecl* pattern = function.getTemplateInstantiationPattern();
    callee.symbol = function.isPureVirtual() || function.isImplicit() || function.isDefaulted()
                        ? 0
                        : linkSymbol(function);
    callee.isElided =
        function.isDefined() || (pattern && pattern->isDefined() && function.isImplicitlyInstantiable());
  }
  if (!callee.isLibrary) callee.signature = dispatchSignature(function);
  if (const auto* bounds = function.getMostRecentDecl()->getAttr<CUDALaunchBoundsAttr>())
    if (!bounds->getMaxThreads()->isValueDependent())
      if (const auto threads = bounds->getMaxThreads()->getIntegerConstantExpr(context_))
        callee.launchBound = threads->getLimitedValue(UINT32_MAX);
  if (callee.isKernel) readShapes(function, callee);
  unit_.hasDeviceCode |= callee.isKernel && (callee.definition != none || callee.isElided);
  // Thrust and CUB bring kernels of their own.
  unit_.hasDeviceCode |=
      context_.getLangOpts().CUDA && callee.isLibrary && has(findModel(callee.name), Attribute::HasKernels);
  unit_.callees.push_back(std::move(callee));
  return index;
}

uint32_t UnitLowering::unresolvedCallee(StringRef name) {
  const Model* model = findModel(name);
  const bool isApi = (model && model->hasHostEffect()) || isRuntimeName(name);
  unit_.callees.push_back({.name = name.str(), .isLibrary = isApi, .isElided = !isApi});
  return unit_.callees.size() - 1;
}

uint32_t UnitLowering::global(const VarDecl& variable) {
  const auto [known, isNew] = indexes_.try_emplace(variable.getCanonicalDecl(), unit_.globals.size());
  if (!isNew) return known->second;
  const VarDecl* definition =
      variable.getDefinition() ? variable.getDefinition() : variable.getActingDefinition();
  const VarDecl& best = definition ? *definition : variable;
  unit_.globals.push_back(
      {.symbol = linkSymbol(variable),
       .word = best.getIdentifier() ? symbolOf(best.getName()) : 0,
       .name = span(best.getLocation()),
       .bytes = sizeOf(best.getType()),
       // The host's copy of a constexpr variable has the right value too.
       .space = isLibrary(best) || (spaceOf(best) == Space::DeviceVariable && best.isConstexpr())
                    ? Space::Unknown
                    : spaceOf(best),
       .isArray = best.getType()->isArrayType(),
       .isDefinition = definition && !best.isInline() && !best.isStaticLocal()});
  return known->second;
}

uint32_t UnitLowering::member(Symbol name) {
  const auto [known, isNew] = namedMembers_.try_emplace(name, unit_.members.size());
  if (isNew) unit_.members.push_back({.name = name});
  return known->second;
}

uint32_t UnitLowering::member(const FieldDecl& field) {
  if (field.getParent()->isUnion()) return member(symbolOf("#union"));
  if (!field.getIdentifier()) return member(symbolOf("#" + std::to_string(field.getFieldIndex())));
  if (isLibrary(field)) return member(symbolOf(field.getName()));
  const auto [known, isNew] = indexes_.try_emplace(&field, unit_.members.size());
  if (isNew) {
    std::string identity = unit_.files[span(field.getLocation()).file].path;
    llvm::raw_string_ostream stream(identity);
    field.printQualifiedName(stream);
    unit_.members.push_back({.name = symbolOf(field.getName()),
                             .identity = symbolOf(identity),
                             .isPublic = field.getAccess() == AS_public || field.getAccess() == AS_none});
  }
  return known->second;
}

Function UnitLowering::describe(const FunctionDecl& function) {
  const auto* method = dyn_cast<CXXMethodDecl>(&function);
  const auto* prototype = function.getType()->getAs<FunctionProtoType>();
  const FunctionDecl* pattern = function.getTemplateInstantiationPattern();
  const bool isCopied = function.isInlined() || function.isTemplated() ||
                        function.getTemplateSpecializationKind() == TSK_ImplicitInstantiation;
  return {.name = plainName(function),
          .symbol = isCopied ? 0 : linkSymbol(function),
          .instance = sideOf(function) == Side::Kernel ? fullNameOf(function) : 0,
          .signature = dispatchSignature(function),
          .span = span((pattern ? pattern : &function)->getLocation()),
          .extent = span((pattern ? pattern : &function)->getSourceRange()),
          .side = sideOf(function),
          .result = scalarType(function.getReturnType()),
          .resultStatus = statusKindOf(function.getDeclaredReturnType()->getContainedAutoType()
                                           ? QualType()
                                           : function.getReturnType()),
          .isMethod = method && method->isInstance(),
          .isVirtual = method && method->isVirtual(),
          .cannotThrow = isa<CXXDestructorDecl>(function) ||
                         (prototype && !isUnresolvedExceptionSpec(prototype->getExceptionSpecType()) &&
                          prototype->isNothrow()),
          .hasCLinkage = function.isExternC() && !function.isMain(),
          .runsAtExit = function.hasAttr<DestructorAttr>(),
          .isPattern = function.isTemplated()};
}

void UnitLowering::collect(const Decl& decl) {
  if (decl.isImplicit() || decl.getLocation().isInvalid() ||
      sources_.isInSystemHeader(sources_.getExpansionLoc(decl.getLocation())))
    return;
  if (const auto* generic = dyn_cast<TemplateDecl>(&decl)) {
    if (generic->getTemplatedDecl()) collect(*generic->getTemplatedDecl());
    if (const auto* functions = dyn_cast<FunctionTemplateDecl>(generic))
      for (const FunctionDecl* instance : functions->specializations())
        if (instance->getTemplateSpecializationKind() == TSK_ExplicitInstantiationDefinition)
          callee(*instance);
  } else if (const auto* befriended = dyn_cast<FriendDecl>(&decl)) {
    if (befriended->getFriendDecl()) collect(*befriended->getFriendDecl());
  } else if (const auto* function = dyn_cast<FunctionDecl>(&decl)) {
    if (!(function->doesThisDeclarationHaveABody() || function->hasSkippedBody()) || function->isDefaulted())
      return;
    if (sideOf(*function) == Side::Kernel || sideOf(*function) == Side::Device)
      deviceFunctions_.push_back(function);
    if (sideOf(*function) != Side::Kernel && deferred_.canWait(*function)) return;
    if (!function->isTemplated())
      callee(*function);
    else if (sideOf(*function) == Side::Host)
      patterns_.push_back(function);
  } else if (const auto* variable = dyn_cast<VarDecl>(&decl)) {
    if (variable->isTemplated()) return;
    if (spaceOf(*variable) == Space::DeviceVariable || spaceOf(*variable) == Space::Managed)
      addSharedType(*variable);
    if (spaceOf(*variable) != Space::Pageable)
      unit_.hasDeviceCode |= !variable->hasExternalStorage();
    else if (variable->hasInit() && !variable->isInvalidDecl() &&
             !damage_.touches(variable->getSourceRange()))
      initializedGlobals_.push_back(variable);
  } else if (const auto* scope = dyn_cast<DeclContext>(&decl)) {
    for (const Decl* inner : scope->noload_decls()) collect(*inner);
  }
}

void UnitLowering::lowerScheduled() {
  for (; !scheduled_.empty(); scheduled_.pop_front()) {
    const auto [definition, index] = scheduled_.front();
    Function function = describe(*definition);
    FunctionLowering(*this, function).lowerFunction(*definition);
    if (function.side == Side::Kernel && !definition->isTemplateInstantiation())
      for (const ParmVarDecl* parameter : definition->parameters()) addSharedType(*parameter);
    const bool hasCommonPart = function.isPattern && function.side == Side::Host;
    unit_.functions[index] = std::move(function);
    if (!hasCommonPart) continue;
    Function common = describe(*definition);
    common.isCommonPart = true;
    FunctionLowering(*this, common).lowerFunction(*definition);
    unit_.functions.push_back(std::move(common));
  }
}

Unit UnitLowering::run() {
  fileSpan(CharSourceRange::getCharRange(sources_.getLocForStartOfFile(sources_.getMainFileID()),
                                         sources_.getLocForStartOfFile(sources_.getMainFileID())));
  // Lowering instantiates templates, which adds declarations.
  for (const Decl* decl : llvm::to_vector(context_.getTranslationUnitDecl()->noload_decls())) collect(*decl);

  Function initializer{.name = "initialization of globals"};
  FunctionLowering(*this, initializer).lowerInitializers(initializedGlobals_);
  unit_.initializer = unit_.functions.size();
  unit_.functions.push_back(std::move(initializer));

  // Host code that only library templates or virtual tables refer to.
  do {
    lowerScheduled();
    sema_.DefineUsedVTables();
    for (const auto& [decl, location] : std::exchange(sema_.PendingInstantiations, {}))
      if (const auto* function = dyn_cast<FunctionDecl>(decl))
        if (!isLibrary(*function) && sideOf(*function) == Side::Host) callee(*function);
  } while (!scheduled_.empty());

  for (const FunctionDecl* pattern : patterns_)
    if (!instanceCounts_.contains(pattern->getCanonicalDecl())) callee(*pattern);
  lowerScheduled();

  unit_.hasExceptions = context_.getLangOpts().CXXExceptions;
  for (const SourceLocation pragma : directives_.parallelPragmas())
    unit_.parallelDirectives.push_back(fileSpan(sources_.getExpansionRange(pragma)));
  addProblems();
  addSkippedInstances();
  findCheckers(*this);
  addReadFiles();
  return std::move(unit_);
}

void UnitLowering::addProblems() {
  unit_.lost = damage_.lostText();
  for (const ParseError& error : errors_) {
    const auto holdsIt = [&](const FunctionDecl* function) {
      return isBetween(sources_, error.location, function->getSourceRange());
    };
    const bool isInDeviceCode = error.help.empty() && llvm::any_of(deviceFunctions_, holdsIt);
    unit_.problems.push_back({.span = span(error.location),
                              .message = error.message,
                              .help = error.help,
                              .isInDeviceCode = isInDeviceCode});
    unit_.lost.hasHostCode |= error.losesCode && !isInDeviceCode;
  }
  unit_.lost.reachesEnd &= unit_.lost.hasHostCode;
}

void UnitLowering::addSkippedInstances() {
  // Another file may instantiate a header's kernel.
  for (const FunctionDecl* function : deviceFunctions_)
    if (function->isTemplated() && sideOf(*function) == Side::Kernel &&
        sources_.isInMainFile(function->getLocation()))
      instanceCounts_.try_emplace(function->getCanonicalDecl());
  for (const auto& [pattern, counts] : instanceCounts_) {
    const FunctionDecl* definition = pattern->getDefinition();
    if (definition && (counts.lowered == 0 || counts.skipped != 0))
      unit_.skippedInstances.push_back({.name = plainName(*definition),
                                        .span = span(definition->getLocation()),
                                        .lowered = counts.lowered,
                                        .skipped = counts.skipped});
  }
}

void UnitLowering::addReadFiles() {
  for (unsigned index = 1; index < sources_.local_sloc_entry_size(); ++index) {
    const SrcMgr::SLocEntry& entry = sources_.getLocalSLocEntry(index);
    if (!entry.isFile() || SrcMgr::isSystem(entry.getFile().getFileCharacteristic())) continue;
    const SourceLocation start = SourceLocation::getFromRawEncoding(entry.getOffset());
    fileSpan(CharSourceRange::getCharRange(start, start));
  }
}

Unit lowerUnit(Sema& sema, const ParseRecord& record) { return UnitLowering(sema, record).run(); }

} // namespace cuda_tidy

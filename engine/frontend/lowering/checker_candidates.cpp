#include "engine/frontend/lowering/checker_candidates.h"

#include "engine/frontend/lowering/unit_lowering.h"
#include "engine/models/models.h"

#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>
#include <llvm/ADT/SetVector.h>

#include <map>
#include <set>

namespace cuda_tidy {

using namespace clang;

namespace {

/// A larger function does more than check a status.
constexpr size_t mostCheckerOps = 300;
constexpr size_t mostCandidates = 200;

/// Listing a precompiled library's macros would cost more than the parse, so these are asked for by name.
/// Their bodies decide, as for any other.
constexpr std::array libraryMacros{"AT_CUDA_CHECK",
                                   "AT_CUDA_DRIVER_CHECK",
                                   "AT_CUDA_NVRTC_CHECK",
                                   "AT_CUDNN_CHECK",
                                   "C10_CUDA_CHECK",
                                   "C10_CUDA_CHECK_WARN",
                                   "C10_CUDA_DRIVER_CHECK",
                                   "C10_CUDA_KERNEL_LAUNCH_CHECK",
                                   "C10D_NCCL_CHECK",
                                   "STD_CUDA_CHECK",
                                   "STD_CUDA_KERNEL_LAUNCH_CHECK",
                                   "TORCH_CUDABLAS_CHECK",
                                   "TORCH_CUDASPARSE_CHECK",
                                   "TORCH_CUSOLVER_CHECK",
                                   "RMM_CUDA_TRY",
                                   "checkCudaErrors"};

bool isNameLetter(char letter) { return llvm::isAlnum(letter) || letter == '_'; }

bool fetchesLastError(StringRef name) {
  const Model* model = findModel(name);
  return model && (model->effect == Effect::TakeLastError || model->effect == Effect::PeekLastError);
}

/// What a macro or a function shows of its purpose, without being parsed.
struct Hints {
  bool takesStatus = false;
  bool fetchesLastError = false;
};

class CandidateFinder {
public:
  CandidateFinder(const Unit& unit, Sema& sema) : unit_(unit), sema_(sema) {}

  std::vector<Checker> find(llvm::function_ref<StringRef(uint32_t)> textOf) {
    for (const auto [index, function] : llvm::enumerate(unit_.functions))
      if (function.runsOnHost() && !function.isCommonPart) findUses(index, textOf);
    if (kinds_.empty()) return {};
    for (const Function& function : unit_.functions) addFunction(function);
    const Preprocessor& preprocessor = sema_.getPreprocessor();
    for (const auto& [name, state] : preprocessor.macros(/*IncludeExternalMacros=*/false))
      if (const MacroDirective* history = preprocessor.getLocalMacroDirectiveHistory(name))
        if (history->getLocation().isValid() &&
            !sema_.getSourceManager().isInSystemHeader(history->getLocation()))
          macros_.push_back(name);
    for (const char* name : libraryMacros) macros_.push_back(preprocessor.getIdentifierInfo(name));
    for (const IdentifierInfo* name : macros_) addMacro(*name);

    std::vector<Checker> all;
    for (auto& [key, checker] : candidates_) {
      std::tie(checker.name, checker.status, checker.form) = key;
      if (checker.form != Checker::Form::Wrapper) checker.uses = statements_.lookup(checker.name);
      all.push_back(std::move(checker));
    }
    std::ranges::stable_sort(all, std::greater(), [](const Checker& checker) { return checker.uses.size(); });
    all.resize(std::min(all.size(), mostCandidates));
    return all;
  }

private:
  void findUses(uint32_t index, llvm::function_ref<StringRef(uint32_t)> textOf) {
    const Function& function = unit_.functions[index];
    for (const auto [id, op] : llvm::enumerate(function.ops)) {
      const uint8_t status = statusOf(function, op);
      if ((op.kind != OpKind::Call && status == 0) || !op.span || unit_.files[op.span.file].isSystem)
        continue;
      const Checker::Use use{.function = index, .op = static_cast<OpId>(id)};
      const StringRef text = textOf(op.span.file);
      if (function.callOf(op).spelling || function.callOf(op).isStatement) {
        std::vector<Checker::Use>& uses = statements_[text.substr(op.span.begin).take_while(isNameLetter)];
        if (uses.empty() || uses.back().function != index || function.ops[uses.back().op].span != op.span)
          uses.push_back(use);
      }
      if (status == 0) continue;
      kinds_.insert(status);
      StringRef before = text.take_front(op.span.begin).rtrim();
      if (function.callOf(op).spelling || !before.consume_back("(") ||
          !text.substr(op.span.end).ltrim().starts_with(")"))
        continue;
      before = before.rtrim();
      const StringRef name = before.substr(before.find_last_not_of(nameLetters) + 1);
      if (!name.empty() && sema_.getPreprocessor().getIdentifierInfo(name)->getTokenID() == tok::identifier &&
          name != "assert")
        candidates_[{name.str(), status, Checker::Form::Wrapper}].uses.push_back(use);
    }
  }

  void add(const std::string& name, Hints hints, size_t parameters) {
    if (hints.takesStatus && parameters > 0)
      for (const uint8_t kind : kinds_) candidates_.try_emplace({name, kind, Checker::Form::Wrapper});
    if (hints.fetchesLastError && parameters <= 1 && kinds_.contains(runtimeStatus))
      candidates_.try_emplace(
          {name, runtimeStatus, parameters == 0 ? Checker::Form::LastError : Checker::Form::Message});
  }

  void addFunction(const Function& function) {
    if (function.isMethod || function.side != Side::Host || function.ops.size() > mostCheckerOps ||
        function.isMain() || !function.span)
      return;
    const auto parameters = ArrayRef(function.variables).take_front(function.parameterCount);
    Hints hints{.takesStatus = llvm::any_of(
                    parameters, [](const Variable& each) { return each.type.kind == ScalarType::Status; })};
    for (const Op& op : function.ops)
      hints.fetchesLastError |=
          op.kind == OpKind::Function && fetchesLastError(unit_.callees[op.number].name);
    add(function.name, hints, parameters.size());
    Hints& known = functions_[StringRef(function.name).substr(function.name.rfind(':') + 1)];
    known.takesStatus |= hints.takesStatus || function.isPattern;
    known.fetchesLastError |= hints.fetchesLastError;
  }

  [[nodiscard]] const MacroInfo* lastDefinition(const IdentifierInfo& name) const {
    const MacroDirective* history = sema_.getPreprocessor().getLocalMacroDirectiveHistory(&name);
    return history ? history->getMacroInfo() : nullptr;
  }

  /// Also true for a template whose instances so far are for other types.
  [[nodiscard]] bool isDeclaredWithStatus(const IdentifierInfo& name) const {
    return llvm::any_of(
        sema_.getASTContext().getTranslationUnitDecl()->lookup(&name), [&](const NamedDecl* decl) {
          const FunctionDecl* function = decl->getAsFunction();
          return function && !sema_.getSourceManager().isInSystemHeader(decl->getLocation()) &&
                 llvm::any_of(function->parameters(), [](const ParmVarDecl* parameter) {
                   return statusKindOf(parameter->getType()) != 0 ||
                          parameter->getType()->isTemplateTypeParmType();
                 });
        });
  }

  void addMacro(const IdentifierInfo& name) {
    const MacroInfo* macro = lastDefinition(name);
    if (!macro || !macro->isFunctionLike() || macro->getNumParams() > (macro->isVariadic() ? 2 : 1)) return;
    Hints hints;
    llvm::SmallSetVector<const IdentifierInfo*, 16> reached;
    reached.insert(&name);
    for (size_t i = 0; i < reached.size(); ++i) {
      const IdentifierInfo& word = *reached[i];
      // It would act on the compiler, even in a probe.
      if (word.isStr("_Pragma")) return;
      const Hints function = functions_.lookup(word.getName());
      hints.takesStatus |= function.takesStatus || statusKind(word.getName()) != 0 ||
                           statusKindOfSuccess(word.getName()) != 0 || isDeclaredWithStatus(word);
      hints.fetchesLastError |= function.fetchesLastError || fetchesLastError(word.getName());
      if (const MacroInfo* inner = lastDefinition(word))
        for (const Token& token : inner->tokens())
          if (token.is(tok::identifier)) reached.insert(token.getIdentifierInfo());
    }
    add(name.getName().str(), hints, std::min(macro->getNumParams(), 1U));
  }

  static constexpr const char* nameLetters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_:";

  const Unit& unit_;
  Sema& sema_;
  std::set<uint8_t> kinds_;
  std::vector<const IdentifierInfo*> macros_;
  llvm::StringMap<Hints> functions_;
  /// The statements that start with each name.
  llvm::StringMap<std::vector<Checker::Use>> statements_;
  std::map<std::tuple<std::string, uint8_t, Checker::Form>, Checker> candidates_;
};

} // namespace

uint8_t statusOf(const Function& function, const Op& op) {
  if (op.kind == OpKind::Launch) return runtimeStatus;
  return op.kind == OpKind::Call ? function.callOf(op).status : 0;
}

std::vector<Checker> checkerCandidates(const Unit& unit, Sema& sema,
                                       llvm::function_ref<StringRef(uint32_t)> textOf) {
  return CandidateFinder(unit, sema).find(textOf);
}

} // namespace cuda_tidy

#include "engine/frontend/host_compiler_macros.h"

#include <clang/Lex/Preprocessor.h>

namespace cuda_tidy {
namespace {

using namespace clang;

class MacroSwitch : public PPCallbacks {
public:
  MacroSwitch(Preprocessor& preprocessor, std::array<int, 3> version) : preprocessor_(preprocessor) {
    for (const auto& [name, value] : {std::pair("__GNUC__", version[0]),
                                      {"__GNUG__", version[0]},
                                      {"__GNUC_MINOR__", version[1]},
                                      {"__GNUC_PATCHLEVEL__", version[2]}})
      macros_.push_back({.name = name, .forGcc = numberMacro(value)});
    for (const char* name : {"__clang__", "__clang_major__", "__clang_minor__", "__clang_patchlevel__",
                             "__clang_version__", "__llvm__"})
      macros_.push_back({.name = name});
  }

  void FileChanged(SourceLocation location, FileChangeReason, SrcMgr::CharacteristicKind kind,
                   FileID) override {
    const SourceManager& sources = preprocessor_.getSourceManager();
    // The main file is entered before the predefined macros are read, and again after them.
    const bool isFile = sources.getFileEntryRefForID(sources.getFileID(location)).has_value();
    hasPredefined_ |= !isFile;
    const bool isInProject = hasPredefined_ && isFile && !SrcMgr::isSystem(kind);
    if (std::exchange(showsGcc_, isInProject) == isInProject) return;
    for (Macro& macro : macros_) {
      IdentifierInfo* name = preprocessor_.getIdentifierInfo(macro.name);
      if (isInProject) macro.forClang = preprocessor_.getMacroInfo(name);
      if (!macro.forClang) continue;
      if (MacroInfo* wanted = isInProject ? macro.forGcc : macro.forClang)
        preprocessor_.appendDefMacroDirective(name, wanted, location);
      else
        preprocessor_.appendMacroDirective(name, new (preprocessor_.getPreprocessorAllocator())
                                                     UndefMacroDirective(location));
    }
  }

private:
  struct Macro {
    const char* name;
    /// Null where that compiler does not define it.
    MacroInfo* forGcc = nullptr;
    MacroInfo* forClang = nullptr;
  };

  MacroInfo* numberMacro(int value) {
    Token number;
    number.startToken();
    number.setKind(tok::numeric_constant);
    preprocessor_.CreateString(std::to_string(value), number);
    MacroInfo* macro = preprocessor_.AllocateMacroInfo(number.getLocation());
    macro->setTokens(number, preprocessor_.getPreprocessorAllocator());
    macro->setDefinitionEndLoc(number.getLocation());
    return macro;
  }

  Preprocessor& preprocessor_;
  std::vector<Macro> macros_;
  bool hasPredefined_ = false;
  bool showsGcc_ = false;
};

} // namespace

void showHostCompilerMacros(Preprocessor& preprocessor, const Dialect& dialect) {
  if (dialect.gccVersion[0] != 0)
    preprocessor.addPPCallbacks(std::make_unique<MacroSwitch>(preprocessor, dialect.gccVersion));
}

} // namespace cuda_tidy

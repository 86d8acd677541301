#include "engine/frontend/pragma_macros.h"

#include <clang/Lex/Preprocessor.h>

namespace cuda_tidy {

using namespace clang;

namespace {

class PragmaMacroDropper : public PPCallbacks {
public:
  explicit PragmaMacroDropper(Preprocessor& preprocessor) : preprocessor_(preprocessor) {}

  void MacroDefined(const Token& name, const MacroDirective* directive) override {
    const MacroInfo& macro = *directive->getMacroInfo();
    const ArrayRef<Token> body = macro.tokens();
    if (macro.isObjectLike() && body.size() >= 2 && body[0].is(tok::hash) && body[1].is(tok::identifier) &&
        body[1].getIdentifierInfo()->isStr("pragma"))
      preprocessor_.appendDefMacroDirective(name.getIdentifierInfo(),
                                            preprocessor_.AllocateMacroInfo(name.getLocation()));
  }

private:
  Preprocessor& preprocessor_;
};

} // namespace

void dropPragmaMacros(Preprocessor& preprocessor) {
  preprocessor.addPPCallbacks(std::make_unique<PragmaMacroDropper>(preprocessor));
}

} // namespace cuda_tidy

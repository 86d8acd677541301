#pragma once

#include <clang/Basic/SourceLocation.h>
#include <clang/Lex/PPCallbacks.h>
#include <llvm/ADT/StringMap.h>

#include <vector>

namespace cuda_tidy {

/// What the project's directives say about other configurations than the one that is parsed, and which of its
/// statements are parallel regions. A fix must be right under both.
class Directives : public clang::PPCallbacks {
public:
  explicit Directives(clang::Preprocessor& preprocessor);

  /// The branches around `location`, and around the includes that lead to it, that some build may not take.
  /// Innermost first.
  [[nodiscard]] std::vector<clang::SourceRange> branchesAround(clang::SourceLocation location) const;
  /// Whether some definition of the macro, taken or not, never evaluates the argument at `position`.
  [[nodiscard]] bool mayDropArgument(llvm::StringRef macro, size_t position, int depth = 0) const;
  /// Whether a branch that was not taken defines the macro.
  [[nodiscard]] bool isDefinedElsewhere(llvm::StringRef macro) const {
    return !skippedDefinitions(macro).empty();
  }
  /// The tokens of the macro and of the project's macros that it names.
  [[nodiscard]] std::vector<std::string> wordsReachedBy(llvm::StringRef macro) const;
  [[nodiscard]] const std::vector<clang::SourceLocation>& parallelPragmas() const { return parallelPragmas_; }

private:
  struct Branch {
    clang::SourceRange range;
    /// The macro that an #ifndef tests.
    llvm::StringRef guard;
    /// Every build of CUDA code takes it: it is an include guard, or it asks only whether CUDA is there.
    bool isAlwaysTaken = false;
  };
  struct Definition {
    bool isFunctionLike = false;
    std::vector<std::string> parameters;
    std::vector<std::string> body;
  };

  void If(clang::SourceLocation at, clang::SourceRange, ConditionValueKind) override { open(at); }
  void Ifdef(clang::SourceLocation at, const clang::Token&, const clang::MacroDefinition&) override {
    open(at);
  }
  void Ifndef(clang::SourceLocation at, const clang::Token&, const clang::MacroDefinition&) override {
    open(at);
  }
  void Elif(clang::SourceLocation at, clang::SourceRange, ConditionValueKind,
            clang::SourceLocation) override {
    turn(at);
  }
  void Else(clang::SourceLocation at, clang::SourceLocation) override { turn(at); }
  void Endif(clang::SourceLocation at, clang::SourceLocation) override;
  void MacroDefined(const clang::Token& name, const clang::MacroDirective*) override;
  void SourceRangeSkipped(clang::SourceRange range, clang::SourceLocation) override;
  void PragmaDirective(clang::SourceLocation at, clang::PragmaIntroducerKind) override;

  void open(clang::SourceLocation at);
  void turn(clang::SourceLocation at);
  [[nodiscard]] bool isInProject(clang::SourceLocation location) const;
  /// The tokens from `at` to the end of the directive.
  [[nodiscard]] std::vector<llvm::StringRef> lineAt(clang::SourceLocation at) const;
  [[nodiscard]] bool asksOnlyForCuda(llvm::ArrayRef<llvm::StringRef> condition) const;
  [[nodiscard]] std::vector<Definition> skippedDefinitions(llvm::StringRef macro) const;
  [[nodiscard]] std::vector<Definition> definitionsOf(llvm::StringRef macro) const;

  clang::Preprocessor& preprocessor_;
  const clang::SourceManager& sources_;
  std::vector<Branch> open_;
  std::vector<clang::SourceRange> branches_;
  /// Where the name of each #define in skipped text is.
  llvm::StringMap<std::vector<clang::SourceLocation>> skipped_;
  std::vector<clang::SourceLocation> parallelPragmas_;
};

} // namespace cuda_tidy

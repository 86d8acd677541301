#pragma once

#include "engine/frontend/architecture_macros.h"
#include "engine/frontend/dialect.h"
#include "engine/toolchain/versions.h"

#include <clang/Lex/Token.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringMap.h>

#include <vector>

namespace clang {
class MacroInfo;
class Preprocessor;
} // namespace clang

namespace cuda_tidy {

/// A bit for each pass of the compiler over a file: the host's first, then one for each architecture.
using Passes = uint64_t;
inline constexpr Passes hostPass = 1;
inline constexpr Passes allPasses = ~Passes{0};

/// In which passes something is so. Between the two, it is unknown.
struct Truth {
  Passes surely = 0;
  Passes possibly = allPasses;

  Truth operator!() const { return {.surely = ~possibly, .possibly = ~surely}; }
  Truth operator&&(Truth other) const { return {surely & other.surely, possibly & other.possibly}; }
  Truth operator||(Truth other) const { return {surely | other.surely, possibly | other.possibly}; }
};
inline constexpr Truth inAllPasses{.surely = allPasses, .possibly = allPasses};

/// Evaluates the condition of an #if as other passes than the running one would.
class Conditions {
public:
  /// A macro that is defined under a test of the architecture.
  struct Dependent {
    Truth isDefined{.surely = 0, .possibly = 0};
    /// The passes that share the definition that the running one has.
    Passes alike = 0;
  };

  struct Result {
    Truth truth;
    bool isDependent = false;
    /// It names __CUDA_ARCH__ with `defined`, or for its value.
    bool asksForArchitecture = false;
    bool readsArchitecture = false;
    /// A library's macro in it may depend on the architecture.
    bool restsOnLibrary = false;
  };

  Conditions(clang::Preprocessor& preprocessor, const Dialect& dialect);

  /// `tokens` have their identifiers looked up.
  Result evaluate(llvm::ArrayRef<clang::Token> tokens);

  llvm::DenseMap<const clang::IdentifierInfo*, Dependent> dependents;

private:
  /// An operator, or a number that may be unknown.
  struct Item {
    clang::tok::TokenKind kind = clang::tok::numeric_constant;
    std::optional<int64_t> value;
  };
  friend class ConditionParser;

  void expand(llvm::ArrayRef<clang::Token> tokens, size_t pass, int depth);
  void expandName(const clang::IdentifierInfo* name, size_t pass, int depth);
  std::optional<int64_t> isDefined(const clang::IdentifierInfo* name, size_t pass);
  bool isUntraceable(const clang::IdentifierInfo* name, const clang::MacroInfo* macro);

  clang::Preprocessor& preprocessor_;
  /// For each pass, the macros that only nvcc's passes over device code have.
  std::vector<llvm::StringMap<int>> passMacros_;
  const clang::IdentifierInfo* architecture_;
  llvm::DenseMap<clang::FileID, bool> mentionsArchitecture_;
  std::vector<Item> items_;
  Result result_;
};

} // namespace cuda_tidy

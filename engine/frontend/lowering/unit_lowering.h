#pragma once

#include "engine/frontend/lowering/lower.h"
#include "engine/ir/facts.h"
#include "engine/models/models.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/MapVector.h>

#include <deque>

namespace cuda_tidy {

/// The name with its namespaces and classes, but without template arguments and inline namespaces.
std::string plainName(const clang::NamedDecl& decl);
/// Whether the CUDA prelude marked `decl` with __device__, __shared__ and so on, named without underscores.
bool hasCudaMark(const clang::Decl& decl, llvm::StringRef mark);
/// Objects of such a type are handled by address.
bool isAggregate(clang::QualType type);
/// The kind of status that `type` is (engine/models/statuses.h), or 0.
uint8_t statusKindOf(clang::QualType type);
Symbol signatureOf(clang::QualType functionType);

/// The tables that a unit's functions share, and the list of functions still to lower.
class UnitLowering {
public:
  UnitLowering(clang::Sema& sema, const ParseRecord& record);
  Unit run();

  [[nodiscard]] clang::ASTContext& context() const { return context_; }
  [[nodiscard]] bool isLibrary(const clang::Decl& decl) const;
  [[nodiscard]] ScalarType scalarType(clang::QualType type) const;
  /// 0 if unknown.
  [[nodiscard]] int64_t sizeOf(clang::QualType type) const;
  [[nodiscard]] Damage& damage() const { return damage_; }
  [[nodiscard]] const TypeModels& types() const { return types_; }
  /// Instantiates a class that only library code would have needed whole.
  void complete(clang::QualType type, clang::SourceLocation use);

  /// Where the user wrote `range`. For text from a macro's definition, that is the macro's use.
  Span span(clang::SourceRange range);
  /// Where `range` starts in a macro's definition; empty if it is written out in full.
  Span spelling(clang::SourceRange range);

  /// Also schedules the function's body, if the project has it.
  uint32_t callee(const clang::FunctionDecl& function);
  /// A function that is known only by name.
  uint32_t unresolvedCallee(llvm::StringRef name);
  uint32_t global(const clang::VarDecl& variable);
  uint32_t member(const clang::FieldDecl& field);
  uint32_t member(Symbol name);
  [[nodiscard]] const Callee& calleeAt(uint32_t index) const { return unit_.callees[index]; }

private:
  friend class CheckerSearch;

  void collect(const clang::Decl& decl);
  const clang::FunctionDecl* instantiate(const clang::FunctionDecl& function);
  void lowerScheduled();
  void addProblems();
  void addSkippedInstances();
  void addReadFiles();
  void addSharedType(const clang::VarDecl& variable);
  [[nodiscard]] Symbol linkSymbol(const clang::NamedDecl& decl) const;
  [[nodiscard]] Symbol fullNameOf(const clang::NamedDecl& decl) const;
  [[nodiscard]] char letterOf(clang::QualType type) const;
  Function describe(const clang::FunctionDecl& function);
  Span fileSpan(clang::CharSourceRange range);

  clang::Sema& sema_;
  clang::ASTContext& context_;
  const clang::SourceManager& sources_;
  Libraries& libraries_;
  DeferredBodies& deferred_;
  Damage& damage_;
  const Directives& directives_;
  const std::vector<ParseError>& errors_;
  const TypeModels types_;
  Unit unit_;
  llvm::DenseMap<clang::FileID, uint32_t> files_;
  llvm::DenseMap<const clang::Decl*, uint32_t> indexes_;
  llvm::DenseMap<Symbol, uint32_t> namedMembers_;
  struct InstanceCounts {
    uint32_t lowered = 0;
    uint32_t skipped = 0;
  };
  /// By template.
  llvm::MapVector<const clang::FunctionDecl*, InstanceCounts> instanceCounts_;
  std::deque<std::pair<const clang::FunctionDecl*, uint32_t>> scheduled_;
  std::vector<const clang::FunctionDecl*> patterns_;
  std::vector<const clang::FunctionDecl*> deviceFunctions_;
  std::vector<const clang::VarDecl*> initializedGlobals_;
};

} // namespace cuda_tidy

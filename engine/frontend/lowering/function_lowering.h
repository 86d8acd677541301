#pragma once

#include "engine/frontend/lowering/function_builder.h"
#include "engine/frontend/lowering/unit_lowering.h"

#include <clang/AST/StmtCXX.h>
#include <llvm/ADT/DenseSet.h>

namespace cuda_tidy {

inline bool isOneOf(llvm::StringRef name, std::initializer_list<llvm::StringRef> names) {
  return llvm::is_contained(names, name);
}

/// Lowers one function's body. It walks the AST itself: Clang's CFG does not say where an object is
/// constructed or what value an expression has, and gives up on code that does not compile.
class FunctionLowering {
public:
  FunctionLowering(UnitLowering& unit, Function& function)
      : unit_(unit), function_(function), build_(function) {}

  void lowerFunction(const clang::FunctionDecl& decl);
  void lowerInitializers(llvm::ArrayRef<const clang::VarDecl*> globals);

private:
  using Label = FunctionBuilder::Label;

  /// A variable to destroy when its scope ends.
  struct Cleanup {
    uint32_t variable;
    clang::QualType type;
    /// Null for a temporary, which lives until the end of its statement.
    const clang::Stmt* scope;
  };

  struct JumpTarget {
    Label label;
    size_t cleanupCount;
  };

  /// A call whose operands are lowered.
  struct CallParts {
    const clang::Expr* expression = nullptr;
    const clang::FunctionDecl* callee = nullptr;
    /// The expression and the value of each operand, `this` first. A constructor's `this` has no expression.
    llvm::SmallVector<const clang::Expr*, 8> expressions;
    llvm::SmallVector<OpId, 8> values;
    /// Where an object that it returns goes.
    OpId result = none;
  };

  // statements.cpp
  void declareParameters(const clang::FunctionDecl& decl);
  void initializeMembers(const clang::CXXConstructorDecl& constructor);
  void statement(const clang::Stmt* stmt);
  void scoped(const clang::Stmt* stmt, llvm::function_ref<void()> lowerInside);
  void body(const clang::Stmt* stmt);
  void compound(const clang::CompoundStmt& block, const clang::Stmt* except = nullptr);
  void declare(const clang::VarDecl& variable, bool initializes = true);
  void ifStatement(const clang::IfStmt& stmt);
  void loop(const clang::DeclStmt* conditionVariable, const clang::Expr* condition,
            const clang::DeclStmt* item, const clang::Stmt* inside, const clang::Expr* step);
  void doLoop(const clang::DoStmt& stmt);
  void switchStatement(const clang::SwitchStmt& stmt);
  void tryStatement(const clang::CXXTryStmt& stmt);
  void returnStatement(const clang::Expr* result, clang::SourceRange range);
  void gotoStatement(const clang::GotoStmt& stmt);
  void assembly(const clang::AsmStmt& stmt);
  Label labelOf(const void* target);
  void runCleanups(size_t keep, clang::SourceRange where);
  void endScope(size_t keep, clang::SourceRange where);
  void destroy(OpId address, clang::QualType type, clang::SourceRange where);
  void destroyMembers(const clang::CXXRecordDecl& record, clang::SourceRange where);

  // left_out.cpp
  /// Whether the statement, apart from those inside it, did not compile or is no part of a common part.
  bool isLeftOut(const clang::Stmt& stmt);
  void leaveOut(const clang::Stmt& stmt);
  /// Stands for code that may do anything, return included.
  void anything();
  void finishLeftOut();

  // expressions.cpp
  /// The value of a scalar prvalue; the address of anything else.
  OpId expression(const clang::Expr* expr);
  void condition(const clang::Expr* expr, Label onTrue, Label onFalse);
  void markAssertion(const clang::Stmt* failure, BlockId firstBlock);
  std::optional<OpId> constantValue(const clang::Expr& expr);
  OpId reference(const clang::ValueDecl& decl, const clang::Expr& use);
  OpId memberAccess(const clang::MemberExpr& access);
  OpId conversion(const clang::CastExpr& cast);
  OpId unary(const clang::UnaryOperator& expr);
  OpId binary(const clang::BinaryOperator& expr);
  OpId arithmetic(clang::BinaryOperatorKind kind, OpId left, OpId right, const clang::BinaryOperator& expr);
  OpId choice(const clang::AbstractConditionalOperator& expr, OpId destination, bool asValue = false);
  OpId valueOf(const clang::Expr& place);
  OpId unmodelled(const clang::Expr& expr);
  OpId load(OpId address, const clang::Expr& expr);
  OpId member(OpId address, Symbol name);
  OpId member(OpId address, const clang::FieldDecl& field);
  OpId thisPointer();
  Span span(const clang::Stmt& stmt) { return unit_.span(stmt.getSourceRange()); }

  // objects.cpp
  OpId temporary(clang::QualType type, const clang::Stmt* scope = nullptr);
  void copyObject(OpId destination, OpId source, const clang::Expr& expr);
  void initialize(OpId address, const clang::Expr* init);
  void initializeFromList(OpId address, clang::QualType type, llvm::ArrayRef<clang::Expr*> items,
                          const clang::FieldDecl* unionField);
  void construct(OpId address, const clang::CXXConstructExpr& expr);
  void closure(OpId address, const clang::LambdaExpr& lambda);
  OpId newExpression(const clang::CXXNewExpr& expr);
  OpId deleteExpression(const clang::CXXDeleteExpr& expr);

  // calls.cpp
  OpId call(const clang::CallExpr& expr, OpId result);
  OpId launch(const clang::CUDAKernelCallExpr& expr);
  OpId unresolvedCall(const clang::Expr& expr, const clang::Expr* target,
                      llvm::ArrayRef<const clang::Expr*> arguments);
  void addArguments(CallParts& parts, llvm::ArrayRef<const clang::Expr*> arguments);
  OpId directCall(const CallParts& parts, bool isVirtual = false);
  OpId emitCall(OpKind kind, OpId target, const CallParts& parts, CallSite site, clang::SourceRange range);
  OpId functionAddress(const clang::FunctionDecl& function);

  // library.cpp
  std::optional<OpId> libraryCall(const CallParts& parts);
  std::optional<OpId> libraryFunction(llvm::StringRef name, const CallParts& parts);
  /// For a method of a project's class that the settings describe.
  std::optional<OpId> describedMethod(const CallParts& parts);
  std::optional<OpId> modelledMethod(const clang::CXXRecordDecl& record, const Model* model,
                                     const CallParts& parts);
  std::optional<OpId> containerMethod(const clang::CXXRecordDecl& record, const Model& model,
                                      const CallParts& parts);
  std::optional<OpId> pointerMethod(const clang::CXXRecordDecl& record, const Model& model,
                                    const CallParts& parts);
  [[nodiscard]] bool isPointerOperand(const clang::Expr* expr) const;
  /// Where the thread lies in a cooperative tile whose size is a template argument.
  std::optional<OpId> tileQuery(const clang::CXXMethodDecl& method, const CallParts& parts);
  std::optional<OpId> makeTuple(OpId address, const CallParts& parts, size_t first);
  std::optional<OpId> functionWrapperMethod(const CallParts& parts);
  /// An operand as a scalar: what it refers to, or the pointer that a library's pointer class holds.
  OpId scalarOperand(const CallParts& parts, size_t index);
  void assignOperand(OpId address, const CallParts& parts, size_t index);
  /// Hands `value` back as the call's result, be that a scalar, a reference or a pointer class.
  OpId deliver(const CallParts& parts, OpId value);

  // library_callbacks.cpp
  /// Lets the deleter of the smart pointer that takes over `pointer` be judged against it.
  void nameDeleter(const clang::CXXRecordDecl& owner, OpId pointer, const CallParts& parts);
  /// Frees what the object at `address` holds, if it is a std::unique_ptr and the project's code does that.
  void runDeleter(OpId address, const clang::CXXRecordDecl& owner, clang::SourceRange where);
  /// Refers to what library code may call: its operands' call operators, and the constructors of what it
  /// makes.
  void nameCallbacks(const CallParts& parts);
  /// std::make_unique or std::make_shared of one of the project's classes.
  std::optional<OpId> makeObject(const CallParts& parts);

  // tensors.cpp
  class Tensors;
  std::optional<OpId> tensorCall(llvm::StringRef name, const CallParts& parts);

  UnitLowering& unit_;
  Function& function_;
  FunctionBuilder build_;
  const clang::FunctionDecl* decl_ = nullptr;

  struct Binding {
    uint32_t variable;
    /// The variable holds the address of what the declaration names.
    bool isIndirect;
  };
  llvm::DenseMap<const clang::ValueDecl*, Binding> locals_;
  llvm::DenseMap<const clang::ValueDecl*, clang::FieldDecl*> captures_;
  clang::FieldDecl* capturedThis_ = nullptr;
  /// The object whose default member initializers are being lowered outside a constructor.
  OpId initializedObject_ = none;
  uint32_t resultVariable_ = none;
  llvm::DenseMap<const clang::OpaqueValueExpr*, OpId> sharedValues_;
  llvm::DenseMap<const void*, Label> labels_;
  std::vector<Cleanup> cleanups_;
  const clang::Stmt* scope_ = nullptr;
  std::optional<JumpTarget> breakTarget_;
  std::optional<JumpTarget> continueTarget_;
  const clang::Expr* statementExpression_ = nullptr;
  const clang::Stmt* bareBody_ = nullptr;
  /// The names of local declarations that were left out.
  llvm::DenseSet<Symbol> unknownLocals_;
  /// Where code that was left out returns.
  std::optional<Label> unknownExit_;
};

} // namespace cuda_tidy

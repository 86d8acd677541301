// Statements that give no facts: those that did not compile, and in a template's common part those that
// depend on its parameters.

#include "engine/frontend/lowering/damage.h"
#include "engine/frontend/lowering/function_lowering.h"

namespace cuda_tidy {
namespace {

using namespace clang;

/// The statements inside `stmt` that are judged by themselves.
SmallVector<const Stmt*, 2> bodiesOf(const Stmt& stmt) {
  if (const auto* choice = dyn_cast<IfStmt>(&stmt)) return {choice->getThen(), choice->getElse()};
  if (const auto* loop = dyn_cast<DoStmt>(&stmt)) return {loop->getBody()};
  if (isa<ForStmt, WhileStmt, CXXForRangeStmt, SwitchStmt>(stmt))
    return {*std::next(stmt.child_begin(), llvm::range_size(stmt.children()) - 1)};
  return {};
}

bool isDependent(const Stmt* stmt) {
  if (const auto* expr = dyn_cast_or_null<Expr>(stmt)) return expr->isInstantiationDependent();
  // In a template, Clang does not convert the value to the function's result.
  if (const auto* returning = dyn_cast_or_null<ReturnStmt>(stmt)) return returning->getRetValue() != nullptr;
  if (const auto* declarations = dyn_cast_or_null<DeclStmt>(stmt))
    for (const Decl* decl : declarations->decls())
      if (const auto* variable = dyn_cast<VarDecl>(decl); variable && variable->getType()->isDependentType())
        return true;
  return stmt && llvm::any_of(stmt->children(), isDependent);
}

} // namespace

bool FunctionLowering::isLeftOut(const Stmt& stmt) {
  if (isa<CompoundStmt, SwitchCase, LabelStmt, AttributedStmt, CXXTryStmt, NullStmt>(stmt)) return false;
  const SmallVector<const Stmt*, 2> bodies = bodiesOf(stmt);
  if (unit_.damage().touches(stmt, bodies, unknownLocals_)) {
    unit_.damage().markLost(stmt.getSourceRange());
    return function_.hasLostCode = true;
  }
  if (!function_.isCommonPart) return false;
  return bodies.empty() ? isDependent(&stmt) : llvm::any_of(stmt.children(), [&](const Stmt* child) {
    return !llvm::is_contained(bodies, child) && isDependent(child);
  });
}

void FunctionLowering::leaveOut(const Stmt& stmt) {
  if (const auto* declarations = dyn_cast<DeclStmt>(&stmt)) {
    for (const Decl* decl : declarations->decls()) {
      // A variable whose type is sound only has an unknown value.
      const auto* variable = dyn_cast<VarDecl>(decl);
      if (variable && !variable->isInvalidDecl() && variable->getType()->isScalarType() &&
          !variable->getType()->getContainedDeducedType() && !variable->getType().isConstQualified() &&
          !unit_.damage().touches({variable->getBeginLoc(), variable->getLocation()}, unknownLocals_))
        declare(*variable, /*initializes=*/false);
      else if (const auto* named = dyn_cast<NamedDecl>(decl); named && named->getIdentifier())
        unknownLocals_.insert(symbolOf(named->getName()));
    }
  }
  anything();
}

void FunctionLowering::anything() {
  if (!unknownExit_) unknownExit_ = build_.newLabel();
  const Label next = build_.newLabel();
  build_.branch(build_.add(OpKind::Opaque), next, *unknownExit_);
  build_.place(next);
}

void FunctionLowering::finishLeftOut() {
  if (!unknownExit_) return;
  build_.place(*unknownExit_);
  const OpId result = build_.add(OpKind::Opaque);
  build_.leave(OpKind::Return, result, {});
}

} // namespace cuda_tidy

#include "engine/frontend/lowering/damage.h"
#include "engine/frontend/lowering/function_lowering.h"

#include <llvm/Support/SaveAndRestore.h>

namespace cuda_tidy {

using namespace clang;

void FunctionLowering::lowerFunction(const FunctionDecl& decl) {
  decl_ = &decl;
  declareParameters(decl);
  if (unit_.damage().spoils(decl)) {
    unit_.damage().markLost(decl.getSourceRange());
    function_.hasLostCode = true;
    anything();
  } else {
    if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&decl))
      function_.isCommonPart ? anything() : initializeMembers(*constructor);
    statement(decl.getBody());
  }
  returnStatement(nullptr, decl.getBody()->getEndLoc());
  finishLeftOut();
  build_.finish();
}

void FunctionLowering::lowerInitializers(ArrayRef<const VarDecl*> globals) {
  for (const VarDecl* variable : globals) {
    const QualType type = variable->getType();
    const bool isPlainData = type->getBaseElementTypeUnsafe()->isArithmeticType();
    if (isPlainData && (type->isArrayType() || type.isConstQualified()) &&
        variable->hasConstantInitialization())
      continue;
    initialize(build_.add(OpKind::Global, {}, unit_.global(*variable), pointerType), variable->getInit());
    endScope(0, variable->getEndLoc());
  }
  build_.leave(OpKind::Return, {}, {});
  build_.finish();
}

void FunctionLowering::declareParameters(const FunctionDecl& decl) {
  if (function_.isMethod) {
    build_.addVariable({.bytes = 8, .type = pointerType});
    const CXXRecordDecl* record = cast<CXXMethodDecl>(decl).getParent();
    if (record->isLambda()) record->getCaptureFields(captures_, capturedThis_);
  }
  for (const ParmVarDecl* parameter : decl.parameters()) {
    const QualType type = parameter->getType();
    const bool isIndirect = type->isReferenceType() || isAggregate(type);
    const RecordDecl* handle = type.getNonReferenceType()->getPointeeType().isNull()
                                   ? nullptr
                                   : type.getNonReferenceType()->getPointeeType()->getAsRecordDecl();
    const uint32_t variable = build_.addVariable({.name = unit_.span(parameter->getLocation()),
                                                  .bytes = isIndirect ? 8 : unit_.sizeOf(type),
                                                  .type = isIndirect ? pointerType : unit_.scalarType(type),
                                                  .isStream = handle && handle->getName() == "CUstream_st"});
    locals_[parameter] = {.variable = variable, .isIndirect = isIndirect};
  }
  if (isAggregate(decl.getReturnType()))
    resultVariable_ = build_.addVariable({.bytes = 8, .type = pointerType});
  function_.parameterCount = function_.variables.size();
}

void FunctionLowering::initializeMembers(const CXXConstructorDecl& constructor) {
  for (const CXXCtorInitializer* init : constructor.inits()) {
    OpId address = thisPointer();
    if (const IndirectFieldDecl* nested = init->getIndirectMember())
      for (const NamedDecl* step : nested->chain()) address = member(address, *cast<FieldDecl>(step));
    else if (const FieldDecl* field = init->getMember())
      address = member(address, *field);
    initialize(address, init->getInit());
    endScope(0, init->getSourceRange());
  }
}

void FunctionLowering::scoped(const Stmt* stmt, llvm::function_ref<void()> lowerInside) {
  const llvm::SaveAndRestore scope(scope_, stmt);
  const size_t outer = cleanups_.size();
  lowerInside();
  endScope(outer, stmt->getEndLoc());
}

void FunctionLowering::body(const Stmt* stmt) {
  if (!stmt) return;
  bareBody_ = stmt;
  scoped(stmt, [&] { statement(stmt); });
}

void FunctionLowering::compound(const CompoundStmt& block, const Stmt* except) {
  SourceLocation previous = block.getLBracLoc();
  const auto passGap = [&](SourceLocation next) {
    if (!unit_.damage().liesBetween(previous, next)) return;
    unit_.damage().markLost({previous, next});
    function_.hasLostCode = true;
    anything();
  };
  for (const Stmt* stmt : block.body()) {
    if (stmt == except) return;
    passGap(stmt->getBeginLoc());
    statement(stmt);
    previous = stmt->getEndLoc();
  }
  passGap(block.getRBracLoc());
}

void FunctionLowering::statement(const Stmt* stmt) {
  if (!stmt) return;
  if (isLeftOut(*stmt)) return leaveOut(*stmt);
  if (const auto* expr = dyn_cast<Expr>(stmt)) {
    const size_t outer = cleanups_.size();
    statementExpression_ = expr;
    expression(expr);
    endScope(outer, expr->getEndLoc());
    return;
  }
  switch (stmt->getStmtClass()) {
  case Stmt::CompoundStmtClass: return scoped(stmt, [&] { compound(*cast<CompoundStmt>(stmt)); });
  case Stmt::DeclStmtClass:
    for (const Decl* decl : cast<DeclStmt>(stmt)->decls())
      if (const auto* variable = dyn_cast<VarDecl>(decl)) declare(*variable);
    return;
  case Stmt::IfStmtClass: return scoped(stmt, [&] { ifStatement(*cast<IfStmt>(stmt)); });
  case Stmt::WhileStmtClass: {
    const auto* each = cast<WhileStmt>(stmt);
    return scoped(stmt, [&] {
      loop(each->getConditionVariableDeclStmt(), each->getCond(), nullptr, each->getBody(), nullptr);
    });
  }
  case Stmt::ForStmtClass: {
    const auto* each = cast<ForStmt>(stmt);
    return scoped(stmt, [&] {
      statement(each->getInit());
      loop(each->getConditionVariableDeclStmt(), each->getCond(), nullptr, each->getBody(), each->getInc());
    });
  }
  case Stmt::CXXForRangeStmtClass: {
    const auto* each = cast<CXXForRangeStmt>(stmt);
    return scoped(stmt, [&] {
      for (const Stmt* setup : std::array<const Stmt*, 4>{each->getInit(), each->getRangeStmt(),
                                                          each->getBeginStmt(), each->getEndStmt()})
        statement(setup);
      loop(nullptr, each->getCond(), each->getLoopVarStmt(), each->getBody(), each->getInc());
    });
  }
  case Stmt::DoStmtClass: return doLoop(*cast<DoStmt>(stmt));
  case Stmt::SwitchStmtClass: return scoped(stmt, [&] { switchStatement(*cast<SwitchStmt>(stmt)); });
  case Stmt::CaseStmtClass:
  case Stmt::DefaultStmtClass:
    build_.place(labelOf(stmt));
    return statement(cast<SwitchCase>(stmt)->getSubStmt());
  case Stmt::LabelStmtClass:
    build_.place(labelOf(cast<LabelStmt>(stmt)->getDecl()));
    return statement(cast<LabelStmt>(stmt)->getSubStmt());
  case Stmt::GotoStmtClass: return gotoStatement(*cast<GotoStmt>(stmt));
  case Stmt::BreakStmtClass:
  case Stmt::ContinueStmtClass:
    if (const std::optional<JumpTarget> target = isa<BreakStmt>(stmt) ? breakTarget_ : continueTarget_) {
      runCleanups(target->cleanupCount, stmt->getSourceRange());
      build_.jump(target->label);
    }
    return;
  case Stmt::ReturnStmtClass:
    return returnStatement(cast<ReturnStmt>(stmt)->getRetValue(), stmt->getSourceRange());
  case Stmt::CXXTryStmtClass: return tryStatement(*cast<CXXTryStmt>(stmt));
  case Stmt::GCCAsmStmtClass: return assembly(*cast<AsmStmt>(stmt));
  case Stmt::AttributedStmtClass: return statement(cast<AttributedStmt>(stmt)->getSubStmt());
  case Stmt::NullStmtClass: return;
  default: build_.add(OpKind::Opaque);
  }
}

void FunctionLowering::declare(const VarDecl& variable, bool initializes) {
  const Expr* init = initializes ? variable.getInit() : nullptr;
  const QualType type = variable.getType();
  if (!variable.hasLocalStorage()) {
    // A static is initialised on some calls only.
    if (!init || hasCudaMark(variable, "shared") ||
        (type->isArithmeticType() && variable.hasConstantInitialization()) ||
        (type->isArrayType() && type->getBaseElementTypeUnsafe()->isArithmeticType()))
      return;
    const Label first = build_.newLabel();
    const Label done = build_.newLabel();
    build_.branch(build_.unknown(), first, done);
    build_.place(first);
    initialize(build_.add(OpKind::Global, {}, unit_.global(variable), pointerType), init);
    build_.place(done);
    return;
  }
  const size_t outer = cleanups_.size();
  const bool isResult = variable.isNRVOVariable() && resultVariable_ != none;
  const uint32_t index = isResult
                             ? resultVariable_
                             : build_.addVariable({.name = unit_.span(variable.getLocation()),
                                                   .bytes = type->isReferenceType() ? 8 : unit_.sizeOf(type),
                                                   .type = unit_.scalarType(type),
                                                   .isArray = type->isArrayType()});
  locals_[&variable] = {.variable = index, .isIndirect = isResult || type->isReferenceType()};
  if (init)
    initialize(isResult ? build_.load(build_.local(index), pointerType, 8) : build_.local(index), init);

  // Temporaries end here, unless the variable extends their life.
  const auto temporaries =
      std::stable_partition(cleanups_.begin() + static_cast<ptrdiff_t>(outer), cleanups_.end(),
                            [](const Cleanup& cleanup) { return cleanup.scope != nullptr; });
  endScope(temporaries - cleanups_.begin(), variable.getEndLoc());
  if (!isResult && !type->isReferenceType())
    cleanups_.push_back({.variable = index, .type = type, .scope = scope_});
  if (const auto* bindings = dyn_cast<DecompositionDecl>(&variable))
    for (const BindingDecl* binding : bindings->bindings())
      if (const VarDecl* holder = binding->getHoldingVar()) declare(*holder);
}

void FunctionLowering::ifStatement(const IfStmt& stmt) {
  if (stmt.isConsteval()) return body(stmt.isNegatedConsteval() ? stmt.getThen() : stmt.getElse());
  statement(stmt.getInit());
  statement(stmt.getConditionVariableDeclStmt());
  const Label then = build_.newLabel();
  const Label otherwise = build_.newLabel();
  const Label done = build_.newLabel();
  const BlockId first = build_.nextBlock() - 1;
  condition(stmt.getCond(), then, stmt.getElse() ? otherwise : done);
  markAssertion(stmt.getElse(), first);
  build_.place(then);
  body(stmt.getThen());
  if (stmt.getElse()) {
    build_.jump(done);
    build_.place(otherwise);
    body(stmt.getElse());
  }
  build_.place(done);
}

void FunctionLowering::loop(const DeclStmt* conditionVariable, const Expr* condition, const DeclStmt* item,
                            const Stmt* inside, const Expr* step) {
  const Label top = build_.newLabel();
  const Label enter = build_.newLabel();
  const Label next = build_.newLabel();
  const Label done = build_.newLabel();
  build_.place(top);
  statement(conditionVariable);
  if (condition)
    this->condition(condition, enter, done);
  else if (item)
    build_.branch(build_.unknown(), enter, done);
  build_.place(enter);
  {
    const llvm::SaveAndRestore breaks(breakTarget_, {{.label = done, .cleanupCount = cleanups_.size()}});
    const llvm::SaveAndRestore continues(continueTarget_,
                                         {{.label = next, .cleanupCount = cleanups_.size()}});
    if (inside)
      scoped(inside, [&] {
        statement(item);
        body(inside);
      });
  }
  build_.place(next);
  if (step) expression(step);
  build_.jump(top);
  build_.place(done);
}

void FunctionLowering::doLoop(const DoStmt& stmt) {
  const Label top = build_.newLabel();
  const Label next = build_.newLabel();
  const Label done = build_.newLabel();
  build_.place(top);
  {
    const llvm::SaveAndRestore breaks(breakTarget_, {{.label = done, .cleanupCount = cleanups_.size()}});
    const llvm::SaveAndRestore continues(continueTarget_,
                                         {{.label = next, .cleanupCount = cleanups_.size()}});
    body(stmt.getBody());
  }
  build_.place(next);
  condition(stmt.getCond(), top, done);
  build_.place(done);
}

void FunctionLowering::switchStatement(const SwitchStmt& stmt) {
  statement(stmt.getInit());
  statement(stmt.getConditionVariableDeclStmt());
  const OpId value = expression(stmt.getCond());
  const Label done = build_.newLabel();
  Label fallback = done;
  SmallVector<const SwitchCase*> cases;
  for (const SwitchCase* each = stmt.getSwitchCaseList(); each; each = each->getNextSwitchCase())
    cases.push_back(each);
  for (const SwitchCase* each : llvm::reverse(cases)) {
    const auto* single = dyn_cast<CaseStmt>(each);
    if (!single) {
      fallback = labelOf(each);
      continue;
    }
    const OpId differs = single->caseStmtIsGNURange() ? build_.unknown(value)
                                                      : build_.binary(Operator::NotEqual, value,
                                                                      expression(single->getLHS()), boolType);
    const Label next = build_.newLabel();
    build_.branch(differs, next, labelOf(each), span(*stmt.getCond()));
    build_.place(next);
  }
  if (fallback == done && stmt.isAllEnumCasesCovered()) build_.leave(OpKind::Abort, {}, {});
  build_.jump(fallback);
  const llvm::SaveAndRestore breaks(breakTarget_, {{.label = done, .cleanupCount = cleanups_.size()}});
  body(stmt.getBody());
  build_.place(done);
}

void FunctionLowering::tryStatement(const CXXTryStmt& stmt) {
  const Label done = build_.newLabel();
  for (unsigned i = 0; i < stmt.getNumHandlers(); ++i) {
    const Label next = build_.newLabel();
    build_.branch(build_.unknown(), next, labelOf(stmt.getHandler(i)));
    build_.place(next);
  }
  statement(stmt.getTryBlock());
  for (unsigned i = 0; i < stmt.getNumHandlers(); ++i) {
    build_.jump(done);
    build_.place(labelOf(stmt.getHandler(i))).isHandler = true;
    statement(stmt.getHandler(i)->getHandlerBlock());
  }
  build_.place(done);
}

void FunctionLowering::returnStatement(const Expr* result, SourceRange range) {
  const size_t outer = cleanups_.size();
  SmallVector<OpId, 1> operands;
  if (result && resultVariable_ != none) {
    const auto* copy = dyn_cast<CXXConstructExpr>(result->IgnoreImplicit());
    const auto* named = dyn_cast<DeclRefExpr>(
        (copy && copy->getNumArgs() != 0 ? copy->getArg(0) : result)->IgnoreParenImpCasts());
    const auto local = named ? locals_.find(named->getDecl()) : locals_.end();
    if (local == locals_.end() || local->second.variable != resultVariable_)
      initialize(build_.load(build_.local(resultVariable_), pointerType, 8), result);
  } else if (result) {
    const OpId value = expression(result);
    if (!decl_->getReturnType()->isVoidType()) operands.push_back(value);
  }
  runCleanups(0, range);
  cleanups_.resize(outer);
  if (const auto* destructor = dyn_cast<CXXDestructorDecl>(decl_); destructor && !function_.isCommonPart)
    destroyMembers(*destructor->getParent(), range);
  build_.leave(OpKind::Return, operands, unit_.span(range));
}

void FunctionLowering::gotoStatement(const GotoStmt& stmt) {
  const SourceManager& sources = unit_.context().getSourceManager();
  const SourceLocation target = sources.getExpansionLoc(stmt.getLabel()->getLocation());
  const auto firstLeft = llvm::find_if(cleanups_, [&](const Cleanup& cleanup) {
    return cleanup.scope && (target < sources.getExpansionLoc(cleanup.scope->getBeginLoc()) ||
                             sources.getExpansionLoc(cleanup.scope->getEndLoc()) < target);
  });
  runCleanups(firstLeft - cleanups_.begin(), stmt.getSourceRange());
  build_.jump(labelOf(stmt.getLabel()));
}

void FunctionLowering::assembly(const AsmStmt& stmt) {
  CallParts parts;
  for (const Expr* operand : llvm::concat<const Expr* const>(stmt.outputs(), stmt.inputs()))
    addArguments(parts, operand);
  // The callee's name carries the instructions.
  const uint32_t callee = unit_.unresolvedCallee("asm " + cast<GCCAsmStmt>(stmt).getAsmString());
  emitCall(OpKind::Call, build_.add(OpKind::Function, {}, callee, pointerType), parts, {},
           stmt.getSourceRange());
}

FunctionLowering::Label FunctionLowering::labelOf(const void* target) {
  const auto [known, isNew] = labels_.try_emplace(target);
  if (isNew) known->second = build_.newLabel();
  return known->second;
}

void FunctionLowering::runCleanups(size_t keep, SourceRange where) {
  // Every exit ends every variable, which in generated code grows with the square of its length.
  constexpr size_t mostOpsWithScalarEnds = 200'000;
  const bool endsScalars = function_.ops.size() < mostOpsWithScalarEnds;
  for (size_t i = cleanups_.size(); i-- > keep;) {
    const Cleanup cleanup = cleanups_[i];
    if (!(endsScalars && function_.variables[cleanup.variable].isInMemory) && !isAggregate(cleanup.type))
      continue;
    destroy(build_.local(cleanup.variable), cleanup.type, where);
    build_.add(OpKind::EndLifetime, build_.local(cleanup.variable), 0, {}, unit_.span(where));
  }
}

void FunctionLowering::endScope(size_t keep, SourceRange where) {
  runCleanups(keep, where);
  cleanups_.resize(keep);
}

void FunctionLowering::destroy(OpId address, QualType type, SourceRange where) {
  const CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition() || record->hasTrivialDestructor() || !record->getDestructor())
    return;
  if (!type->isArrayType()) runDeleter(address, *record, where);
  // What a library's destructor, or a loop of destructors, frees is not followed.
  if (unit_.isLibrary(*record) || type->isArrayType()) build_.add(OpKind::Release, address, 1);
  if (unit_.isLibrary(*record)) return;
  if (type->isArrayType()) address = build_.element(member(address, elementsMember), build_.unknown(), 0);
  emitCall(OpKind::Call, functionAddress(*record->getDestructor()),
           {.expressions = {nullptr}, .values = {address}}, {}, where);
}

void FunctionLowering::destroyMembers(const CXXRecordDecl& record, SourceRange where) {
  if (record.isUnion()) return;
  const auto fields = llvm::to_vector(record.fields());
  for (const FieldDecl* field : llvm::reverse(fields))
    if (isAggregate(field->getType())) destroy(member(thisPointer(), *field), field->getType(), where);
  for (const CXXBaseSpecifier& base : llvm::reverse(record.bases()))
    destroy(thisPointer(), base.getType(), where);
}

} // namespace cuda_tidy

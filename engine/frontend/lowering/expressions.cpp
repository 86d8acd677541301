#include "engine/frontend/lowering/function_lowering.h"

#include <clang/Basic/Builtins.h>
#include <llvm/ADT/StringSwitch.h>

namespace cuda_tidy {

using namespace clang;

namespace {

constexpr std::array<Symbol, 3> axes{symbolOf("x"), symbolOf("y"), symbolOf("z")};

std::optional<BuiltinVariable> builtinVariable(const ValueDecl& decl, const UnitLowering& unit) {
  if (!decl.getIdentifier()) return std::nullopt;
  const auto variable = llvm::StringSwitch<std::optional<BuiltinVariable>>(decl.getName())
                            .Case("threadIdx", BuiltinVariable::ThreadIdx)
                            .Case("blockIdx", BuiltinVariable::BlockIdx)
                            .Case("blockDim", BuiltinVariable::BlockDim)
                            .Case("gridDim", BuiltinVariable::GridDim)
                            .Default(std::nullopt);
  return variable && isa<VarDecl>(decl) && unit.isLibrary(decl) ? variable : std::nullopt;
}

/// The `number` of the Builtin op for threadIdx.x and the like.
std::optional<int64_t> builtinComponent(const Expr& expr, const UnitLowering& unit) {
  const auto* access = dyn_cast<MemberExpr>(expr.IgnoreParens());
  const auto* base = access ? dyn_cast<DeclRefExpr>(access->getBase()) : nullptr;
  const auto variable = base ? builtinVariable(*base->getDecl(), unit) : std::nullopt;
  const auto* field = variable ? dyn_cast<FieldDecl>(access->getMemberDecl()) : nullptr;
  if (!variable || !field) return std::nullopt;
  return (3 * static_cast<int64_t>(*variable)) + field->getFieldIndex();
}

bool involvesSizeOf(const Stmt* stmt, int depth = 0) {
  if (!stmt || depth > 12) return false;
  if (isa<UnaryExprOrTypeTraitExpr, CallExpr>(stmt)) return true;
  const auto* named = dyn_cast<DeclRefExpr>(stmt);
  if (const auto* variable = named ? dyn_cast<VarDecl>(named->getDecl()) : nullptr)
    return involvesSizeOf(variable->getAnyInitializer(), depth + 2);
  return llvm::any_of(stmt->children(), [&](const Stmt* child) { return involvesSizeOf(child, depth + 1); });
}

/// What a branch hint or a cast to bool stands around; otherwise null.
const Expr* wrappedCondition(const Expr* expr) {
  if (const auto* hint = dyn_cast_or_null<CallExpr>(expr))
    return hint->getBuiltinCallee() == Builtin::BI__builtin_expect ? hint->getArg(0) : nullptr;
  const auto* cast = dyn_cast_or_null<ExplicitCastExpr>(expr);
  return cast && cast->getCastKind() == CK_NoOp && cast->getType()->isBooleanType() ? cast->getSubExpr()
                                                                                    : nullptr;
}

std::optional<Operator> operatorOf(BinaryOperatorKind kind) {
  switch (kind) {
  case BO_Add: return Operator::Add;
  case BO_Sub: return Operator::Subtract;
  case BO_Mul: return Operator::Multiply;
  case BO_Div: return Operator::Divide;
  case BO_Rem: return Operator::Remainder;
  case BO_Shl: return Operator::ShiftLeft;
  case BO_Shr: return Operator::ShiftRight;
  case BO_And: return Operator::And;
  case BO_Or: return Operator::Or;
  case BO_Xor: return Operator::Xor;
  default: return std::nullopt;
  }
}

} // namespace

OpId FunctionLowering::expression(const Expr* expr) {
  if (!expr) return build_.unknown();
  expr = expr->IgnoreParens();
  if (const auto* full = dyn_cast<ExprWithCleanups>(expr)) return expression(full->getSubExpr());
  if (const auto* shared = dyn_cast<OpaqueValueExpr>(expr)) {
    const auto known = sharedValues_.find(shared);
    return known != sharedValues_.end() ? known->second : expression(shared->getSourceExpr());
  }
  if (expr->isPRValue() && isAggregate(expr->getType())) {
    const OpId address = temporary(expr->getType());
    initialize(address, expr);
    return address;
  }
  if (const auto* cast = dyn_cast<CastExpr>(expr)) return conversion(*cast);
  if (const auto* operation = dyn_cast<BinaryOperator>(expr)) return binary(*operation);
  if (const auto* kernel = dyn_cast<CUDAKernelCallExpr>(expr)) return launch(*kernel);
  if (const auto* invocation = dyn_cast<CallExpr>(expr)) return call(*invocation, none);
  if (const auto* conditional = dyn_cast<AbstractConditionalOperator>(expr))
    return choice(*conditional, none);

  switch (expr->getStmtClass()) {
  case Stmt::DeclRefExprClass: return reference(*cast<DeclRefExpr>(expr)->getDecl(), *expr);
  case Stmt::MemberExprClass: return memberAccess(*cast<MemberExpr>(expr));
  case Stmt::UnaryOperatorClass: return unary(*cast<UnaryOperator>(expr));
  case Stmt::ArraySubscriptExprClass: {
    const auto* subscript = cast<ArraySubscriptExpr>(expr);
    const OpId base = expression(subscript->getBase());
    return build_.element(base, expression(subscript->getIdx()), unit_.sizeOf(expr->getType()));
  }
  case Stmt::CXXThisExprClass: return thisPointer();
  case Stmt::StringLiteralClass:
  case Stmt::PredefinedExprClass:
    return build_.add(OpKind::Text, {}, unit_.sizeOf(expr->getType()), pointerType, span(*expr));
  case Stmt::CXXNullPtrLiteralExprClass: return build_.constant(0, pointerType);
  case Stmt::ImplicitValueInitExprClass:
  case Stmt::CXXScalarValueInitExprClass: return build_.constant(0, unit_.scalarType(expr->getType()));
  case Stmt::MaterializeTemporaryExprClass: {
    const auto* materialized = cast<MaterializeTemporaryExpr>(expr);
    const OpId address =
        temporary(materialized->getSubExpr()->getType(), materialized->getExtendingDecl() ? scope_ : nullptr);
    initialize(address, materialized->getSubExpr());
    return address;
  }
  case Stmt::CompoundLiteralExprClass: {
    const OpId address = temporary(expr->getType(), scope_);
    initialize(address, cast<CompoundLiteralExpr>(expr)->getInitializer());
    return expr->isGLValue() ? address : load(address, *expr);
  }
  case Stmt::InitListExprClass: {
    const auto* list = cast<InitListExpr>(expr);
    if (list->getNumInits() == 0) return build_.constant(0, unit_.scalarType(expr->getType()));
    return list->getNumInits() == 1 ? expression(list->getInit(0)) : unmodelled(*expr);
  }
  case Stmt::CXXDefaultArgExprClass: return expression(cast<CXXDefaultArgExpr>(expr)->getExpr());
  case Stmt::CXXDefaultInitExprClass: return expression(cast<CXXDefaultInitExpr>(expr)->getExpr());
  case Stmt::SubstNonTypeTemplateParmExprClass:
    return expression(cast<SubstNonTypeTemplateParmExpr>(expr)->getReplacement());
  case Stmt::CXXRewrittenBinaryOperatorClass:
    return expression(cast<CXXRewrittenBinaryOperator>(expr)->getSemanticForm());
  case Stmt::CXXNewExprClass: return newExpression(*cast<CXXNewExpr>(expr));
  case Stmt::CXXDeleteExprClass: return deleteExpression(*cast<CXXDeleteExpr>(expr));
  case Stmt::CXXThrowExprClass: {
    const OpId thrown = expression(cast<CXXThrowExpr>(expr)->getSubExpr());
    build_.add(OpKind::Release, thrown);
    build_.leave(OpKind::Abort, {}, span(*expr));
    return thrown;
  }
  case Stmt::StmtExprClass: {
    const CompoundStmt* block = cast<StmtExpr>(expr)->getSubStmt();
    const auto* last = block->body_empty() ? nullptr : dyn_cast<Expr>(block->body_back());
    OpId value = none;
    scoped(block, [&] {
      compound(*block, last);
      value = expression(last);
    });
    return value;
  }
  case Stmt::RecoveryExprClass: {
    const ArrayRef<const Expr*> parts = cast<RecoveryExpr>(expr)->subExpressions();
    if (parts.empty() || !isa<UnresolvedLookupExpr>(parts.front())) return unmodelled(*expr);
    return unresolvedCall(*expr, parts.front(), parts.drop_front());
  }
  default:
    if (const std::optional<OpId> constant = constantValue(*expr)) return *constant;
    if (const auto* evaluated = dyn_cast<ConstantExpr>(expr)) return expression(evaluated->getSubExpr());
    // The operands of sizeof, noexcept and typeid do not run.
    if (isa<UnaryExprOrTypeTraitExpr, CXXNoexceptExpr, CXXTypeidExpr>(expr))
      return build_.unknown({}, unit_.scalarType(expr->getType()));
    return unmodelled(*expr);
  }
}

OpId FunctionLowering::unmodelled(const Expr& expr) {
  SmallVector<OpId> operands;
  for (const Stmt* child : expr.children()) {
    if (!isa_and_present<Expr>(child)) continue;
    operands.push_back(expression(cast<Expr>(child)));
    build_.add(OpKind::Release, operands.back());
  }
  return build_.unknown(operands, unit_.scalarType(expr.getType()));
}

std::optional<OpId> FunctionLowering::constantValue(const Expr& expr) {
  const ScalarType type = unit_.scalarType(expr.getType());
  Expr::EvalResult result;
  if (type.kind == ScalarType::Other || type.kind == ScalarType::Pointer || expr.isValueDependent() ||
      expr.containsErrors() || !expr.EvaluateAsInt(result, unit_.context()))
    return std::nullopt;
  const llvm::APSInt& value = result.Val.getInt();
  return build_.constant(value.isSigned() ? value.getSExtValue() : static_cast<int64_t>(value.getZExtValue()),
                         type, involvesSizeOf(&expr));
}

OpId FunctionLowering::load(OpId address, const Expr& expr) {
  // Nothing is ever reported on reading a local, and finding a span is costly.
  const bool isLocal = function_.ops[address].kind == OpKind::Local &&
                       !function_.variables[function_.ops[address].number].isInMemory;
  return build_.load(address, unit_.scalarType(expr.getType()), unit_.sizeOf(expr.getType()),
                     isLocal ? Span{} : span(expr));
}

OpId FunctionLowering::member(OpId address, Symbol name) {
  return build_.add(OpKind::Member, address, unit_.member(name), pointerType);
}

OpId FunctionLowering::member(OpId address, const FieldDecl& field) {
  return build_.add(OpKind::Member, address, unit_.member(field), pointerType);
}

OpId FunctionLowering::thisPointer() {
  if (initializedObject_ != none) return initializedObject_;
  if (!function_.isMethod) return build_.unknown();
  const OpId self = build_.load(build_.local(0), pointerType, 8);
  if (!capturedThis_) return self;
  const OpId capture = member(self, *capturedThis_);
  return capturedThis_->getType()->isPointerType() ? build_.load(capture, pointerType, 8) : capture;
}

OpId FunctionLowering::reference(const ValueDecl& decl, const Expr& use) {
  if (const auto local = locals_.find(&decl); local != locals_.end()) {
    const OpId address = build_.local(local->second.variable);
    return local->second.isIndirect ? build_.load(address, pointerType, 8) : address;
  }
  if (const FieldDecl* capture = captures_.lookup(&decl)) {
    const OpId address = member(build_.load(build_.local(0), pointerType, 8), *capture);
    return capture->getType()->isReferenceType() ? build_.load(address, pointerType, 8) : address;
  }
  if (const auto* function = dyn_cast<FunctionDecl>(&decl)) return functionAddress(*function);
  if (const auto* binding = dyn_cast<BindingDecl>(&decl)) return expression(binding->getBinding());
  const auto* variable = dyn_cast<VarDecl>(&decl);
  if (!variable && use.isPRValue())
    if (const std::optional<OpId> constant = constantValue(use)) return *constant;
  if (!variable || variable->hasLocalStorage()) return build_.unknown();

  if (const auto builtin = builtinVariable(decl, unit_)) {
    const OpId copy = temporary(decl.getType());
    for (const auto [axis, name] : llvm::enumerate(axes))
      build_.store(member(copy, name),
                   build_.add(OpKind::Builtin, {},
                              static_cast<int64_t>((3 * static_cast<size_t>(*builtin)) + axis), unsignedType),
                   4);
    return copy;
  }
  // A constant launch shape keeps its value wherever it is used.
  const RecordDecl* record = variable->getType()->getAsRecordDecl();
  if (record && record->getName() == "dim3" && variable->getType().isConstQualified() &&
      !variable->isStaticLocal() && variable->getAnyInitializer())
    return expression(variable->getAnyInitializer());
  const OpId address = build_.add(OpKind::Global, {}, unit_.global(*variable), pointerType);
  return variable->getType()->isReferenceType() ? build_.load(address, pointerType, 8) : address;
}

OpId FunctionLowering::memberAccess(const MemberExpr& access) {
  const OpId base = expression(access.getBase());
  const auto* field = dyn_cast<FieldDecl>(access.getMemberDecl());
  if (!field) return reference(*access.getMemberDecl(), access);
  const OpId address = member(base, *field);
  if (field->getType()->isReferenceType()) return build_.load(address, pointerType, 8, span(access));
  return access.isGLValue() ? address : load(address, access);
}

OpId FunctionLowering::valueOf(const Expr& place) {
  const ScalarType type = unit_.scalarType(place.getType());
  const Expr* inner = place.IgnoreParenNoopCasts(unit_.context());
  if (const auto component = builtinComponent(place, unit_))
    return build_.add(OpKind::Builtin, {}, *component, type);
  // Choosing by value keeps both variables from counting as address-taken.
  if (const auto* conditional = dyn_cast<ConditionalOperator>(place.IgnoreParens()))
    return choice(*conditional, none, /*asValue=*/true);
  if (place.getType().isConstQualified() && isa<DeclRefExpr, MemberExpr>(inner)) {
    if (const std::optional<OpId> constant = constantValue(place)) return *constant;
    const auto* named = dyn_cast<DeclRefExpr>(inner);
    if (named && named->getDecl()->getName() == "warpSize" && unit_.isLibrary(*named->getDecl()))
      return build_.constant(32, type);
  }
  return load(expression(&place), place);
}

OpId FunctionLowering::conversion(const CastExpr& cast) {
  const Expr* source = cast.getSubExpr();
  const ScalarType type = unit_.scalarType(cast.getType());
  switch (cast.getCastKind()) {
  case CK_LValueToRValue: return valueOf(*source);
  case CK_ArrayToPointerDecay: return member(expression(source), elementsMember);
  case CK_ToVoid: {
    const OpId value = expression(source);
    const bool isVariable = source->isGLValue() && function_.ops[value].kind == OpKind::Local;
    return build_.add(OpKind::Discard,
                      isVariable && !isAggregate(source->getType()) ? load(value, *source) : value);
  }
  case CK_NullToPointer: return build_.constant(0, pointerType);
  case CK_IntegralCast:
  case CK_IntegralToBoolean:
  case CK_PointerToBoolean: {
    const OpId value = expression(source);
    return type.kind == ScalarType::Other ? build_.unknown(value) : build_.convert(value, type, span(cast));
  }
  case CK_NoOp:
  case CK_BitCast:
  case CK_LValueBitCast:
  case CK_PointerToIntegral:
  case CK_IntegralToPointer:
  case CK_FunctionToPointerDecay:
  case CK_BuiltinFnToFnPtr:
  case CK_DerivedToBase:
  case CK_UncheckedDerivedToBase:
  case CK_BaseToDerived:
  case CK_UserDefinedConversion:
  case CK_ConstructorConversion:
  case CK_Dependent: return expression(source);
  default: return build_.unknown(expression(source), type);
  }
}

OpId FunctionLowering::unary(const UnaryOperator& expr) {
  if (expr.isTypeDependent()) return unmodelled(expr);
  const Expr& source = *expr.getSubExpr();
  const OpId operand = expression(&source);
  const ScalarType type = unit_.scalarType(source.getType());
  if (expr.isIncrementDecrementOp()) {
    const OpId before = load(operand, source);
    const OpId step = build_.constant(expr.isIncrementOp() ? 1 : -1);
    OpId after = none;
    if (type.kind == ScalarType::Pointer)
      after = build_.element(before, step, unit_.sizeOf(source.getType()->getPointeeType()));
    else
      after = type.kind == ScalarType::Other ? build_.unknown(before)
                                             : build_.binary(Operator::Add, before, step, type);
    build_.store(operand, after, unit_.sizeOf(source.getType()), span(expr));
    if (expr.isGLValue()) return operand;
    return expr.isPostfix() ? before : after;
  }
  if (llvm::is_contained({UO_Deref, UO_AddrOf, UO_Plus}, expr.getOpcode())) return operand;
  if (type.kind == ScalarType::Other) return build_.unknown(operand);
  switch (expr.getOpcode()) {
  case UO_LNot: return build_.negation(operand);
  case UO_Minus: return build_.binary(Operator::Subtract, build_.constant(0, type), operand, type);
  case UO_Not: return build_.binary(Operator::Xor, operand, build_.constant(-1, type), type);
  default: return build_.unknown(operand, type);
  }
}

OpId FunctionLowering::arithmetic(BinaryOperatorKind kind, OpId left, OpId right,
                                  const BinaryOperator& expr) {
  const QualType leftType = expr.getLHS()->getType();
  const QualType rightType = expr.getRHS()->getType();
  const ScalarType type = unit_.scalarType(expr.getType());
  if (unit_.scalarType(leftType).kind == ScalarType::Other ||
      unit_.scalarType(rightType).kind == ScalarType::Other)
    return build_.unknown({left, right}, type);
  if (BinaryOperator::isComparisonOp(kind) && kind != BO_Cmp) {
    if (kind == BO_GT || kind == BO_LE) std::swap(left, right);
    const Operator operation = BinaryOperator::isEqualityOp(kind) ? Operator::NotEqual : Operator::Less;
    const OpId holds = build_.binary(operation, left, right, boolType, span(expr));
    if (Op& comparison = function_.ops[holds]; comparison.kind == OpKind::Binary)
      comparison.number = (statusKindOf(expr.getLHS()->IgnoreParenImpCasts()->getType()) << 8) |
                          statusKindOf(expr.getRHS()->IgnoreParenImpCasts()->getType());
    return kind == BO_EQ || kind == BO_GE || kind == BO_LE ? build_.negation(holds) : holds;
  }
  if (type.kind == ScalarType::Pointer) {
    if (rightType->isPointerType()) std::swap(left, right);
    if (kind == BO_Sub) right = build_.binary(Operator::Subtract, build_.constant(0), right, indexType);
    return build_.element(left, right, unit_.sizeOf(expr.getType()->getPointeeType()));
  }
  const std::optional<Operator> operation = operatorOf(kind);
  if (!operation || leftType->isPointerType()) return build_.unknown({left, right}, type);
  return build_.binary(*operation, left, right, type, span(expr));
}

OpId FunctionLowering::binary(const BinaryOperator& expr) {
  if (expr.isCommaOp()) {
    expression(expr.getLHS());
    return expression(expr.getRHS());
  }
  if (expr.isLogicalOp()) {
    if (const std::optional<OpId> constant = constantValue(expr)) return *constant;
    const uint32_t result = build_.addVariable({.bytes = 1, .type = boolType});
    const std::array outcomes{build_.newLabel(), build_.newLabel()};
    const Label done = build_.newLabel();
    condition(&expr, outcomes[1], outcomes[0]);
    for (const int64_t truth : {1, 0}) {
      build_.place(outcomes[truth]);
      build_.store(build_.local(result), build_.constant(truth, boolType), 1);
      build_.jump(done);
    }
    build_.place(done);
    return build_.load(build_.local(result), boolType, 1);
  }
  if (expr.isTypeDependent()) return unmodelled(expr);
  if (!expr.isAssignmentOp()) {
    const OpId left = expression(expr.getLHS());
    return arithmetic(expr.getOpcode(), left, expression(expr.getRHS()), expr);
  }
  OpId value = expression(expr.getRHS());
  const OpId address = expression(expr.getLHS());
  if (expr.isCompoundAssignmentOp())
    value = arithmetic(BinaryOperator::getOpForCompoundAssignment(expr.getOpcode()),
                       load(address, *expr.getLHS()), value, expr);
  if (isAggregate(expr.getType()))
    copyObject(address, value, expr);
  else
    build_.store(address, value, unit_.sizeOf(expr.getType()), span(*expr.getLHS()));
  return expr.isGLValue() ? address : value;
}

OpId FunctionLowering::choice(const AbstractConditionalOperator& expr, OpId destination, bool asValue) {
  if (const auto* shortForm = dyn_cast<BinaryConditionalOperator>(&expr)) {
    const OpId common = expression(shortForm->getCommon());
    sharedValues_[shortForm->getOpaqueValue()] = common;
  }
  if (expr.isPRValue() && destination == none)
    if (const std::optional<OpId> constant = constantValue(expr)) return *constant;
  const ScalarType type = expr.isGLValue() && !asValue ? pointerType : unit_.scalarType(expr.getType());
  const uint32_t result = build_.addVariable({.bytes = 8, .type = type});
  const std::array sides{std::pair(build_.newLabel(), expr.getTrueExpr()),
                         std::pair(build_.newLabel(), expr.getFalseExpr())};
  const Label done = build_.newLabel();
  const BlockId first = build_.nextBlock() - 1;
  condition(expr.getCond(), sides[0].first, sides[1].first);
  markAssertion(expr.getFalseExpr(), first);
  for (const auto& [label, side] : sides) {
    build_.place(label);
    const size_t outer = cleanups_.size();
    if (destination != none) {
      initialize(destination, side);
    } else {
      const OpId value = asValue ? valueOf(*side) : expression(side);
      if (!expr.getType()->isVoidType()) build_.store(build_.local(result), value, 8);
    }
    // A temporary of one side must not be destroyed on the other.
    cleanups_.resize(outer);
    build_.jump(done);
  }
  build_.place(done);
  return build_.load(build_.local(result), type, 8);
}

void FunctionLowering::condition(const Expr* expr, Label onTrue, Label onFalse) {
  const Expr* inner = expr ? expr->IgnoreParenImpCasts() : nullptr;
  if (const auto* logical = dyn_cast_or_null<BinaryOperator>(inner); logical && logical->isLogicalOp()) {
    const Label next = build_.newLabel();
    const bool isAnd = logical->getOpcode() == BO_LAnd;
    condition(logical->getLHS(), isAnd ? next : onTrue, isAnd ? onFalse : next);
    build_.place(next);
    const size_t outer = cleanups_.size();
    condition(logical->getRHS(), onTrue, onFalse);
    cleanups_.resize(outer);
  } else if (const auto* negated = dyn_cast_or_null<UnaryOperator>(inner);
             negated && negated->getOpcode() == UO_LNot) {
    condition(negated->getSubExpr(), onFalse, onTrue);
  } else if (const Expr* wrapped = wrappedCondition(inner)) {
    condition(wrapped, onTrue, onFalse);
  } else {
    const OpId value = expression(expr);
    build_.branch(value, onTrue, onFalse, expr ? span(*expr) : Span{});
  }
}

void FunctionLowering::markAssertion(const Stmt* failure, BlockId firstBlock) {
  const auto* report = dyn_cast_or_null<CallExpr>(failure);
  const FunctionDecl* callee = report ? report->getDirectCallee() : nullptr;
  // A project's own macro that calls __assert_fail stays in release builds.
  if (!callee || !callee->getIdentifier() || callee->getName() != "__assert_fail" ||
      !unit_.context().getSourceManager().isInSystemMacro(report->getBeginLoc()))
    return;
  for (Block& block : llvm::drop_begin(function_.blocks, firstBlock))
    block.isAssertion = function_.ops[block.end - 1].kind == OpKind::Branch;
}

} // namespace cuda_tidy

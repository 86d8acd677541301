#include "engine/frontend/lowering/function_lowering.h"

#include <llvm/Support/SaveAndRestore.h>

namespace cuda_tidy {

using namespace clang;

namespace {

/// A longer list of numbers is a data table, whose entries no check needs.
constexpr size_t longestFollowedList = 32;

} // namespace

OpId FunctionLowering::temporary(QualType type, const Stmt* scope) {
  const uint32_t variable = build_.addVariable(
      {.bytes = unit_.sizeOf(type), .type = unit_.scalarType(type), .isArray = type->isArrayType()});
  if (type.isDestructedType() != QualType::DK_none)
    cleanups_.push_back({.variable = variable, .type = type, .scope = scope});
  return build_.local(variable);
}

void FunctionLowering::copyObject(OpId destination, OpId source, const Expr& expr) {
  const int64_t bytes = unit_.sizeOf(expr.getType());
  const OpId copy = build_.add(OpKind::CopyObject, {destination, source}, bytes, {}, span(expr));
  // No instruction needs more than 16.
  if (bytes != 0)
    function_.ops[copy].alignment =
        std::min<int64_t>(unit_.context().getTypeAlignInChars(expr.getType()).getQuantity(), 16);
}

void FunctionLowering::initialize(OpId address, const Expr* init) {
  if (!init) return;
  init = init->IgnoreParens();
  const QualType type = init->getType();
  const auto copyFrom = [&](const Expr* source) { copyObject(address, expression(source), *init); };
  if (const auto* full = dyn_cast<FullExpr>(init)) return initialize(address, full->getSubExpr());
  if (isa<StringLiteral>(init) && init->isPRValue()) return void(build_.add(OpKind::Forget, address));
  if (init->isGLValue() || !isAggregate(type))
    return build_.store(address, expression(init), unit_.sizeOf(type));

  if (const auto* bound = dyn_cast<CXXBindTemporaryExpr>(init))
    return initialize(address, bound->getSubExpr());
  if (const auto* given = dyn_cast<CXXDefaultArgExpr>(init)) return initialize(address, given->getExpr());
  if (const auto* given = dyn_cast<CXXDefaultInitExpr>(init)) return initialize(address, given->getExpr());
  if (const auto* literal = dyn_cast<CompoundLiteralExpr>(init))
    return initialize(address, literal->getInitializer());
  if (const auto* construction = dyn_cast<CXXConstructExpr>(init)) return construct(address, *construction);
  if (const auto* lambda = dyn_cast<LambdaExpr>(init)) return closure(address, *lambda);
  if (const auto* invocation = dyn_cast<CallExpr>(init)) return void(call(*invocation, address));
  if (const auto* conditional = dyn_cast<AbstractConditionalOperator>(init))
    return void(choice(*conditional, address));
  if (isa<ImplicitValueInitExpr>(init)) return void(build_.add(OpKind::Zero, address));
  if (const auto* cast = dyn_cast<CastExpr>(init)) {
    if (cast->getCastKind() == CK_LValueToRValue) return copyFrom(cast->getSubExpr());
    if (cast->getSubExpr()->isPRValue()) return initialize(address, cast->getSubExpr());
  }
  if (const auto* list = dyn_cast<InitListExpr>(init)) {
    if (list->isSemanticForm() && list->isTransparent()) return initialize(address, list->getInit(0));
    return initializeFromList(address, type, list->inits(), list->getInitializedFieldInUnion());
  }
  if (const auto* list = dyn_cast<CXXParenListInitExpr>(init))
    return initializeFromList(address, type, list->getInitExprs(), list->getInitializedFieldInUnion());
  if (const auto* list = dyn_cast<CXXStdInitializerListExpr>(init)) {
    build_.store(address, member(expression(list->getSubExpr()), elementsMember), 8);
    if (const auto* items = unit_.context().getAsConstantArrayType(list->getSubExpr()->getType()))
      build_.store(member(address, sizeMember), build_.constant(items->getSExtSize(), sizeType), 8);
    return;
  }
  if (const auto* each = dyn_cast<ArrayInitLoopExpr>(init)) return copyFrom(each->getCommonExpr());
  if (const auto* operation = dyn_cast<BinaryOperator>(init))
    return void(build_.add(OpKind::CopyObject, {address, binary(*operation)}));
  if (const auto* access = dyn_cast<MemberExpr>(init); access && isa<FieldDecl>(access->getMemberDecl()))
    return void(build_.add(OpKind::CopyObject, {address, member(expression(access->getBase()),
                                                                *cast<FieldDecl>(access->getMemberDecl()))}));
  build_.add(OpKind::Forget, {address, unmodelled(*init)});
}

void FunctionLowering::initializeFromList(OpId address, QualType type, ArrayRef<Expr*> items,
                                          const FieldDecl* unionField) {
  if (const ArrayType* array = type->getAsArrayTypeUnsafe()) {
    const QualType itemType = array->getElementType();
    const bool isNumbers = itemType->getBaseElementTypeUnsafe()->isArithmeticType();
    if (isNumbers && items.size() > longestFollowedList) return void(build_.add(OpKind::Forget, address));
    // Elements that the list leaves out are zero, unless they have a constructor.
    build_.add(itemType.isPODType(unit_.context()) ? OpKind::Zero : OpKind::Forget, address);
    const OpId first = member(address, elementsMember);
    for (const auto [index, item] : llvm::enumerate(items))
      initialize(build_.element(first, build_.constant(static_cast<int64_t>(index)), unit_.sizeOf(itemType)),
                 item);
    return;
  }
  const RecordDecl* record = type->getAsRecordDecl();
  const auto next = [&](OpId target) {
    // In a default member initializer, `this` is the object being built.
    const llvm::SaveAndRestore self(initializedObject_, isa_and_present<CXXDefaultInitExpr>(items.front())
                                                            ? address
                                                            : initializedObject_);
    initialize(target, items.consume_front());
  };
  if (record->isUnion()) {
    build_.add(OpKind::Zero, address);
    if (unionField && !items.empty()) next(member(address, *unionField));
    return;
  }
  if (const auto* derived = dyn_cast<CXXRecordDecl>(record))
    for (unsigned base = 0; base < derived->getNumBases() && !items.empty(); ++base) next(address);
  for (const FieldDecl* field : record->fields())
    if (!items.empty() && !field->isUnnamedBitField()) next(member(address, *field));
}

void FunctionLowering::construct(OpId address, const CXXConstructExpr& expr) {
  const CXXConstructorDecl& constructor = *expr.getConstructor();
  if (expr.isElidable())
    if (const auto* source = dyn_cast<MaterializeTemporaryExpr>(expr.getArg(0)->IgnoreImpCasts()))
      return initialize(address, source->getSubExpr());
  const bool isBase = expr.getConstructionKind() != CXXConstructionKind::Complete;
  if (expr.requiresZeroInitialization() && !isBase) build_.add(OpKind::Zero, address);
  if (constructor.isTrivial()) {
    if (!constructor.isCopyOrMoveConstructor()) return;
    const OpId source = expression(expr.getArg(0));
    if (!constructor.getParent()->isEmpty() || constructor.getParent()->isLambda())
      copyObject(address, source, expr);
    return;
  }
  if (expr.getType()->isArrayType())
    address = build_.element(member(address, elementsMember), build_.unknown(), 0);
  CallParts parts{.expression = &expr, .callee = &constructor, .expressions = {nullptr}, .values = {address}};
  addArguments(parts, {expr.getArgs(), expr.getNumArgs()});
  directCall(parts);
}

void FunctionLowering::closure(OpId address, const LambdaExpr& lambda) {
  for (const auto [field, init] : llvm::zip(lambda.getLambdaClass()->fields(), lambda.capture_inits()))
    initialize(member(address, *field), init);
  if (!lambda.isGenericLambda())
    build_.store(member(address, callMember), functionAddress(*lambda.getCallOperator()), 8);
}

OpId FunctionLowering::newExpression(const CXXNewExpr& expr) {
  if (expr.isTypeDependent()) return unmodelled(expr);
  const int64_t size = unit_.sizeOf(expr.getAllocatedType());
  const FunctionDecl* allocator = expr.getOperatorNew();
  OpId address = none;
  if (allocator && allocator->isReservedGlobalPlacementOperator()) {
    address = expression(expr.getPlacementArg(0));
  } else {
    OpId bytes = size != 0 ? build_.constant(size, sizeType) : build_.unknown();
    if (const std::optional<const Expr*> count = expr.getArraySize())
      bytes =
          build_.binary(Operator::Multiply, build_.convert(expression(*count), sizeType), bytes, sizeType);
    if (allocator && !unit_.isLibrary(*allocator->getMostRecentDecl())) {
      CallParts parts{.expression = &expr, .callee = allocator, .expressions = {nullptr}, .values = {bytes}};
      addArguments(parts, {const_cast<CXXNewExpr&>(expr).getPlacementArgs(), expr.getNumPlacementArgs()});
      address = directCall(parts);
    } else {
      address = build_.add(OpKind::New, bytes, 0, pointerType, span(expr));
    }
  }
  if (!expr.isArray())
    initialize(address, expr.getInitializer());
  else if (expr.hasInitializer())
    build_.add(OpKind::Forget, address);
  return address;
}

OpId FunctionLowering::deleteExpression(const CXXDeleteExpr& expr) {
  const OpId address = expression(expr.getArgument());
  const FunctionDecl* deallocator = expr.getOperatorDelete();
  if (!deallocator || expr.isTypeDependent()) return build_.add(OpKind::Release, address);
  const CXXRecordDecl* record = expr.getDestroyedType()->getAsCXXRecordDecl();
  if (expr.isArrayForm() || (record && record->hasDefinition() && record->isPolymorphic()))
    build_.add(OpKind::Release, address);
  if (!expr.isArrayForm()) destroy(address, expr.getDestroyedType(), expr.getSourceRange());
  if (unit_.isLibrary(*deallocator->getMostRecentDecl()))
    return build_.add(OpKind::Delete, address, 0, {}, span(expr));
  return directCall(
      {.expression = &expr, .callee = deallocator, .expressions = {expr.getArgument()}, .values = {address}});
}

} // namespace cuda_tidy

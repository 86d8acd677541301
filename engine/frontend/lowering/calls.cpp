#include "engine/frontend/lowering/function_lowering.h"

#include "engine/models/models.h"

namespace cuda_tidy {

using namespace clang;

namespace {

const ValueDecl* namedVariable(const Expr* expr) {
  expr = expr ? expr->IgnoreParenCasts() : nullptr;
  if (const auto* named = dyn_cast_or_null<DeclRefExpr>(expr)) return named->getDecl();
  const auto* access = dyn_cast_or_null<MemberExpr>(expr);
  return access ? access->getMemberDecl() : nullptr;
}

/// The `v` of `v.data()`, if it is a std::vector.
const ValueDecl* vectorBehind(const Expr* expr) {
  const auto* call = dyn_cast_or_null<CXXMemberCallExpr>(expr ? expr->IgnoreParenCasts() : nullptr);
  const CXXMethodDecl* method = call ? call->getMethodDecl() : nullptr;
  return method && plainName(*method) == "std::vector::data"
             ? namedVariable(call->getImplicitObjectArgument())
             : nullptr;
}

bool isSizeOfPointerAmong(const Expr& expr, ArrayRef<const Expr*> arguments) {
  const auto* size = dyn_cast<UnaryExprOrTypeTraitExpr>(expr.IgnoreParenImpCasts());
  if (!size || size->getKind() != UETT_SizeOf || size->isArgumentType()) return false;
  const bool isPointer = size->getTypeOfArgument()->isPointerType();
  const ValueDecl* pointer = namedVariable(size->getArgumentExpr());
  return pointer && llvm::any_of(arguments, [&](const Expr* other) {
           return (isPointer ? namedVariable(other) : vectorBehind(other)) == pointer;
         });
}

/// What a pointer argument points to, before any cast to void* or char*.
QualType pointeeOf(const Expr& expr) {
  const QualType type = expr.IgnoreParenCasts()->getType();
  if (type.isNull()) return {};
  if (const ArrayType* array = type->getAsArrayTypeUnsafe()) return array->getElementType();
  return type->getPointeeType();
}

Symbol classNameOf(const Expr& expr) {
  if (expr.getType().isNull()) return 0;
  const QualType type = expr.getType()->isPointerType() ? expr.getType()->getPointeeType()
                                                        : expr.IgnoreParenImpCasts()->getType();
  const RecordDecl* record = type.isNull() ? nullptr : type->getAsRecordDecl();
  return record ? symbolOf(record->getName()) : 0;
}

bool isWritable(const Expr& expr) {
  const QualType type = expr.getType();
  if (type.isNull() || type->isDependentType()) return true;
  if (expr.isGLValue()) return !type.isConstQualified() || type->isPointerType();
  return isAggregate(type) || (type->isPointerType() && !type->getPointeeType().isConstQualified());
}

/// The status that every function of an unresolved name returns, or 0.
uint8_t commonStatus(const OverloadExpr& overloads) {
  uint8_t common = 0;
  for (const NamedDecl* candidate : overloads.decls()) {
    const FunctionDecl* function = candidate->getUnderlyingDecl()->getAsFunction();
    const uint8_t status = function ? statusKindOf(function->getReturnType()) : 0;
    if (status == 0 || (common != 0 && status != common)) return 0;
    common = status;
  }
  return common;
}

} // namespace

OpId FunctionLowering::functionAddress(const FunctionDecl& function) {
  return build_.add(OpKind::Function, {}, unit_.callee(function), pointerType);
}

void FunctionLowering::addArguments(CallParts& parts, ArrayRef<const Expr*> arguments) {
  for (const Expr* argument : arguments) {
    parts.expressions.push_back(argument);
    parts.values.push_back(expression(argument));
  }
}

OpId FunctionLowering::call(const CallExpr& expr, OpId result) {
  const ArrayRef<const Expr*> arguments(expr.getArgs(), expr.getNumArgs());
  const FunctionDecl* callee = expr.getDirectCallee();
  if (expr.isTypeDependent() || (callee && callee->isTemplated()))
    return unresolvedCall(expr, expr.getCallee(), arguments);
  if (isa<CXXPseudoDestructorExpr>(expr.getCallee()->IgnoreParens())) return build_.unknown();
  if (callee && expr.isPRValue() && (callee->isConstexpr() || callee->getBuiltinID() != 0))
    if (const std::optional<OpId> constant = constantValue(expr)) return *constant;

  CallParts parts{.expression = &expr, .callee = callee, .result = result};
  if (!callee) {
    const OpId target = expression(expr.getCallee());
    addArguments(parts, arguments);
    const QualType type = expr.getCallee()->getType();
    return emitCall(OpKind::Call, target, parts,
                    {.signature = signatureOf(type->isPointerType() ? type->getPointeeType() : type)},
                    expr.getSourceRange());
  }

  const auto* method = dyn_cast<CXXMethodDecl>(callee);
  bool isVirtual = method && method->isVirtual();
  const Expr* object = method && isa<CXXOperatorCallExpr>(expr) ? arguments.front() : nullptr;
  if (const auto* access = dyn_cast<MemberExpr>(expr.getCallee()->IgnoreParenImpCasts()); access && method) {
    object = access->getBase();
    isVirtual &= !access->hasQualifier();
    if (method->isInstance())
      addArguments(parts, object);
    else
      expression(object);
  }
  if (isVirtual && object) {
    if (const CXXMethodDecl* exact = method->getDevirtualizedMethod(object, /*IsAppleKext=*/false)) {
      parts.callee = exact;
      isVirtual = false;
    }
  }
  addArguments(parts, method && method->isStatic() && isa<CXXOperatorCallExpr>(expr) ? arguments.drop_front()
                                                                                     : arguments);
  if (method && method->isTrivial() &&
      (method->isCopyAssignmentOperator() || method->isMoveAssignmentOperator())) {
    if (!method->getParent()->isEmpty()) copyObject(parts.values[0], parts.values[1], expr);
    return parts.values.front();
  }
  // A lambda without captures converts to a pointer to its body.
  if (isa<CXXConversionDecl>(callee) && method->getParent()->isLambda()) return parts.values.front();
  return directCall(parts, isVirtual);
}

OpId FunctionLowering::directCall(const CallParts& parts, bool isVirtual) {
  const uint32_t callee = unit_.callee(*parts.callee);
  // PyTorch's own build puts its headers on the path with -I, so they need not count as a library's.
  if (const std::optional<OpId> modelled = tensorCall(unit_.calleeAt(callee).name, parts)) return *modelled;
  if (const std::optional<OpId> modelled =
          unit_.calleeAt(callee).isLibrary ? libraryCall(parts) : describedMethod(parts))
    return *modelled;
  if (unit_.calleeAt(callee).isLibrary) nameCallbacks(parts);
  const OpId target = build_.add(OpKind::Function, {}, callee, pointerType);
  const OpId result =
      emitCall(OpKind::Call, target, parts, {.signature = isVirtual ? unit_.calleeAt(callee).signature : 0},
               parts.expression->getSourceRange());
  if (parts.callee->isNoReturn() && !isVirtual) build_.leave(OpKind::Abort, {}, span(*parts.expression));
  return result;
}

OpId FunctionLowering::launch(const CUDAKernelCallExpr& expr) {
  const OpId kernel = expression(expr.getCallee());
  CallParts parts{.expression = &expr};
  const CallExpr* shape = expr.getConfig();
  for (unsigned i = 0; i < FirstKernelArgument; ++i)
    addArguments(parts, shape && i < shape->getNumArgs() ? shape->getArg(i) : nullptr);
  addArguments(parts, {expr.getArgs(), expr.getNumArgs()});
  return emitCall(OpKind::Launch, kernel, parts, {}, expr.getSourceRange());
}

OpId FunctionLowering::unresolvedCall(const Expr& expr, const Expr* target, ArrayRef<const Expr*> arguments) {
  target = target->IgnoreParenImpCasts();
  std::string name;
  uint8_t status = 0;
  if (const auto* overloads = dyn_cast<OverloadExpr>(target)) {
    name = overloads->getName().getAsString();
    status = commonStatus(*overloads);
  } else if (const auto* named = dyn_cast<DeclRefExpr>(target);
             named && isa<FunctionDecl>(named->getDecl())) {
    name = plainName(*named->getDecl());
    status = statusKindOf(cast<FunctionDecl>(named->getDecl())->getReturnType());
  } else {
    build_.add(OpKind::Release, expression(target));
  }
  const uint32_t callee = unit_.unresolvedCallee(name);
  CallParts parts{.expression = &expr};
  addArguments(parts, arguments);
  // A function of the project may well be one that reacts to the status it returns.
  return emitCall(OpKind::Call, build_.add(OpKind::Function, {}, callee, pointerType), parts,
                  {.status = unit_.calleeAt(callee).isLibrary ? status : uint8_t{0}}, expr.getSourceRange());
}

OpId FunctionLowering::emitCall(OpKind kind, OpId target, const CallParts& parts, CallSite site,
                                SourceRange range) {
  SmallVector<OpId, 12> operands{target};
  llvm::append_range(operands, parts.values);
  site.firstArgument = function_.arguments.size();
  for (const Expr* expr : parts.expressions) {
    if (!expr) {
      function_.arguments.push_back({.isWritable = true});
      continue;
    }
    const bool isDefault = expr->isDefaultArgument();
    function_.arguments.push_back({.span = isDefault ? Span{} : span(*expr),
                                   .pointeeSize = static_cast<uint32_t>(unit_.sizeOf(pointeeOf(*expr))),
                                   .className = classNameOf(*expr),
                                   .isWritable = isWritable(*expr),
                                   .isObject = expr->isPRValue() && isAggregate(expr->getType()),
                                   .isDefault = isDefault,
                                   .isSizeOfPointer = isSizeOfPointerAmong(*expr, parts.expressions)});
  }
  if (parts.result != none) {
    operands.push_back(parts.result);
    function_.arguments.push_back({.isWritable = true});
  }
  ScalarType type;
  if (const Expr* expr = parts.expression) {
    type = expr->isGLValue() ? pointerType : unit_.scalarType(expr->getType());
    if (site.status == 0 && expr->isPRValue()) site.status = statusKindOf(expr->getType());
    site.isStatement = statementExpression_ && statementExpression_->IgnoreImplicit() == expr;
    site.isBareBody = site.isStatement && bareBody_ == statementExpression_;
  }
  site.spelling = unit_.spelling(range);
  function_.calls.push_back(site);
  return build_.add(kind, operands, static_cast<int64_t>(function_.calls.size() - 1), type,
                    unit_.span(range));
}

} // namespace cuda_tidy

// The project's code that library code runs: function objects, deleters and constructors.

#include "engine/frontend/lowering/function_lowering.h"
#include "engine/frontend/lowering/library_types.h"
#include "engine/models/models.h"

namespace cuda_tidy {

using namespace clang;

namespace {

const CXXDestructorDecl* destructorOf(QualType type) {
  const CXXRecordDecl* record = type.isNull() ? nullptr : type->getAsCXXRecordDecl();
  const CXXDestructorDecl* destructor = record && record->hasDefinition() ? record->getDestructor() : nullptr;
  return destructor && destructor->isUserProvided() ? destructor : nullptr;
}

/// The call operators of a class, with those instances of a template that are in use. `withPatterns` adds a
/// template that has none, since only the library's skipped code would instantiate it.
SmallVector<const FunctionDecl*, 2> callOperatorsOf(QualType type, bool withPatterns = false) {
  const CXXRecordDecl* record = type.isNull() ? nullptr : type->getAsCXXRecordDecl();
  SmallVector<const FunctionDecl*, 2> found;
  if (!record || !record->hasDefinition()) return found;
  for (const NamedDecl* decl : record->getDefinition()->lookup(
           record->getASTContext().DeclarationNames.getCXXOperatorName(OO_Call))) {
    if (const auto* generic = dyn_cast<FunctionTemplateDecl>(decl)) {
      const size_t known = found.size();
      llvm::copy_if(generic->specializations(), std::back_inserter(found),
                    [](const FunctionDecl* instance) { return instance->hasBody(); });
      if (withPatterns && found.size() == known) found.push_back(generic->getTemplatedDecl());
    } else if (const auto* method = dyn_cast<CXXMethodDecl>(decl); method && method->isInstance()) {
      found.push_back(method);
    }
  }
  return found;
}

/// The one function that a deleter without state can run; else null.
const FunctionDecl* statelessDeleter(QualType type) {
  const auto operators = callOperatorsOf(type);
  const bool fits = operators.size() == 1 && type->getAsCXXRecordDecl()->isEmpty() &&
                    operators[0]->getNumParams() == 1 &&
                    operators[0]->getParamDecl(0)->getType()->isPointerType();
  return fits ? operators[0] : nullptr;
}

/// The written constructors that can take `count` arguments, those that copy or move aside.
SmallVector<const CXXConstructorDecl*, 2> constructorsTaking(QualType type, size_t count) {
  const CXXRecordDecl* record = type.isNull() ? nullptr : type->getAsCXXRecordDecl();
  SmallVector<const CXXConstructorDecl*, 2> found;
  if (!record || !record->hasDefinition()) return found;
  llvm::copy_if(record->getDefinition()->ctors(), std::back_inserter(found),
                [&](const CXXConstructorDecl* each) {
                  return each->isUserProvided() && !each->isCopyOrMoveConstructor() &&
                         each->getMinRequiredArguments() <= count && count <= each->getNumParams();
                });
  return found;
}

/// Whether the class has a constructor template, or may allocate its objects in its own way.
bool hasOtherWaysToBeMade(const CXXRecordDecl& record) {
  const auto allocates = [](const CXXRecordDecl* each) {
    return !each->lookup(each->getASTContext().DeclarationNames.getCXXOperatorName(OO_New)).empty();
  };
  return allocates(&record) || !record.forallBases(std::not_fn(allocates)) ||
         record.hasInheritedConstructor() || llvm::any_of(record.decls(), [](const Decl* decl) {
           return isa<FunctionTemplateDecl>(decl) && isa<CXXConstructorDecl>(decl->getAsFunction());
         });
}

} // namespace

void FunctionLowering::nameCallbacks(const CallParts& parts) {
  const auto name = [&](const FunctionDecl* function) {
    if (function && !unit_.isLibrary(*function) && !hasCudaMark(*function, "device"))
      build_.add(OpKind::Unknown, functionAddress(*function));
  };
  const auto* member = dyn_cast<CXXMethodDecl>(parts.callee);
  const CXXRecordDecl* holder =
      member ? member->getParent() : parts.expression->getType()->getAsCXXRecordDecl();
  const std::string method = methodName(*parts.callee);
  const bool makesItems = member && isOneOf(method, {"constructor", "resize"}) && parts.values.size() > 1 &&
                          parts.expressions[1]->getType()->isIntegerType();
  if (holder && holder->isInStdNamespace() &&
      (makesItems || isOneOf(method, {"make_unique", "make_shared", "make_optional", "emplace",
                                      "emplace_back", "emplace_front"}))) {
    const QualType item = typeArgument(*holder, 0);
    unit_.complete(item, parts.expression->getExprLoc());
    for (const CXXConstructorDecl* constructor :
         constructorsTaking(item, makesItems ? 0 : parts.values.size() - (member ? 1 : 0)))
      name(constructor);
    name(destructorOf(item));
  }
  for (const Expr* operand : parts.expressions) {
    const CXXRecordDecl* record = operand ? operand->getType()->getAsCXXRecordDecl() : nullptr;
    // A plain lambda's closure already refers to its body.
    if (!record || unit_.isLibrary(*record) || (record->isLambda() && !record->isGenericLambda())) continue;
    for (const FunctionDecl* each : callOperatorsOf(operand->getType(), /*withPatterns=*/true)) name(each);
  }
}

void FunctionLowering::nameDeleter(const CXXRecordDecl& owner, OpId pointer, const CallParts& parts) {
  // The deleter never sees a pointer that is taken back, and any pointer of this type may be.
  if (llvm::any_of(owner.lookup(&unit_.context().Idents.get("release")), std::mem_fn(&Decl::isReferenced)))
    return;
  const Expr* given = parts.values.size() > 2 ? parts.expressions[2] : nullptr;
  const QualType type = given ? given->getType() : typeArgument(owner, 1);
  const auto willFree = [&](Family family) {
    build_.add(OpKind::Delete, pointer, static_cast<int64_t>(family), {}, span(*parts.expression));
  };
  if (className(type) == "std::default_delete" || (!given && owner.getName() != "unique_ptr")) {
    // A class may have an operator delete of its own.
    const QualType item = typeArgument(owner, 0);
    if (!item.isNull() && !item->getBaseElementTypeUnsafe()->isRecordType()) willFree(Family::New);
    return;
  }
  const Expr* named = given ? given->IgnoreUnlessSpelledInSource()->IgnoreParenCasts() : nullptr;
  if (const auto* address = dyn_cast_or_null<UnaryOperator>(named)) named = address->getSubExpr();
  const auto* use = dyn_cast_or_null<DeclRefExpr>(named);
  const FunctionDecl* deleter = use ? dyn_cast<FunctionDecl>(use->getDecl()) : nullptr;
  if (!deleter) deleter = statelessDeleter(isa_and_present<LambdaExpr>(named) ? named->getType() : type);
  if (!deleter) return;
  if (!unit_.isLibrary(*deleter->getCanonicalDecl()))
    build_.add(OpKind::Release, {pointer, functionAddress(*deleter)}, 1, {}, span(*parts.expression));
  else if (const Model* model = findModel(plainName(*deleter)); model && model->effect == Effect::Free)
    willFree(model->family);
}

void FunctionLowering::runDeleter(OpId address, const CXXRecordDecl& owner, SourceRange where) {
  if (owner.getName() != "unique_ptr" || !owner.isInStdNamespace()) return;
  const QualType type = typeArgument(owner, 1);
  const FunctionDecl* deleter = statelessDeleter(type);
  const QualType item = typeArgument(owner, 0);
  if (className(type) == "std::default_delete") {
    // A virtual destructor may be that of a derived class.
    const CXXDestructorDecl* destructor = destructorOf(item);
    deleter = destructor && !destructor->isVirtual() ? destructor : nullptr;
  }
  if (!deleter || unit_.isLibrary(*deleter)) return;
  const OpId pointer = build_.load(address, pointerType, 8);
  const Label holds = build_.newLabel();
  const Label done = build_.newLabel();
  build_.branch(pointer, holds, done);
  build_.place(holds);
  if (isa<CXXDestructorDecl>(deleter))
    destroy(pointer, item, where);
  else
    emitCall(OpKind::Call, functionAddress(*deleter),
             {.expressions = {nullptr, nullptr}, .values = {build_.unknown(), pointer}}, {}, where);
  build_.place(done);
  build_.store(address, build_.constant(0, pointerType), 8);
}

std::optional<OpId> FunctionLowering::makeObject(const CallParts& parts) {
  const CXXRecordDecl* owner = parts.expression->getType()->getAsCXXRecordDecl();
  const QualType type = owner ? typeArgument(*owner, 0) : QualType();
  unit_.complete(type, parts.expression->getExprLoc());
  const auto constructors = constructorsTaking(type, parts.values.size());
  if (parts.result == none || constructors.size() != 1) return std::nullopt;
  const CXXConstructorDecl& constructor = *constructors.front();
  if (unit_.isLibrary(constructor) || constructor.getNumParams() != parts.values.size() ||
      hasOtherWaysToBeMade(*constructor.getParent()))
    return std::nullopt;
  // Conversions happen inside the library, so only those between scalars are followed.
  for (const auto [parameter, given] : llvm::zip(constructor.parameters(), parts.expressions)) {
    const QualType wanted = parameter->getType();
    const bool fits =
        wanted->isReferenceType()
            ? unit_.context().hasSameUnqualifiedType(wanted.getNonReferenceType(), given->getType())
            : wanted->isScalarType() && given->getType()->isScalarType();
    if (!fits) return std::nullopt;
  }
  const OpId object = build_.add(OpKind::New, build_.constant(unit_.sizeOf(type), sizeType), 0, pointerType,
                                 span(*parts.expression));
  CallParts inner{.expressions = {nullptr}, .values = {object}};
  for (const auto [index, parameter] : llvm::enumerate(constructor.parameters())) {
    const QualType wanted = parameter->getType();
    OpId value = wanted->isReferenceType() ? parts.values[index] : scalarOperand(parts, index);
    if (wanted->isIntegerType()) value = build_.convert(value, unit_.scalarType(wanted));
    inner.expressions.push_back(parts.expressions[index]);
    inner.values.push_back(value);
  }
  emitCall(OpKind::Call, functionAddress(constructor), inner, {}, parts.expression->getSourceRange());
  build_.add(OpKind::Release, object, 1);
  if (const CXXDestructorDecl* destructor = destructorOf(type)) unit_.callee(*destructor);
  return deliver(parts, object);
}

} // namespace cuda_tidy

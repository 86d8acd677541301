// Library code is not parsed, so what its common types promise is written down here, as plain facts.

#include "engine/frontend/lowering/function_lowering.h"
#include "engine/frontend/lowering/library_types.h"

#include <clang/AST/DeclTemplate.h>
#include <llvm/ADT/StringSwitch.h>

namespace cuda_tidy {

using namespace clang;
using llvm::is_contained;

namespace {

Space elementSpace(const CXXRecordDecl& record, const Model& container) {
  if (container.allocator == Model::absent) return container.space;
  const Model* allocator = findModel(className(typeArgument(record, container.allocator)));
  return allocator ? allocator->space : Space::Unknown;
}

/// The type that a typeid names, if that is known when compiling.
QualType staticTypeOf(const Expr* expr, const ASTContext& context) {
  const auto* query = dyn_cast<CXXTypeidExpr>(expr->IgnoreParenImpCasts());
  if (!query || query->isPotentiallyEvaluated()) return {};
  return query->isTypeOperand() ? query->getTypeOperand(context) : query->getExprOperand()->getType();
}

/// The element types of a std::tuple that holds no references; else none.
ArrayRef<TemplateArgument> tupleElements(QualType type) {
  if (className(type) != "std::tuple") return {};
  const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
  if (!instance || instance->getTemplateArgs()[0].getKind() != TemplateArgument::Pack) return {};
  const ArrayRef<TemplateArgument> elements = instance->getTemplateArgs()[0].getPackAsArray();
  const auto isReference = [](const TemplateArgument& each) { return each.getAsType()->isReferenceType(); };
  return llvm::any_of(elements, isReference) ? ArrayRef<TemplateArgument>() : elements;
}

Symbol tupleMember(size_t index) { return symbolOf("#" + std::to_string(index)); }

} // namespace

std::optional<OpId> FunctionLowering::makeTuple(OpId address, const CallParts& parts, size_t first) {
  const ArrayRef<TemplateArgument> elements = tupleElements(parts.expression->getType());
  if (address == none || elements.size() < 2 || elements.size() + first != parts.values.size())
    return std::nullopt;
  build_.add(OpKind::Forget, address);
  for (const auto [index, element] : llvm::enumerate(elements)) {
    const QualType given = parts.expressions[first + index]->getType();
    if (unit_.context().hasSameUnqualifiedType(element.getAsType(), given) ||
        (element.getAsType()->isPointerType() && given->isPointerType())) {
      assignOperand(member(address, tupleMember(index)), parts, first + index);
    } else {
      build_.add(OpKind::Release, parts.values[first + index]);
    }
  }
  return address;
}

OpId FunctionLowering::scalarOperand(const CallParts& parts, size_t index) {
  const Expr* expr = parts.expressions[index];
  if (!expr || isAggregate(expr->getType())) return build_.load(parts.values[index], pointerType, 8);
  if (expr->isPRValue()) return parts.values[index];
  const std::optional<OpId> constant = constantValue(*expr);
  return constant ? *constant : load(parts.values[index], *expr);
}

void FunctionLowering::assignOperand(OpId address, const CallParts& parts, size_t index) {
  const QualType type = parts.expressions[index]->getType();
  if (type->isArrayType()) {
    build_.store(address, parts.values[index], 8);
  } else if (!isAggregate(type)) {
    build_.store(address, scalarOperand(parts, index), unit_.sizeOf(type));
  } else if (type.isTriviallyCopyableType(unit_.context())) {
    build_.add(OpKind::CopyObject, {address, parts.values[index]});
  } else {
    // The copy or move constructor runs inside the library.
    build_.add(OpKind::Release, parts.values[index]);
    build_.add(OpKind::Forget, parts.values[index]);
    build_.add(OpKind::Forget, address);
  }
}

OpId FunctionLowering::deliver(const CallParts& parts, OpId value) {
  if (parts.result == none && parts.expression->isPRValue()) return value;
  const OpId address = parts.result != none ? parts.result : temporary(parts.expression->getType());
  build_.store(address, value, 8);
  return address;
}

bool FunctionLowering::isPointerOperand(const Expr* expr) const {
  return expr && (expr->getType()->isPointerType() || expr->getType()->isNullPtrType() ||
                  effectOf(unit_.types().of(className(expr->getType()))) == Effect::Pointer);
}

std::optional<OpId> FunctionLowering::modelledMethod(const CXXRecordDecl& record, const Model* model,
                                                     const CallParts& parts) {
  if (effectOf(model) == Effect::Container) return containerMethod(record, *model, parts);
  return effectOf(model) == Effect::Pointer ? pointerMethod(record, *model, parts) : std::nullopt;
}

std::optional<OpId> FunctionLowering::describedMethod(const CallParts& parts) {
  const auto* method = dyn_cast<CXXMethodDecl>(parts.callee);
  if (!unit_.types().hasOwn() || !method || method->isStatic()) return std::nullopt;
  const Model* model = unit_.types().of(plainName(*method->getParent()));
  return model && model->isFromUser ? modelledMethod(*method->getParent(), model, parts) : std::nullopt;
}

std::optional<OpId> FunctionLowering::tileQuery(const CXXMethodDecl& method, const CallParts& parts) {
  const auto* tile = dyn_cast<ClassTemplateSpecializationDecl>(method.getParent());
  if (!tile || !method.getIdentifier() || !isOneOf(method.getName(), {"thread_rank", "meta_group_rank"}) ||
      tile->getTemplateArgs()[0].getKind() != TemplateArgument::Integral ||
      !StringRef(plainName(*tile)).starts_with("cooperative_groups::"))
    return std::nullopt;
  const OpId rank = build_.add(OpKind::Builtin, {}, threadRank, unsignedType);
  const OpId size = build_.constant(tile->getTemplateArgs()[0].getAsIntegral().getExtValue(), unsignedType);
  return build_.convert(
      build_.binary(method.getName() == "thread_rank" ? Operator::Remainder : Operator::Divide, rank, size,
                    unsignedType),
      unit_.scalarType(parts.expression->getType()));
}

std::optional<OpId> FunctionLowering::libraryCall(const CallParts& parts) {
  const auto* method = dyn_cast<CXXMethodDecl>(parts.callee);
  if (const std::optional<OpId> place = method ? tileQuery(*method, parts) : std::nullopt) return place;
  if (!method || method->isStatic()) return libraryFunction(plainName(*parts.callee), parts);
  const CXXRecordDecl& record = *method->getParent();
  const std::string owner = plainName(record);
  const std::string name = methodName(*method);
  const OpId self = parts.values.front();
  if (const Model* model = unit_.types().of(owner); model && model->isOfType())
    return modelledMethod(record, model, parts);
  if (owner == "std::function") return functionWrapperMethod(parts);
  if (owner == "std::type_info" && isOneOf(name, {"operator==", "operator!="})) {
    const QualType left = staticTypeOf(parts.expressions[0], unit_.context());
    const QualType right = staticTypeOf(parts.expressions[1], unit_.context());
    if (left.isNull() || right.isNull()) return std::nullopt;
    return build_.constant(
        unit_.context().hasSameUnqualifiedType(left, right) == (name == "operator==") ? 1 : 0, boolType);
  }
  if (owner == "std::_Swallow_assign" && parts.values.size() == 2)
    return build_.add(OpKind::Discard, scalarOperand(parts, 1));

  if (owner == "std::array" && !record.field_empty()) {
    if (!isOneOf(name, {"data", "begin", "cbegin", "front", "operator[]", "at"})) return std::nullopt;
    const OpId first = member(member(self, **record.field_begin()), elementsMember);
    return parts.values.size() == 1
               ? first
               : build_.element(first, parts.values[1], unit_.sizeOf(typeArgument(record, 0)));
  }
  if (name != "constructor") return std::nullopt;
  if (owner == "dim3" && parts.values.size() == 4) {
    for (const auto [index, field] : llvm::enumerate(record.fields()))
      build_.store(member(self, *field), parts.values[index + 1], 4);
    return self;
  }
  if (owner == "std::tuple") return makeTuple(self, parts, 1);
  if (owner == "std::pair" && parts.values.size() == 3) {
    assignOperand(member(self, symbolOf("first")), parts, 1);
    assignOperand(member(self, symbolOf("second")), parts, 2);
    return self;
  }
  return std::nullopt;
}

std::optional<OpId> FunctionLowering::libraryFunction(StringRef name, const CallParts& parts) {
  const size_t count = parts.values.size();
  const ScalarType type = unit_.scalarType(parts.expression->getType());
  if (isOneOf(name, {"std::make_unique", "std::make_shared"}))
    if (const std::optional<OpId> made = makeObject(parts)) return made;
  if (count == 0) return std::nullopt;
  if (count == 1 &&
      isOneOf(name, {"std::move", "std::forward", "std::addressof", "std::as_const", "std::launder"}))
    return parts.values.front();
  if (isOneOf(name, {"__builtin_expect", "__builtin_assume_aligned"})) return parts.values.front();
  if (isOneOf(name, {"std::ref", "std::cref"})) return deliver(parts, parts.values.front());
  if (isOneOf(name, {"thrust::raw_pointer_cast", "thrust::device_pointer_cast", "std::static_pointer_cast"}))
    return deliver(parts, scalarOperand(parts, 0));

  if (count == 2 && isOneOf(name, {"min", "max", "std::min", "std::max"}) &&
      is_contained({ScalarType::Signed, ScalarType::Unsigned}, type.kind)) {
    const OpId left = build_.convert(scalarOperand(parts, 0), type);
    const OpId right = build_.convert(scalarOperand(parts, 1), type);
    return deliver(parts, build_.binary(name.ends_with("min") ? Operator::Minimum : Operator::Maximum, left,
                                        right, type));
  }
  if (count == 2 && isOneOf(name, {"std::swap", "thrust::swap", "cuda::std::swap"})) {
    const uint32_t spare = build_.addVariable({});
    build_.add(OpKind::CopyObject, {build_.local(spare), parts.values[0]});
    build_.add(OpKind::CopyObject, {parts.values[0], parts.values[1]});
    build_.add(OpKind::CopyObject, {parts.values[1], build_.local(spare)});
    return build_.add(OpKind::EndLifetime, build_.local(spare));
  }
  if (name == "std::exchange" && parts.result == none) {
    const OpId old = scalarOperand(parts, 0);
    assignOperand(parts.values[0], parts, 1);
    return old;
  }
  if (name == "std::make_pair" && parts.result != none) {
    assignOperand(member(parts.result, symbolOf("first")), parts, 0);
    assignOperand(member(parts.result, symbolOf("second")), parts, 1);
    return parts.result;
  }
  if (name == "std::make_tuple") return makeTuple(parts.result, parts, 0);
  if (const TemplateArgumentList* chosen = parts.callee->getTemplateSpecializationArgs();
      name == "std::get" && chosen && chosen->get(0).getKind() == TemplateArgument::Integral) {
    const size_t index = chosen->get(0).getAsIntegral().getZExtValue();
    if (!tupleElements(parts.expressions[0]->getType()).empty())
      return member(parts.values[0], tupleMember(index));
  }
  if (name == "make_cudaPitchedPtr" && parts.result != none) {
    build_.add(OpKind::Forget, parts.result);
    build_.store(member(parts.result, symbolOf("ptr")), parts.values[0], 8);
    return parts.result;
  }
  if (name == "std::make_unique" && count == 1 && parts.result != none) {
    const QualType made = typeArgument(*parts.expression->getType()->getAsCXXRecordDecl(), 0);
    const ArrayType* array = made.isNull() ? nullptr : made->getAsArrayTypeUnsafe();
    if (!array || !array->getElementType()->isScalarType()) return std::nullopt;
    const OpId bytes =
        build_.binary(Operator::Multiply, parts.values[0],
                      build_.constant(unit_.sizeOf(array->getElementType()), sizeType), sizeType);
    return deliver(parts, build_.add(OpKind::New, bytes, 0, pointerType, span(*parts.expression)));
  }
  if (count == 2 &&
      isOneOf(name,
              {"__gnu_cxx::operator!=", "__gnu_cxx::operator==", "std::operator==", "std::operator!="}) &&
      isPointerOperand(parts.expressions[0]) && isPointerOperand(parts.expressions[1])) {
    const OpId left = scalarOperand(parts, 0);
    const OpId differ = build_.binary(Operator::NotEqual, left, scalarOperand(parts, 1), boolType);
    return name.ends_with("!=") ? differ : build_.negation(differ);
  }
  return std::nullopt;
}

std::optional<OpId> FunctionLowering::containerMethod(const CXXRecordDecl& record, const Model& model,
                                                      const CallParts& parts) {
  const Space space = elementSpace(record, model);
  const std::string name = methodName(*parts.callee);
  const OpId self = parts.values.front();
  const size_t count = parts.values.size() - 1;
  const bool isMap = model.has(Attribute::Map);
  const QualType itemType = typeArgument(record, isMap ? 1 : 0);
  const int64_t itemSize = itemType.isNull() ? 1 : unit_.sizeOf(itemType);
  const auto storage = [&] {
    return build_.add(OpKind::Storage, {self, build_.constant(model.has(Attribute::Exact) ? itemSize : 0)},
                      static_cast<int64_t>(space), pointerType,
                      span(parts.expressions.front() ? *parts.expressions.front() : *parts.expression));
  };
  const auto anyItem = [&] { return build_.element(storage(), build_.unknown(), itemSize); };
  const auto setSize = [&](OpId size) { build_.store(member(self, sizeMember), size, 8); };
  const bool takesSize =
      count != 0 && parts.expressions[1]->isPRValue() && parts.expressions[1]->getType()->isIntegerType();
  // Thrust's references copy across on their own, so using one touches no memory here.
  const bool isProxy =
      parts.result != none && className(parts.expression->getType()) == "thrust::device_reference";

  if (isOneOf(name, {"data", "c_str", "begin", "cbegin", "front"}) && !isMap)
    return parts.expression->isGLValue() ? storage() : deliver(parts, storage());
  if (isOneOf(name, {"end", "cend"}) && !isMap) return deliver(parts, anyItem());
  if (name == "back" || (isMap && isOneOf(name, {"operator[]", "at"})))
    return isProxy ? deliver(parts, anyItem()) : anyItem();
  if (isOneOf(name, {"operator[]", "at"}) && takesSize) {
    const OpId item = build_.element(storage(), parts.values[1], itemSize);
    return isProxy ? deliver(parts, item) : item;
  }
  if (isOneOf(name, {"size", "length"})) return build_.load(member(self, sizeMember), sizeType, 8);
  if (name == "empty") return build_.negation(build_.load(member(self, sizeMember), sizeType, 8));
  if (name == "constructor" && (count == 0 || takesSize) &&
      (itemType.isNull() || !isAggregate(itemType) || itemType.isPODType(unit_.context()))) {
    build_.add(OpKind::Forget, self);
    setSize(takesSize ? parts.values[1] : build_.unknown());
    if (count >= 2 && !itemType.isNull() && itemType->isPointerType() &&
        isPointerOperand(parts.expressions[2]))
      assignOperand(anyItem(), parts, 2);
    return self;
  }
  if (name == "resize" && count == 1) {
    setSize(parts.values[1]);
    return self;
  }
  if (isOneOf(name, {"push_back", "emplace_back"}) && count == 1 && space == Space::Pageable &&
      unit_.context().hasSameUnqualifiedType(itemType, parts.expressions[1]->getType())) {
    setSize(build_.unknown());
    const OpId item = anyItem();
    assignOperand(item, parts, 1);
    return item;
  }
  return std::nullopt;
}

std::optional<OpId> FunctionLowering::pointerMethod(const CXXRecordDecl& record, const Model& model,
                                                    const CallParts& parts) {
  const std::string name = methodName(*parts.callee);
  const OpId self = parts.values.front();
  const size_t count = parts.values.size() - 1;
  const bool isThrust = StringRef(plainName(record)).starts_with("thrust::");
  const bool owns = model.has(Attribute::Owning);
  const auto held = [&] { return build_.load(self, pointerType, 8); };
  const auto itemSize = [&] {
    const QualType item = typeArgument(record, 0);
    if (item.isNull() || isThrust) return int64_t{0};
    return unit_.sizeOf(record.getName() == "__normal_iterator" ? item->getPointeeType()
                                                                : unit_.context().getBaseElementType(item));
  };

  if (isOneOf(name, {"constructor", "operator=", "reset"})) {
    const bool isEmptied = count == 0 || parts.expressions[1]->isDefaultArgument();
    if (!isEmptied && !isPointerOperand(parts.expressions[1])) return std::nullopt;
    const OpId pointer = isEmptied ? build_.constant(0, pointerType) : scalarOperand(parts, 1);
    if (owns && !isEmptied && parts.expressions[1]->getType()->isPointerType())
      nameDeleter(record, pointer, parts);
    if (owns) build_.add(OpKind::Release, pointer, 1);
    if (owns && !isEmptied && parts.expressions[1]->isXValue())
      build_.store(parts.values[1], build_.constant(0, pointerType), 8);
    if (name != "constructor") runDeleter(self, record, parts.expression->getSourceRange());
    build_.store(self, pointer, 8);
    return self;
  }
  if (isOneOf(name, {"get", "data", "begin", "base", "operator->", "operator*", "front"}) ||
      isa<CXXConversionDecl>(parts.callee)) {
    if (parts.expression->getType()->isBooleanType() && parts.expression->isPRValue())
      return build_.convert(held(), boolType);
    return parts.expression->isGLValue() && name != "base" ? held() : deliver(parts, held());
  }
  if (name == "end" && record.getName() == "initializer_list")
    return build_.element(held(), build_.load(member(self, sizeMember), sizeType, 8), itemSize());
  if (name == "release") {
    const OpId pointer = held();
    build_.store(self, build_.constant(0, pointerType), 8);
    return pointer;
  }
  if (isOneOf(name, {"operator[]", "operator+"}) && count == 1) {
    const OpId item = build_.element(held(), scalarOperand(parts, 1), itemSize());
    return parts.expression->isGLValue() ? item : deliver(parts, item);
  }
  if (name == "operator++") {
    const OpId before = held();
    build_.store(self, build_.element(before, build_.constant(1), itemSize()), 8);
    return parts.expression->isGLValue() ? self : deliver(parts, before);
  }
  return std::nullopt;
}

std::optional<OpId> FunctionLowering::functionWrapperMethod(const CallParts& parts) {
  const std::string name = methodName(*parts.callee);
  const OpId self = parts.values.front();
  if (name == "operator()") {
    CallParts inner = parts;
    inner.expressions.erase(inner.expressions.begin());
    inner.values.erase(inner.values.begin());
    return emitCall(OpKind::Call, build_.load(self, pointerType, 8), inner,
                    {.signature = signatureOf(parts.callee->getType())}, parts.expression->getSourceRange());
  }
  if (!isOneOf(name, {"constructor", "operator="}) || parts.values.size() != 2) return std::nullopt;
  const CXXRecordDecl* target = parts.expressions[1]->getType()->getAsCXXRecordDecl();
  if (!target || !target->isLambda()) return std::nullopt;
  // The wrapper keeps a copy of the closure.
  const OpId copy = build_.add(OpKind::New, build_.unknown(), 0, pointerType, span(*parts.expression));
  build_.add(OpKind::CopyObject, {copy, parts.values[1]});
  build_.store(self, copy, 8);
  return self;
}

} // namespace cuda_tidy

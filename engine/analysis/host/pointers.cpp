// Paths, objects and the pointers into them.

#include "engine/analysis/host/values.h"

namespace cuda_tidy::memory {
namespace {

/// Elements past this one are not told apart.
constexpr int64_t lastIndex = 64;
constexpr size_t mostMembers = 64;

} // namespace

PathId Values::child(PathId parent, Symbol member, int32_t index) {
  const auto [known, isNew] = pathIds_.try_emplace({parent, member, index}, paths_.size());
  if (isNew) paths_.push_back({.parent = parent, .member = member, .index = index});
  return known->second;
}

bool Values::isWild(PathId id) const {
  for (; id != none; id = paths_[id].parent)
    if (paths_[id].index == anyIndex) return true;
  return false;
}

bool Values::mayAlias(PathId first, PathId second) const {
  for (; first != second; first = paths_[first].parent, second = paths_[second].parent) {
    if (first == none || second == none) return false;
    const Path& a = paths_[first];
    const Path& b = paths_[second];
    if (a.member != b.member || (a.index != b.index && a.index != anyIndex && b.index != anyIndex))
      return false;
  }
  return true;
}

PathId Values::ancestorLike(PathId path, PathId prefix) const {
  while (path != none && !mayAlias(path, prefix)) path = paths_[path].parent;
  return path;
}

PathId Values::rerooted(PathId path, PathId from, PathId to) {
  if (path == from) return to;
  const Path step = paths_[path];
  return child(rerooted(step.parent, from, to), step.member, step.index);
}

ObjectId Values::addObject(Object object) {
  objects_.push_back(std::move(object));
  return objects_.size() - 1;
}

ValueId Values::addressOf(ObjectId object) {
  return intern({.kind = Value::Pointer, .a = object, .b = rootPath, .c = constant(0)});
}

ValueId Values::pointerTo(ObjectId object) { return member(addressOf(object), elementsMember); }

std::pair<ObjectId, bool> Values::pointee(ValueId unknown) {
  const auto [known, isNew] = pointees_.try_emplace(unknown, objects_.size());
  const ObjectId object = known->second;
  if (isNew) addObject({.initial = opaque(), .exists = false});
  return {object, isNew};
}

std::optional<Value> Values::asPointer(ValueId value) {
  const Value::Kind kind = values_[value].kind;
  if (kind == Value::Opaque || kind == Value::Part) return values_[pointerTo(pointee(value).first)];
  return kind == Value::Pointer ? std::optional(values_[value]) : std::nullopt;
}

ValueId Values::member(ValueId address, Symbol name) {
  return overChoice(address, [&](ValueId each) {
    std::optional<Value> pointer = asPointer(each);
    if (!pointer) return constantOf(each) == 0 ? undefined : opaque();
    pointer->b = child(pointer->b, name);
    if (name != elementsMember) pointer->c = undefined;
    return intern(*pointer);
  });
}

ValueId Values::element(ValueId address, ValueId index, int64_t size) {
  const std::optional<int64_t> step = constantOf(index);
  if (step == 0) return address;
  return overChoice(address, [&](ValueId each) {
    std::optional<Value> pointer = asPointer(each);
    if (!pointer) return constantOf(each) == 0 ? undefined : opaque();
    const Path last = paths_[pointer->b];
    const bool isExact =
        step && last.index != anyIndex && *step >= -last.index && *step <= lastIndex - last.index;
    pointer->b =
        child(last.parent, last.member, isExact ? static_cast<int32_t>(last.index + *step) : anyIndex);
    if (pointer->c == undefined || size == 0)
      pointer->c = undefined;
    else
      pointer->c = binary(Operator::Add, pointer->c,
                          binary(Operator::Multiply, index, constant(size), indexType), indexType);
    return intern(*pointer);
  });
}

/// Comparisons of pointers, and sums on pointers that were cast to integers, as CUdeviceptr is.
std::optional<ValueId> Values::pointerArithmetic(Operator operation, ValueId left, ValueId right) {
  if (values_[left].kind != Value::Pointer && values_[left].kind != Value::Function) std::swap(left, right);
  const Value& a = values_[left];
  const Value& b = values_[right];
  if (a.kind != Value::Pointer && a.kind != Value::Function) return std::nullopt;
  const bool exists = a.kind == Value::Function || objects_[a.a].exists;
  if (operation == Operator::NotEqual && constantOf(right) == 0 && exists) return constant(1);
  if (a.kind == Value::Function || operation == Operator::Less || b.kind == Value::Choice)
    return std::nullopt;
  if (operation == Operator::NotEqual) {
    const auto isOne = [&](const Value& each) {
      return objects_[each.a].exists && objects_[each.a].members.empty();
    };
    if (b.kind == Value::Pointer && a.a == b.a && isOne(a) && constantOf(a.c) && constantOf(b.c))
      return constant(constantOf(a.c) != constantOf(b.c) ? 1 : 0);
    const bool differ = b.kind == Value::Pointer && a.a != b.a && isOne(a) && isOne(b);
    return differ ? std::optional(constant(1)) : std::nullopt;
  }
  if (b.kind == Value::Pointer) return opaque();
  if (operation == Operator::Add) return element(left, right, 1);
  // Rounding for alignment stays within the object.
  if (operation == Operator::Subtract || operation == Operator::And) return element(left, opaque(), 0);
  return std::nullopt;
}

void Values::forEachObject(ValueId value, llvm::function_ref<void(ObjectId)> visit) {
  llvm::SmallVector<ValueId> pending{value};
  // Terms can share parts, and so hold far more paths than parts.
  for (int steps = 0; !pending.empty() && steps < 64; ++steps) {
    const ValueId id = pending.pop_back_val();
    const Value& each = values_[id];
    if (each.kind == Value::Choice) llvm::append_values(pending, each.b, each.c);
    if (each.kind == Value::Term) llvm::append_values(pending, each.a, each.b);
    if (each.kind == Value::Scaled) pending.push_back(each.a);
    if (each.kind != Value::Pointer && !hasPointee(id)) continue;
    const ObjectId object = each.kind == Value::Pointer ? each.a : pointees_.lookup(id);
    visit(object);
    for (const ObjectId member : objects_[object].members) visit(member);
  }
}

ValueId Values::merge(ValueId first, ValueId second) {
  if (first == second || second == undefined) return first;
  if (first == undefined) return second;
  if (values_[first].kind == Value::Mark && values_[second].kind == Value::Mark) return first;
  if (constantOf(first) && constantOf(first) == constantOf(second)) return first;
  return blend({first, second});
}

ValueId Values::blend(llvm::ArrayRef<ValueId> values) {
  llvm::SmallVector<Value, 4> pointers;
  bool areAllPointers = true;
  for (llvm::SmallVector<ValueId> pending(values); !pending.empty();) {
    const ValueId id = pending.pop_back_val();
    const Value& each = values_[id];
    if (each.kind == Value::Choice)
      llvm::append_values(pending, each.b, each.c);
    else if (each.kind == Value::Pointer || hasPointee(id))
      pointers.push_back(*asPointer(id));
    else
      areAllPointers &= id == undefined || constantOf(id) == 0;
  }
  if (pointers.empty()) return opaque();

  Value result = pointers.back();
  Object summary = objects_[result.a];
  summary.members.clear();
  bool isOneObject = areAllPointers && values.size() > 1;
  for (const Value& pointer : pointers) {
    const Object& object = objects_[pointer.a];
    isOneObject &= pointer.a == result.a;
    if (!areAllPointers || object.space != summary.space) summary.space = Space::Unknown;
    if (!areAllPointers || object.family != summary.family) summary.family = Family::Unknown;
    if (!areAllPointers || object.bytes != summary.bytes) summary.bytes = undefined;
    for (const ObjectId member :
         object.members.empty() ? llvm::ArrayRef(pointer.a) : llvm::ArrayRef(object.members))
      if (summary.members.size() < mostMembers && !llvm::is_contained(summary.members, member))
        summary.members.push_back(member);
    if (pointer.c != result.c) result.c = undefined;
    if (pointer.number != result.number) result.number = undefined;
    if (pointer.b != result.b) result.b = child(paths_[result.b].parent, paths_[result.b].member, anyIndex);
    isOneObject &= paths_[pointer.b].parent == paths_[result.b].parent &&
                   paths_[pointer.b].member == paths_[result.b].member;
  }
  if (isOneObject) return intern(result);
  summary.initial = opaque();
  summary.exists = summary.isGlobal = false;
  summary.wasWritten = true;
  result.a = addObject(std::move(summary));
  return intern(result);
}

} // namespace cuda_tidy::memory

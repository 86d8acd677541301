#include "engine/analysis/host/objects.h"

namespace cuda_tidy::host {
namespace {

/// Leaves in `first` what holds for both.
void keepCommon(std::optional<Pointee>& first, const Pointee& second) {
  if (!first) return void(first = second);
  if (second.space != first->space) first->space = Space::Unknown;
  if (second.family != first->family) first->family = Family::Unknown;
  first->isOnHost &= second.isOnHost;
  if (!second.freed) first->freed = {};
}

} // namespace

TermId Objects::add(Object object) {
  const TermId root = terms_.fresh(TermKind::Object, pointerType);
  objects_.emplace(root, std::move(object));
  return root;
}

Object* Objects::find(TermId root) {
  const auto found = objects_.find(root);
  return found == objects_.end() ? nullptr : &found->second;
}

llvm::SmallVector<Alternative, 2> Objects::targets(TermId pointer, Predicate reach) {
  llvm::SmallVector<Alternative, 2> found = terms_.alternatives(pointer, reach);
  llvm::erase_if(
      found, [&](Alternative each) { return each.value == undefined || terms_.constantOf(each.value) == 0; });
  return found;
}

TermId Objects::onlyTarget(TermId pointer, Predicate reach) {
  const auto found = targets(pointer, reach);
  const bool isOne = !found.empty() &&
                     llvm::all_of(found, [&](Alternative each) { return each.value == found.front().value; });
  return isOne ? found.front().value : undefined;
}

llvm::SmallVector<TermId, 2> Objects::membersOf(TermId root) {
  if (terms_[root].kind != TermKind::OneOf) return {root};
  llvm::SmallVector<TermId, 2> members = terms_.rootsOf(root);
  llvm::erase_if(members, [&](TermId each) { return terms_[each].kind == TermKind::OneOf; });
  return members;
}

Pointee Objects::describeRoot(TermId root, Predicate reach) {
  const Object* object = find(root);
  if (!object) return {};
  Predicates& predicates = terms_.predicates;
  Pointee pointee{
      .space = object->space, .family = object->family, .origin = object->origin, .isArray = object->isArray};
  if (object->name) pointee.name = object->origin.routine->location(object->name);
  if (predicates.overlap(reach, object->registered))
    pointee.space = predicates.implies(reach, object->registered) ? Space::Pinned : Space::Unknown;
  if (predicates.overlap(reach, object->unplaced)) pointee.space = Space::Unknown;
  pointee.isOnHost = pointee.space == Space::Pageable || pointee.space == Space::Pinned;
  // A later test of a value that was lost track of may be the flag that says that it was freed.
  const auto isLost = [&](TermId test) {
    return terms_[test].has(HasUnknown) && terms_[test].type.kind != ScalarType::Status;
  };
  if (object->freed != Predicate::Never && predicates.implies(reach, object->freed) &&
      llvm::none_of(predicates.testsOf(reach, object->testsBeforeFree), isLost))
    pointee.freed = object->freedAt;
  return pointee;
}

Pointee Objects::describe(TermId pointer, Predicate reach) {
  std::optional<Pointee> common;
  for (const auto [address, when] : targets(pointer, reach)) {
    const TermId root = terms_.rootOf(address);
    for (const TermId member : membersOf(root)) keepCommon(common, describeRoot(member, when));
    // Nothing is certain about the lifetime of one of many.
    if (common && terms_[root].kind == TermKind::OneOf) common->freed = {};
  }
  return common.value_or(Pointee());
}

std::optional<Placement> Objects::placementOf(TermId address, Predicate reach, Memory::Time time) {
  bool isExact = true;
  Placement placement{.offset = terms_.bytesFromRoot(address, isExact), .bytes = undefined};
  const TermId root = terms_.rootOf(address);
  // One of many lies at the start of its object only if they all do.
  for (llvm::SmallVector<TermId> pending{root}; !pending.empty() && isExact;) {
    const Term term = terms_[pending.pop_back_val()];
    isExact = !term.isStep() && pending.size() < 64;
    if (term.kind == TermKind::OneOf) pending.append({term.a, term.b});
  }
  for (const TermId member : isExact ? membersOf(root) : llvm::SmallVector<TermId, 2>()) {
    const Object* object = find(member);
    if (!object) return std::nullopt;
    const TermId bytes = object->sizeCell != undefined
                             ? memory_.loadAt(time, object->sizeCell, sizeType, reach)
                             : terms_.given(object->bytes, reach);
    if (bytes == undefined || (placement.bytes != undefined && placement.bytes != bytes)) return std::nullopt;
    placement.bytes = bytes;
  }
  return placement.bytes == undefined ? std::nullopt : std::optional(placement);
}

} // namespace cuda_tidy::host

// Memory's contents, and joining states. Conditions are in assumptions.cpp.

#include "engine/analysis/host/state.h"

namespace cuda_tidy::memory {

llvm::ArrayRef<State::Cell> State::group(uint64_t key) const {
  const auto found =
      std::ranges::equal_range(cells_, key >> 32, {}, [](const Cell& cell) { return cell.key >> 32; });
  return {std::to_address(found.begin()), found.size()};
}

ValueId State::find(uint64_t key) const {
  const auto cell = std::ranges::lower_bound(cells_, key, {}, &Cell::key);
  return cell != cells_.end() && cell->key == key ? cell->value : none;
}

void State::put(uint64_t key, ValueId value) {
  const auto cell = std::ranges::lower_bound(cells_, key, {}, &Cell::key);
  if (cell != cells_.end() && cell->key == key)
    cell->value = value;
  else
    cells_.insert(cell, {key, value});
}

ValueId State::read(Place place) {
  Values& values = *values_;
  // Writes are not kept for an object that stands for several, so two reads of it need not agree.
  if (!values.object(place.object).members.empty()) return values.opaque();
  const bool isWild = values.isWild(place.path);
  if (const ValueId exact = find(keyOf(place)); exact != none && !isWild) return exact;
  ValueId inherited = values.object(place.object).initial;
  if (const PathId parent = values.path(place.path).parent; parent != none)
    inherited = values.part(read({place.object, parent}), place.path);
  else if (place.path != rootPath)
    inherited = values.opaque();
  else if (values.object(place.object).isGlobal)
    inherited = values.intern(
        {.kind = Value::Part, .a = inherited, .b = rootPath, .c = get(Track::Flags, GlobalsEpoch)});

  // The elements of an array that is filled in a loop are taken to be alike.
  ValueId alike = undefined;
  bool coversAll = inherited == undefined || values.constantOf(inherited) == 0;
  bool isFound = false;
  for (const Cell& cell : group(keyOf(place))) {
    const PathId other = placeOf(cell.key).path;
    if (!values.mayAlias(other, place.path)) continue;
    isFound = true;
    coversAll |= values.isWild(other);
    alike = values.merge(alike, cell.value);
  }
  if (!isFound) return inherited;
  return coversAll ? values.blur(alike) : values.blur(values.merge(alike, values.opaque()));
}

void State::write(Place place, ValueId value) {
  Values& values = *values_;
  // A write through a pointer that stands for several leaves each of them unknown.
  for (const ObjectId member : values.object(place.object).members)
    if (!group(keyOf({member, rootPath})).empty() || values.object(member).initial == undefined)
      fill({member, rootPath}, values.opaque());
  if (!values.object(place.object).members.empty()) return;
  if (values.isWild(place.path)) {
    value = values.blur(value);
    for (const Cell& cell : group(keyOf(place)))
      if (values.mayAlias(placeOf(cell.key).path, place.path)) put(cell.key, values.merge(cell.value, value));
    if (find(keyOf(place)) != none) return;
  }
  put(keyOf(place), value);
}

void State::fill(Place place, ValueId value) {
  const llvm::ArrayRef<Cell> cells = group(keyOf(place));
  const auto begin = cells_.begin() + (cells.data() - cells_.data());
  const auto end = begin + static_cast<ptrdiff_t>(cells.size());
  cells_.erase(std::remove_if(begin, end,
                              [&](const Cell& cell) {
                                return values_->ancestorLike(placeOf(cell.key).path, place.path) != none;
                              }),
               end);
  write(place, value);
}

void State::copy(Place destination, Place source) {
  Values& values = *values_;
  llvm::SmallVector<std::pair<PathId, ValueId>> parts;
  for (const Cell& cell : group(keyOf(source))) {
    const PathId path = placeOf(cell.key).path;
    if (const PathId top = values.ancestorLike(path, source.path); top != none && top != path)
      parts.emplace_back(values.rerooted(path, top, destination.path),
                         read({source.object, values.rerooted(path, top, source.path)}));
  }
  const ValueId whole = read(source);
  if (values.isWild(destination.path))
    write(destination, whole);
  else
    fill(destination, whole);
  for (const auto& [path, value] : parts) write({destination.object, path}, value);
}

void State::drop(ObjectId first, llvm::function_ref<bool(ObjectId)> isGone) {
  const auto begin = std::ranges::lower_bound(cells_, keyOf({first, rootPath}), {}, &Cell::key);
  const auto isDropped = [&](const Cell& cell) { return isGone(placeOf(cell.key).object); };
  cells_.erase(std::remove_if(begin, cells_.end(), isDropped), cells_.end());
}

llvm::SmallVector<ObjectId> State::reachable(llvm::ArrayRef<ObjectId> roots) {
  llvm::SmallVector<ObjectId> found;
  llvm::SmallDenseSet<ObjectId, 16> seen;
  const auto add = [&](ObjectId object) {
    if (seen.insert(object).second) found.push_back(object);
  };
  for (const ObjectId root : roots) add(root);
  for (size_t next = 0; next < found.size();)
    for (const Cell& cell : group(keyOf({found[next++], rootPath}))) values_->forEachObject(cell.value, add);
  return found;
}

void State::forEachLink(llvm::function_ref<void(ObjectId, ObjectId)> visit) {
  for (const Cell& cell : cells_)
    if (!isTrack(cell.key))
      values_->forEachObject(cell.value, [&](ObjectId pointee) { visit(placeOf(cell.key).object, pointee); });
}

llvm::SmallVector<ObjectId> State::objectsWithContents() const {
  llvm::SmallVector<ObjectId> objects;
  for (const Cell& cell : cells_)
    if (!isTrack(cell.key) && (objects.empty() || objects.back() != placeOf(cell.key).object))
      objects.push_back(placeOf(cell.key).object);
  return objects;
}

ValueId State::get(Track track, uint32_t key) {
  const ValueId value = find(keyOf(track, key));
  return value == none ? values_->constant(0) : value;
}

void State::set(Track track, uint32_t key, ValueId value) {
  if (values_->constantOf(value) != 0)
    put(keyOf(track, key), value);
  else if (find(keyOf(track, key)) != none)
    clear(track, [&](uint32_t other, ValueId) { return other == key; });
}

void State::clear(Track track, llvm::function_ref<bool(uint32_t, ValueId)> matches) {
  if (group(keyOf(track, 0)).empty()) return;
  std::erase_if(cells_, [&](const Cell& cell) {
    return cell.key >> 32 == static_cast<uint8_t>(track) &&
           matches(static_cast<uint32_t>(cell.key), cell.value);
  });
}

llvm::SmallVector<std::pair<uint32_t, ValueId>> State::entries(Track track) const {
  llvm::SmallVector<std::pair<uint32_t, ValueId>> found;
  for (const Cell& cell : group(keyOf(track, 0)))
    found.emplace_back(static_cast<uint32_t>(cell.key), cell.value);
  return found;
}

ValueId State::valueAt(uint64_t key) {
  if (!isTrack(key)) return values_->isWild(placeOf(key).path) ? undefined : read(placeOf(key));
  return static_cast<Track>(key >> 32) == Track::Assumed ? none : values_->constant(0);
}

/// Replaces each cell on which the states differ by `differing(key, mine, theirs)`, or drops it for `none`.
template <class Combine> void State::combine(State& other, Combine differing) {
  std::vector<Cell> result;
  result.reserve(std::max(cells_.size(), other.cells_.size()));
  auto mine = cells_.begin();
  auto theirs = other.cells_.begin();
  while (mine != cells_.end() || theirs != other.cells_.end()) {
    const uint64_t myKey = mine == cells_.end() ? UINT64_MAX : mine->key;
    const uint64_t theirKey = theirs == other.cells_.end() ? UINT64_MAX : theirs->key;
    const uint64_t key = std::min(myKey, theirKey);
    const ValueId a = myKey == key ? (mine++)->value : valueAt(key);
    const ValueId b = theirKey == key ? (theirs++)->value : other.valueAt(key);
    if (a != b && key >> 32 == static_cast<uint8_t>(Track::Assumed)) continue;
    const ValueId value = a == b ? a : differing(key, a, b);
    if (!isTrack(key) || key >> 32 == static_cast<uint8_t>(Track::Assumed) || values_->constantOf(value) != 0)
      result.push_back({key, value});
  }
  cells_ = std::move(result);
}

void State::join(State& other) {
  Values& values = *values_;
  ValueId gate = none;
  for (const Cell& cell : group(keyOf(Track::Assumed, 0))) {
    const ValueId theirs = other.find(cell.key);
    if (theirs == none || theirs == cell.value || !values.constantOf(cell.value)) continue;
    gate = values.constantOf(cell.value) == 1 ? static_cast<ValueId>(cell.key)
                                              : values.negation(static_cast<ValueId>(cell.key));
    break;
  }
  combine(other, [&](uint64_t key, ValueId mine, ValueId theirs) {
    if (key == keyOf(Track::Flags, GlobalsEpoch)) return values.opaque();
    return gate == none ? values.merge(mine, theirs)
                        : values.choice(gate, resolve(mine), other.resolve(theirs));
  });
}

bool State::widen(State& next, ObjectId firstNew, llvm::DenseSet<ValueId>& widened) {
  Values& values = *values_;
  const bool isFirst = widened.empty();
  widened.insert(undefined);
  bool changed = false;
  combine(next, [&](uint64_t key, ValueId before, ValueId after) {
    if (key >> 32 == static_cast<uint8_t>(Track::Life)) return values.constant(0);
    // Later marks have offsets in terms of the widened values, which by then mean the next iteration's.
    if (key >> 32 == static_cast<uint8_t>(Track::Pending))
      return isFirst || values.constantOf(after) ? after : before;
    if (isTrack(key)) return values.opaque();
    // What the first iteration replaced is gone, since the loop runs at least once.
    if (values[after].kind == Value::Pointer && values[before].kind != Value::Pointer &&
        !widened.contains(before) && find(key) == none)
      before = undefined;
    const auto spaceOf = [&](ValueId value) {
      return values[value].kind == Value::Pointer ? values.object(values[value].a).space : Space::Unknown;
    };
    ValueId result = values.merge(before, after);
    if (before != undefined && widened.contains(before) && spaceOf(result) == spaceOf(before) &&
        (values[result].kind != Value::Pointer || values[before].kind != Value::Pointer ||
         values[result].c == values[before].c))
      // It stands for the new value too, but what it may point into grows.
      return values[result].kind == Value::Pointer ? *widened.insert(result).first : before;
    if (before == undefined) result = values.blur(after);
    if (before == undefined && values[result].kind == Value::Pointer)
      result = values.element(result, values.opaque(), 0);
    widened.insert(result);
    const bool fillsArray = values.isWild(placeOf(key).path) && values[result].kind == Value::Pointer;
    changed |= fillsArray || (before != undefined && placeOf(key).object < firstNew);
    return result;
  });
  return changed;
}

} // namespace cuda_tidy::memory

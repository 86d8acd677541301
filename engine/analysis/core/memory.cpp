#include "engine/analysis/core/memory.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/Support/SaveAndRestore.h>

namespace cuda_tidy {
namespace {

using enum Predicate;

/// Past this many copies or uncertain writes, or this many paths with a value of their own, a value is
/// unknown.
constexpr int deepestLoad = 48;
constexpr size_t mostLayers = 24;
constexpr size_t mostContents = 64;

/// A CUdeviceptr is an integer.
bool mayBePointer(ScalarType type) { return type == pointerType || type == sizeType; }

} // namespace

void Memory::add(Write write) {
  if (terms_[write.address].kind == TermKind::Select) {
    for (const auto [address, when] : terms_.alternatives(write.address, write.reach)) {
      write.address = address;
      write.reach = when;
      add(write);
    }
    return;
  }
  if (write.kind == Write::Fill && write.extent == Extent::Array)
    write.address = terms_.arrayOf(write.address);
  const TermId root = terms_.rootOf(write.address);
  if (root == undefined || terms_.constantOf(root) || write.reach == Never) return;
  // A write through a pointer that stands for several leaves each of them unknown.
  if (const Term term = terms_[root];
      term.kind == TermKind::OneOf || (term.kind != TermKind::Object && term.has(PointsToObject)))
    for (const TermId each : terms_.rootsOf(root))
      if (terms_[each].kind == TermKind::Object ||
          (wasWritten(each) && terms_[each].kind != TermKind::OneOf && !terms_[each].has(PointsToObject)))
        forget(each, write.reach, Extent::Array);
  Log& log = logs_[root];
  write.previous = std::exchange(log.last, now());
  log.wasReadSinceLast = false;
  writes_.push_back(write);
}

void Memory::notePointer(TermId cell, llvm::ArrayRef<TermId> pointees) {
  const TermId root = terms_.rootOf(cell);
  if (root == undefined || pointees.empty()) return;
  Log& log = logs_[root];
  log.cells.insert(cell);
  for (const TermId pointee : pointees)
    if (log.pointees.insert(pointee)) holders_[pointee].push_back(root);
}

void Memory::store(TermId address, TermId value, Predicate reach) {
  add({.address = address, .value = value, .reach = reach});
  if (terms_[value].type != pointerType && !terms_[value].has(PointsToObject)) return;
  for (const Alternative& cell : terms_.alternatives(address, reach))
    notePointer(cell.value, terms_.rootsOf(value));
}

void Memory::fill(TermId address, TermId whole, Predicate reach, Extent extent) {
  add({.kind = Write::Fill, .extent = extent, .address = address, .value = whole, .reach = reach});
}

void Memory::forget(TermId address, Predicate reach, Extent extent) {
  if (const auto log = logs_.find(terms_.rootOf(address));
      log != logs_.end() && log->second.last != none && !log->second.wasReadSinceLast) {
    const Write& last = writes_[log->second.last];
    if (last.kind == Write::Fill && last.address == address && last.extent >= extent &&
        terms_[last.value].kind == TermKind::Unknown && predicates_.implies(reach, last.reach))
      return;
  }
  fill(address, terms_.unknown(), reach, extent);
}

void Memory::copy(TermId destination, TermId source, Predicate reach, Extent extent) {
  if (source == undefined || terms_.constantOf(source)) return forget(destination, reach, extent);
  if (terms_[destination].kind == TermKind::Select || terms_[source].kind == TermKind::Select) {
    for (const auto [to, when] : terms_.alternatives(destination, reach))
      for (const auto [from, both] : terms_.alternatives(source, when)) copy(to, from, both, extent);
    return;
  }
  const Write reading{.kind = Write::Copy, .extent = extent, .address = source};
  for (const TermId cell : llvm::to_vector(pointerCells(terms_.rootOf(source)))) {
    ++work_;
    if (depthOf(cell) >= depthOf(source) && overlap(reading, cell) != Overlap::None)
      notePointer(samePlace(reading, cell, destination), terms_.rootsOf(load(cell, pointerType, reach)));
  }
  if (const auto log = logs_.find(terms_.rootOf(source)); log != logs_.end())
    log->second.wasReadSinceLast = true;
  add({.kind = Write::Copy, .extent = extent, .address = destination, .value = source, .reach = reach});
}

llvm::ArrayRef<TermId> Memory::pointerCells(TermId root) const {
  const auto log = logs_.find(root);
  return log == logs_.end() ? llvm::ArrayRef<TermId>() : log->second.cells.getArrayRef();
}

llvm::ArrayRef<TermId> Memory::everPointedTo(TermId root) const {
  const auto log = logs_.find(root);
  return log == logs_.end() ? llvm::ArrayRef<TermId>() : log->second.pointees.getArrayRef();
}

llvm::ArrayRef<TermId> Memory::everHeldBy(TermId root) const {
  const auto holders = holders_.find(root);
  return holders == holders_.end() ? llvm::ArrayRef<TermId>() : holders->second;
}

Memory::Overlap Memory::overlap(const Write& write, TermId address) const {
  const auto parentOf = [&](TermId place) { return terms_[terms_.arrayOf(place)].a; };
  TermId written = write.address;
  Overlap result = Overlap::Sure;
  if (write.kind == Write::Store && depthOf(written) < depthOf(address)) return Overlap::None;
  // An array's first element can also be read through a cast of the array.
  for (; depthOf(written) > depthOf(address); written = parentOf(written)) {
    if (static_cast<Symbol>(terms_[terms_.arrayOf(written)].number) != elementsMember) return Overlap::None;
    written = terms_.arrayOf(written);
    result = Overlap::Maybe;
  }
  while (depthOf(address) > depthOf(written)) address = parentOf(address);
  for (bool ignoresOffset = write.extent == Extent::Array || result == Overlap::Maybe; written != address;
       ignoresOffset = false) {
    const TermId first = terms_.arrayOf(written);
    const TermId second = terms_.arrayOf(address);
    const TermId firstBytes = first == written ? undefined : terms_[written].b;
    const TermId secondBytes = second == address ? undefined : terms_[address].b;
    const auto isFixed = [&](TermId bytes) { return bytes == undefined || terms_.constantOf(bytes); };
    if (!ignoresOffset && firstBytes != secondBytes) {
      if (isFixed(firstBytes) && isFixed(secondBytes)) return Overlap::None;
      result = Overlap::Maybe;
    }
    if (first == second) break;
    if (terms_[first].number != terms_[second].number) return Overlap::None;
    written = terms_[first].a;
    address = terms_[second].a;
  }
  return result;
}

/// The place that is to `other` as `address` is to what the write covers.
TermId Memory::samePlace(const Write& write, TermId address, TermId other) {
  TermId element = address;
  while (depthOf(element) > depthOf(write.address)) element = terms_[element].a;
  if (write.extent == Extent::Array && terms_[element].kind == TermKind::Offset)
    other = terms_.offset(other, terms_[element].b);
  return terms_.rebase(address, write.address, other);
}

TermId Memory::valueFrom(Time time, TermId address, ScalarType type, Predicate reach) {
  const Write write = writes_[time];
  if (write.kind == Write::Copy) return loadAt(time, samePlace(write, address, write.value), type, reach);
  if (write.kind == Write::Store || write.value == undefined) return write.value;
  Term whole = terms_[write.value];
  if (whole.kind == TermKind::Constant) return terms_.constant(0, type);
  if (whole.kind == TermKind::Load) {
    whole.a = samePlace(write, address, whole.a);
    whole.type = type;
    return terms_.make(whole);
  }
  TermId varying = address;
  while (terms_[varying].isStep() &&
         (terms_[varying].kind == TermKind::Member || terms_.constantOf(terms_[varying].b)))
    varying = terms_[varying].a;
  return terms_.make({.kind = TermKind::Derived,
                      .type = type,
                      .a = write.value,
                      .b = terms_[varying].isStep() ? terms_[varying].b : undefined,
                      .number = address});
}

/// The write may or may not have been to this address.
TermId Memory::uncertainValue(Time time, TermId address, ScalarType type, Predicate reach, TermId earlier) {
  const int64_t identity = (int64_t{time + 1} << 32) | address;
  if (!mayBePointer(type) || depthOf(writes_[time].address) > depthOf(address))
    return terms_.blend(undefined, undefined, type, identity);
  const TermId written = valueFrom(time, address, type, reach);
  // The elements of an array that is filled in a loop are taken to be alike.
  if (const TermKind kind = terms_[earlier].kind; terms_[writes_[time].address].has(HasInput | HasUnknown) &&
                                                  (kind == TermKind::Load || kind == TermKind::Derived))
    earlier = undefined;
  return terms_.blend(written, earlier, type, identity);
}

TermId Memory::initialValue(TermId address, ScalarType type) {
  const Term root = terms_[terms_.rootOf(address)];
  if (root.kind == TermKind::Object && !root.has(IsGlobal)) return undefined;
  Term value{.kind = TermKind::Load, .type = type, .a = address};
  if (terms_[address].has(HasUnknown))
    value.traits = HasUnknown;
  else if (root.has(PointsToInput))
    value.traits = value.isInteger() ? HasInput : HasExternal | PointsToInput;
  else
    value.traits = HasExternal;
  return terms_.make(value);
}

TermId Memory::loadAt(Time time, TermId address, ScalarType type, Predicate reach) {
  const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
  if (depth_ > deepestLoad) return terms_.unknown(type);
  if (address == undefined || terms_.constantOf(address) == 0) return undefined;
  if (terms_[address].kind == TermKind::Select) {
    TermId value = undefined;
    for (const auto [each, when] : terms_.alternatives(address, reach))
      value = terms_.select(when, loadAt(time, each, type, when), value);
    return terms_.given(value, reach);
  }
  Time next = none;
  if (const auto log = logs_.find(terms_.rootOf(address)); log != logs_.end()) {
    next = log->second.last;
    log->second.wasReadSinceLast = true;
  }
  llvm::SmallVector<Alternative, 4> layers;
  Predicate rest = reach;
  Time oldest = 0;
  for (; next != none && rest != Never; next = writes_[next].previous, ++work_) {
    const Overlap relation = next < time ? overlap(writes_[next], address) : Overlap::None;
    const Predicate here = relation == Overlap::None ? Never : predicates_.both(rest, writes_[next].reach);
    if (here == Never) continue;
    if (layers.size() == mostLayers) {
      layers.push_back({terms_.unknown(type), rest});
      rest = Never;
    } else if (relation == Overlap::Sure) {
      layers.push_back({valueFrom(next, address, type, here), writes_[next].reach});
      rest = predicates_.without(rest, here);
      if (rest == Never) oldest = next + 1;
    } else {
      const bool needsEarlier =
          here != rest || (mayBePointer(type) && !pointerCells(terms_.rootOf(address)).empty());
      const TermId earlier = needsEarlier ? loadAt(next, address, type, rest) : undefined;
      layers.push_back({uncertainValue(next, address, type, here, earlier), writes_[next].reach});
      if (here != std::exchange(rest, Never)) layers.push_back({earlier, Always});
    }
  }
  if (watches_ != 0) reads_.push_back({.address = address, .type = type, .time = time, .oldest = oldest});
  TermId value = rest == Never && !layers.empty() ? layers.pop_back_val().value : initialValue(address, type);
  for (const auto [newer, when] : llvm::reverse(layers)) value = terms_.select(when, newer, value);
  return terms_.given(value, reach);
}

std::optional<llvm::SmallVector<TermId>> Memory::contents(TermId address, Predicate reach) {
  llvm::SmallVector<TermId> values;
  llvm::SmallDenseSet<TermId, 8> seen;
  const auto log = logs_.find(terms_.rootOf(address));
  const Write whole{.kind = Write::Fill, .address = address};
  for (Time next = log == logs_.end() ? none : log->second.last; next != none;
       next = writes_[next].previous, ++work_) {
    const Write write = writes_[next];
    const bool covers = write.kind != Write::Store && depthOf(write.address) <= depthOf(address);
    if ((covers ? overlap(write, address) : overlap(whole, write.address)) == Overlap::None ||
        !seen.insert(write.address).second)
      continue;
    const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
    if (values.size() > mostContents || depth_ > deepestLoad) return std::nullopt;
    const TermId place = covers ? address : write.address;
    if (write.kind != Write::Copy) {
      values.push_back(
          load(place, write.kind == Write::Store ? terms_[write.value].type : ScalarType(), reach));
    } else if (const auto copied = contents(samePlace(write, place, write.value), reach)) {
      values.append(*copied);
    } else {
      return std::nullopt;
    }
    if (covers && predicates_.implies(reach, write.reach)) break;
  }
  return values;
}

Memory::Watch Memory::beginWatch() {
  ++watches_;
  return {.time = now(), .firstRead = reads_.size()};
}

llvm::SmallVector<Memory::Change> Memory::endWatch(Watch watch, Predicate repeats) {
  llvm::SmallVector<Change> changes;
  llvm::SmallDenseSet<TermId, 16> seen;
  const size_t end = reads_.size();
  for (size_t index = watch.firstRead; index < end && repeats != Never; ++index, ++work_) {
    const Read read = reads_[index];
    const auto log = logs_.find(terms_.rootOf(read.address));
    if (read.time < watch.time || read.oldest > watch.time || read.type.kind == ScalarType::Other ||
        log == logs_.end() || log->second.last == none || log->second.last < watch.time ||
        !seen.insert(read.address).second)
      continue;
    const TermId before = loadAt(watch.time, read.address, read.type, repeats);
    const TermId after = before == undefined ? undefined : load(read.address, read.type, repeats);
    if (after != undefined && after != before) changes.push_back({read.address, read.type, before, after});
  }
  reads_.resize(--watches_ == 0 ? 0 : end);
  return changes;
}

} // namespace cuda_tidy

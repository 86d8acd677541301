#include "engine/analysis/device/private_memory.h"

#include <llvm/ADT/DenseSet.h>

namespace cuda_tidy::device {
namespace {

constexpr size_t mostCellsPerObject = 64;

bool isStep(const Term& term) { return term.kind == TermKind::Member || term.kind == TermKind::Element; }

} // namespace

TermId PrivateMemory::objectOf(TermId address) const {
  for (; isStep(terms_[address]); address = terms_[address].a)
    if (terms_[address].kind == TermKind::Element && !terms_.constantOf(terms_[address].b)) return 0;
  return terms_[address].kind == TermKind::Private ? address : 0;
}

bool PrivateMemory::isWithin(TermId address, TermId outer) const {
  while (address != outer && isStep(terms_[address])) {
    const Term step = terms_[address];
    // An array's address is also that of its first element, which does not hold the others.
    if (step.kind == TermKind::Element && step.a == outer) return terms_[outer].kind == TermKind::Private;
    address = step.a;
  }
  return address == outer;
}

TermId PrivateMemory::rebase(TermId address, TermId from, TermId to) {
  if (address == from) return to;
  const Term step = terms_[address];
  const TermId base = rebase(step.a, from, to);
  return step.kind == TermKind::Member ? terms_.member(base, step.number)
                                       : terms_.element(base, step.b, step.number);
}

TermId PrivateMemory::filledValue(TermId address, ScalarType type) {
  for (const auto& [outer, value] : llvm::reverse(objects_[objectOf(address)].fills)) {
    if (!isWithin(address, outer)) continue;
    Term whole = terms_[value];
    if (whole.kind == TermKind::Constant) return terms_.constant(0, type);
    if (whole.kind != TermKind::Load) return terms_.derived(address, value, type);
    whole.a = rebase(address, outer, whole.a);
    whole.type = type;
    return terms_.make(whole);
  }
  return 0;
}

TermId PrivateMemory::load(TermId address, ScalarType type, Predicate reach) {
  auto cell = cells_.find(address);
  if (cell == cells_.end()) {
    const TermId value = objectOf(address) != 0 ? filledValue(address, type) : 0;
    if (value == 0) return terms_.unknown();
    objects_[objectOf(address)].cells.push_back(address);
    cell = cells_.try_emplace(address, Cell{.value = value, .written = Predicate::Always}).first;
  }
  cell->second.lastRead = log_.size();
  return terms_.given(cell->second.value, reach);
}

void PrivateMemory::store(TermId address, TermId value, Predicate reach) {
  Predicates& predicates = terms_.predicates;
  const TermId root = objectOf(address);
  if (root == 0) return forget(address);
  Object& object = objects_[root];
  const auto [entry, isNew] = cells_.try_emplace(address);
  Cell& cell = entry->second;
  if (isNew) {
    object.cells.push_back(address);
    if (!object.fills.empty()) cell.value = filledValue(address, terms_[value].type);
    if (cell.value != 0) cell.written = object.written;
  }
  if (root != address) object.written = predicates.either(object.written, reach);
  for (OpenLoop& loop : loops_)
    if (root < loop.firstTerm && cell.lastWrite < loop.logStart && cell.lastRead > loop.logStart &&
        cell.value != value && terms_[value].type.kind != ScalarType::Other)
      loop.isExact = false;

  TermId old = cell.value;
  while (terms_[old].kind == TermKind::Select && predicates.implies(Predicate(terms_[old].number), reach))
    old = terms_[old].b;
  cell.value = predicates.implies(cell.written, reach) ? value : terms_.select(reach, value, old);
  cell.written = predicates.either(cell.written, reach);
  cell.lastWrite = log_.size();
  log_.push_back(address);
}

void PrivateMemory::fill(TermId address, TermId value, Predicate reach) {
  const TermId root = objectOf(address);
  if (root == 0) return forget(address);
  Object& object = objects_[root];
  const bool isForAll = terms_.predicates.implies(object.written, reach);
  object.written = terms_.predicates.either(object.written, reach);
  const bool replaces = llvm::any_of(object.fills, [&](const auto& each) {
    return isWithin(address, each.first) || isWithin(each.first, address);
  });
  llvm::erase_if(object.fills, [&](const auto& each) { return isWithin(each.first, address); });
  object.fills.emplace_back(address, value);
  for (const TermId cell : llvm::to_vector(object.cells))
    if (isWithin(cell, address)) store(cell, filledValue(cell, terms_[cells_[cell].value].type), reach);
  // Parts without a cell cannot keep the old contents for the other threads.
  if (replaces && !isForAll) objects_[root].fills.back().second = terms_.unknown();
  log_.push_back(address);
}

void PrivateMemory::copy(TermId destination, TermId source, Predicate reach) {
  const TermId root = objectOf(source);
  if (root == 0 || objects_[root].cells.size() > mostCellsPerObject)
    return fill(destination, terms_.unknown(), reach);
  const Object from = objects_[root];
  llvm::SmallVector<std::pair<TermId, TermId>> values;
  for (const TermId cell : from.cells)
    if (isWithin(cell, source)) values.emplace_back(rebase(cell, source, destination), load(cell, {}, reach));
  if (const TermId whole = filledValue(source, {})) fill(destination, whole, reach);
  for (const auto& [address, value] : from.fills)
    if (address != source && isWithin(address, source))
      fill(rebase(address, source, destination), value, reach);
  for (const auto& [address, value] : values) store(address, value, reach);
}

void PrivateMemory::forget(TermId pointer) {
  llvm::SmallDenseSet<TermId, 8> seen;
  for (llvm::SmallVector<TermId> pending{pointer}; !pending.empty();) {
    const TermId next = pending.pop_back_val();
    const Term term = terms_[next];
    if (!term.pointsToPrivate || !seen.insert(next).second) continue;
    if (objectOf(next) == 0) {
      pending.append({term.a, term.b});
      continue;
    }
    // A pointer to an element reaches the whole array.
    TermId whole = next;
    while (terms_[whole].kind == TermKind::Element ||
           (terms_[whole].kind == TermKind::Member &&
            terms_[whole].number == static_cast<int64_t>(elementsMember)))
      whole = terms_[whole].a;
    fill(whole, terms_.unknown(), Predicate::Always);
  }
}

TermId PrivateMemory::contents(TermId address, Predicate reach) {
  const TermId root = objectOf(address);
  if (root == 0 || objects_[root].cells.size() > mostCellsPerObject) return terms_.unknown();
  llvm::SmallVector<TermId> parts;
  for (const TermId cell : llvm::to_vector(objects_[root].cells))
    if (isWithin(cell, address)) parts.push_back(load(cell, {}, reach));
  if (const TermId whole = filledValue(address, {})) parts.push_back(whole);
  return parts.empty() ? terms_.unknown() : terms_.derived(0, parts, {});
}

void PrivateMemory::beginLoop() {
  loops_.push_back({.logStart = log_.size(), .firstTerm = static_cast<TermId>(terms_.size())});
  log_.push_back(0);
}

bool PrivateMemory::endLoop(uint32_t loop, Predicate reach) {
  const OpenLoop open = loops_.back();
  loops_.pop_back();
  llvm::SmallDenseSet<TermId, 16> seen;
  for (size_t index = open.logStart, end = log_.size(); index < end; ++index) {
    const TermId address = log_[index];
    // Objects that are younger than the loop belong to calls that have returned.
    if (address == 0 || objectOf(address) >= open.firstTerm || !seen.insert(address).second) continue;
    for (auto& [filled, value] : objects_[objectOf(address)].fills)
      if (filled == address) value = terms_.unknown();
    if (!holdsValue(address)) continue;
    const TermId last = terms_.given(cells_[address].value, reach);
    store(address,
          terms_.make({.kind = TermKind::Final, .type = terms_[last].type, .a = last, .number = loop}),
          reach);
  }
  return open.isExact;
}

} // namespace cuda_tidy::device

#include "engine/analysis/host/pending_work.h"

namespace cuda_tidy::host {

using enum Predicate;

void PendingWork::start(Work work) {
  work.address = run_.objects.onlyTarget(work.address, run_.reach());
  const TermId root = run_.terms.rootOf(work.address);
  if (root == undefined || run_.terms[root].kind == TermKind::OneOf) return;
  if (run_.predicates.overlap(run_.reach(), isCapturing_)) return captured_.push_back(std::move(work));
  if (const auto place = run_.objects.placementOf(work.address, run_.reach(), run_.memory.now());
      place && run_.terms.constantOf(place->offset) == 0 && linearOf(run_.terms, work.bytes))
    work.coversAll |= linearOf(run_.terms, place->bytes) == linearOf(run_.terms, work.bytes);
  work.path = run_.cursor.callPath();
  work.isRunning = run_.reach();
  work.isAfterEvents = run_.predicates.both(run_.reach(), hasEvents_);
  // It takes the place of earlier work on the object, unless only that one writes.
  finish([&](const Work& earlier) {
    return run_.terms.rootOf(earlier.address) != root || (earlier.writes && !work.writes) ? Always : Never;
  });
  work_.push_back(std::move(work));
}

void PendingWork::finish(llvm::function_ref<Predicate(const Work&)> goesOn) {
  Predicates& predicates = run_.predicates;
  for (Work& work : work_)
    work.isRunning = predicates.without(work.isRunning, predicates.without(run_.reach(), goesOn(work)));
  std::erase_if(work_, [](const Work& work) { return work.isRunning == Never; });
  run_.budget.spend(work_.size() / 16);
}

TermId PendingWork::createdStream(TermId stream) {
  stream = run_.terms.given(stream, run_.reach());
  const Object* object = run_.objects.find(stream);
  return object && object->family == Family::Stream ? stream : undefined;
}

void PendingWork::wait(TermId stream) {
  const TermId awaited = createdStream(stream);
  finish([&](const Work& work) {
    const TermId own = awaited == undefined ? undefined : createdStream(work.stream);
    return own != undefined && own != awaited ? Always : Never;
  });
}

void PendingWork::waitForEvent() {
  finish([](const Work& work) { return work.isAfterEvents; });
}

void PendingWork::recordEvent(bool isCertain) {
  for (Work& work : work_) run_.exclude(work.isAfterEvents);
  isCertain ? run_.include(hasEvents_) : run_.exclude(hasEvents_);
}

void PendingWork::beginCapture() {
  run_.include(isCapturing_);
  captured_.clear();
}

void PendingWork::endCapture(TermId graph) {
  run_.exclude(isCapturing_);
  graphs_[graph] = std::exchange(captured_, {});
}

void PendingWork::instantiate(TermId executable, TermId graph) {
  if (graph != undefined && graphs_.contains(graph)) graphs_[executable] = graphs_.at(graph);
}

void PendingWork::launchGraph(TermId executable, TermId stream) {
  if (executable == undefined || !graphs_.contains(executable)) return;
  for (Work work : graphs_.at(executable)) {
    work.stream = stream;
    start(std::move(work));
  }
}

bool PendingWork::isPending(TermId root) {
  return llvm::any_of(work_, [&](const Work& work) {
    return run_.terms.rootOf(work.address) == root && run_.predicates.overlap(work.isRunning, run_.reach());
  });
}

void PendingWork::drop(TermId root) {
  finish([&](const Work& work) { return run_.terms.rootOf(work.address) == root ? Never : Always; });
}

/// Pipelines work on one part of a buffer while the GPU has another.
bool PendingWork::meets(const Work& work, TermId address) {
  Terms& terms = run_.terms;
  const auto liesIn = [&](TermId inner, TermId outer) {
    while (inner != outer && terms[inner].isStep()) inner = terms[inner].a;
    return inner == outer;
  };
  bool isExact = true;
  const std::optional<int64_t> offset = terms.constantOf(terms.bytesFromRoot(address, isExact));
  const std::optional<int64_t> start = terms.constantOf(terms.bytesFromRoot(work.address, isExact));
  if (address == work.address ||
      (isExact && offset && start && *offset >= *start && terms.constantOf(work.bytes) > *offset - *start))
    return true;
  return work.coversAll && (work.bytes != undefined || isExact ||
                            liesIn(address, terms.arrayOf(work.address)) || liesIn(work.address, address));
}

void PendingWork::touch(TermId address, Race::Kind kind) {
  const TermId root = run_.terms.rootOf(address);
  const bool isAccess = kind == Race::Reads || kind == Race::Writes;
  Predicate busy = Never;
  const Work* latest = nullptr;
  for (const Work& work : work_) {
    if (run_.terms.rootOf(work.address) != root || (kind == Race::Reads && !work.writes) ||
        !run_.predicates.overlap(work.isRunning, run_.reach()))
      continue;
    if (isAccess && run_.cursor.isPolling()) return drop(root);
    if (isAccess && !meets(work, address)) continue;
    busy = run_.predicates.either(busy, work.isRunning);
    latest = &work;
  }
  if (!latest || !run_.predicates.implies(run_.reach(), busy)) return;
  run_.events.races.push_back(
      {.path = run_.cursor.callPath(), .kind = kind, .memory = run_.describe(root), .work = latest->path});
  // One finding for each piece of work is enough.
  drop(root);
}

} // namespace cuda_tidy::host

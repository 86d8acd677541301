#include "engine/analysis/device/divergence.h"
#include "engine/analysis/device/launched_kernel.h"
#include "engine/analysis/device/launches.h"

namespace cuda_tidy::device {
namespace {

constexpr uint32_t mostIterations = 40;
constexpr size_t mostLaunches = 32;

/// Sizes that end inside the first warp, inside the second, and inside a later block.
constexpr std::array scenarios = std::to_array<Scenario>({
    {.value = 5},
    {.value = 37},
    {.value = 37, .blockIndex = 1},
    {.value = 37, .blockIndex = 2},
    {.value = 5, .seed = 1},
    {.value = 5, .seed = 2},
    {.value = 5, .seed = 3},
    {.value = 37, .seed = 4},
});

/// Steps through `loop`, with the other loops in their first iteration.
bool searchLoop(Kernel& kernel, BlockRun& run, const Event& event, uint32_t loop, Predicate excused,
                llvm::function_ref<bool(const Arrival&)> isFault) {
  Outcome active{run.everyone, run.everyone};
  Threads gone;
  for (Iterations iterations{{loop, 0}}; iterations[0].second < mostIterations; ++iterations[0].second) {
    const Outcome reach = run.threadsIn(event.reach, iterations);
    const Threads away = gone | (active.possibly & run.threadsIn(excused, iterations).possibly);
    const Arrival arrival{.run = run,
                          .iterations = iterations,
                          .present = active.surely & reach.surely,
                          .absent = run.everyone & ~(active.possibly & reach.possibly) & ~away};
    if (arrival.present.any() && isFault(arrival)) return true;
    if (loop == none || !kernel.trace.loops[loop].isExact) break;
    const Outcome repeats = run.threadsIn(kernel.trace.loops[loop].repeats, iterations);
    gone = (away & ~repeats.surely) | gone |
           (active.possibly & run.threadsIn(kernel.trace.loops[loop].returned, iterations).possibly);
    active = {.surely = active.surely & repeats.surely, .possibly = active.possibly & repeats.possibly};
    if (active.surely.none()) break;
  }
  return false;
}

/// Whether the launch brings one thread of a block to the event and not another. Nothing if that is unknown.
std::optional<bool> partsThreads(Trace& trace, const host::Launch& launch, const Event& event) {
  LaunchedKernel kernel(trace, launch);
  Terms& terms = kernel.terms;
  Rewriter other = kernel.otherThread(/*isInSameBlock=*/true);
  Predicate otherComes = Predicate::Always;
  // A test of the thread against the block's own size always holds, even if that size is unknown.
  const auto isMoot = [&](TermId test) {
    const TermId index = terms.unconverted(terms[test].a);
    return terms[test].is(Operator::Less) && terms[index].kind == TermKind::Builtin &&
           terms.unconverted(terms[test].b) == terms.unconverted(kernel.sizeAlong(index));
  };
  if (event.loop == none && llvm::all_of(terms.predicates.testsOf(kernel.condition(event.reach)), isMoot))
    return false;
  for (const Predicate condition : kernel.conditionsFor(event)) {
    for (const TermId test : terms.predicates.testsOf(condition))
      if (terms[test].has(HasUnknown | HasExternal)) return std::nullopt;
    otherComes = terms.predicates.both(otherComes, other.condition(condition));
  }
  Question question;
  for (size_t axis = 0; axis < 3; ++axis)
    question.conditions.push_back(
        terms.isLess(other.term(kernel.indexOf(BuiltinVariable::ThreadIdx, axis)), launch.block[axis]));
  // Late iterations differ only where an index wraps around.
  for (const TermId variable : terms.variablesIn(terms.predicates.testsOf(otherComes)))
    if (terms[variable].kind == TermKind::Iteration)
      question.conditions.push_back(terms.isLess(variable, terms.constant(mostIterations)));
  if (!kernel.findWitness(event, question)) return std::nullopt;
  question.conditions.push_back(terms.predicates.negation(otherComes));
  return kernel.findWitness(event, question).has_value();
}

} // namespace

llvm::SmallVector<TermId> divergentTests(Kernel& kernel, size_t index) {
  Predicates& predicates = kernel.trace.terms.predicates;
  const auto testsOf = [&](Predicate condition, Predicate exited) {
    return kernel.uniformity.varyingTests(
        predicates.given(condition, predicates.without(Predicate::Always, exited)));
  };
  const Event& event = kernel.trace.events[index];
  llvm::SmallVector<TermId> tests = testsOf(event.reach, kernel.trace.exitedBefore(index));
  for (const uint32_t loop : kernel.trace.loopsAround(event))
    tests.append(testsOf(kernel.trace.loops[loop].repeats, kernel.trace.loops[loop].returned));
  return predicates.isExhausted() ? llvm::SmallVector<TermId>() : tests;
}

bool findArrival(Kernel& kernel, size_t index, Predicate excused,
                 llvm::function_ref<bool(const Arrival&)> isFault) {
  const Event& event = kernel.trace.events[index];
  excused = kernel.trace.terms.predicates.either(excused, kernel.trace.exitedBefore(index));
  Dependence tested;
  for (const TermId test : divergentTests(kernel, index)) tested |= kernel.uniformity.of(test);
  if (kernel.trace.terms.predicates.isExhausted()) return false;
  llvm::SmallVector<uint32_t> loops = kernel.trace.loopsAround(event);
  llvm::erase_if(loops, [&](uint32_t loop) {
    return (tested.loops & bitOf(loop)) == 0 &&
           kernel.uniformity.of(kernel.trace.loops[loop].repeats).spread == Spread::Uniform;
  });
  if (loops.empty()) loops.push_back(none);

  // Rows of whole warps, which is what a kernel with a second axis usually counts on.
  const int64_t width =
      kernel.uniformity.usesAxis(1) || kernel.uniformity.usesAxis(2) ? warpSize : 2 * warpSize;
  for (const BlockShape& shape : kernel.shapes({width, 8, 4})) {
    for (Scenario scenario :
         llvm::ArrayRef(scenarios).take_front(tested.inputs == 0 ? 1 : scenarios.size())) {
      scenario.inputs = tested.inputs;
      BlockRun run(kernel, shape, scenario);
      run.favour(event.reach);
      for (const uint32_t loop : loops)
        if (searchLoop(kernel, run, event, loop, excused, isFault)) return true;
    }
  }
  return false;
}

bool launchesAllowParting(Analyses& analyses, Kernel& kernel, const Event& event) {
  const llvm::ArrayRef<const host::Launch*> launches = analyses.get<Launches>().of(*kernel.trace.root);
  return launches.empty() || launches.size() > mostLaunches ||
         llvm::any_of(launches, [&](const host::Launch* launch) {
           return partsThreads(kernel.trace, *launch, event).value_or(true);
         });
}

bool launchesShowParting(Analyses& analyses, Kernel& kernel, const Event& event) {
  return llvm::any_of(
      analyses.get<Launches>().of(*kernel.trace.root).take_front(mostLaunches),
      [&](const host::Launch* launch) { return partsThreads(kernel.trace, *launch, event).value_or(false); });
}

Site partingBranch(Kernel& kernel, size_t index, const Arrival& arrival, size_t present, size_t absent) {
  const llvm::SmallVector<TermId> tests = divergentTests(kernel, index);
  const auto* parting = llvm::find_if(tests, [&](TermId test) {
    const Lanes& values = arrival.run.valueOf(test, arrival.iterations);
    return !values.empty() && (laneOf(values, present) == 0) != (laneOf(values, absent) == 0);
  });
  if (tests.empty()) return {};
  // They may have parted in an earlier iteration.
  const TermId test = parting != tests.end() ? *parting : tests.back();
  const auto branch = llvm::find_if(kernel.trace.branches, [&](const TracedBranch& each) {
    return each.site.get().span && llvm::is_contained(kernel.uniformity.varyingTests(each.holds), test);
  });
  return branch == kernel.trace.branches.end() ? Site() : branch->site;
}

} // namespace cuda_tidy::device

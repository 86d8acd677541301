// Grids and blocks that a GPU refuses.

#include "checks/launch/faults.h"
#include "engine/support/text.h"

namespace cuda_tidy::host {
namespace {

constexpr std::array<const char*, 3> axisNames{"x", "y", "z"};
constexpr int64_t warpSize = 32;
/// A value that can get this many times over its limit is bounded by nothing in the code.
constexpr int64_t farOver = 64;

/// The block is a number of elements divided by the grid, rounded up.
bool blockLooksLikeGrid(const Launch& launch) {
  const Terms& terms = launch.values->terms;
  const Term threads = terms[terms.unconverted(launch.block[0])];
  if (!threads.is(Operator::Divide)) return false;
  const std::optional<int64_t> divisor = terms.constantOf(threads.b);
  const std::optional<Linear> dividend = linearOf(terms, threads.a);
  return divisor && dividend && divisor == terms.constantOf(launch.grid[0]) && *divisor % warpSize == 0 &&
         dividend->constant == *divisor - 1;
}

std::optional<Fault> threadsFault(CheckContext& context, const Launch& launch, const Limits& limits) {
  Terms& terms = launch.values->terms;
  const TermId threads = device::productOf(terms, launch.block);
  const int64_t blocks = terms.constantOf(device::productOf(terms, launch.grid)).value_or(0);
  if (std::optional<Excess> excess =
          findExcess(context, launch, threads, terms.constant(limits.of.threadsPerBlock))) {
    Fault& fault = excess->fault;
    fault.suggestsSwap = fault.severity == Severity::Error
                             ? blocks > 0 && blocks <= limits.of.threadsPerBlock && blocks % warpSize == 0
                             : blockLooksLikeGrid(launch);
    fault.needsAnySize &= !fault.suggestsSwap;
    fault.message = text("has {0} threads in a block, over the limit of {1}{2}", excess->value,
                         limits.of.threadsPerBlock, limits.where);
    fault.help = fault.suggestsSwap ? "the grid and the block look swapped: the number of blocks comes first"
                                    : "use smaller blocks and more of them";
    fault.part = BlockArgument;
    if (!fault.needsAnySize || !launch.kernel || launch.kernel->launchBound == 0) return fault;
  }
  const int64_t bound = launch.kernel ? launch.kernel->launchBound : 0;
  std::optional<Excess> excess =
      bound != 0 ? findExcess(context, launch, threads, terms.constant(bound)) : std::nullopt;
  if (!excess) return std::nullopt;
  excess->fault.message =
      text("has {0} threads in a block, but the kernel's __launch_bounds__ allow {1}", excess->value, bound);
  excess->fault.help = "use smaller blocks, or raise the bound";
  excess->fault.part = BlockArgument;
  return excess->fault;
}

std::optional<Fault> axisFault(CheckContext& context, const Launch& launch, const Limits& limits,
                               LaunchArgument part, size_t axis) {
  Terms& terms = launch.values->terms;
  const bool isGrid = part == GridArgument;
  const TermId size = (isGrid ? launch.grid : launch.block)[axis];
  const int64_t limit = (isGrid ? limits.of.grid : limits.of.block)[axis];
  const std::string subject =
      text("has a {0} whose {1} dimension is", isGrid ? "grid" : "block", axisNames[axis]);
  if (launch.rangeOf(size).high == 0)
    return Fault{.message = subject + " 0",
                 .help = "skip the launch when there is no work, and round the number of blocks up",
                 .part = part};
  if (const int64_t cluster = isGrid && launch.kernel ? launch.kernel->clusterSize[axis] : 0; cluster > 1) {
    const TermId rest =
        terms.binary(Operator::Remainder, size, terms.constant(cluster, unsignedType), unsignedType);
    if (const std::optional<Witness> witness =
            launch.findWitness({.conditions = {terms.isNonzero(rest)}, .wanted = {size}}))
      return Fault{.inputs = withInputs(context, launch, *witness, size),
                   .message = text("{0} {1}, which is no multiple of the cluster's {2}", subject,
                                   *witness->evaluate(terms, size), cluster),
                   .help = "round the grid up to whole clusters",
                   .part = part,
                   .severity = terms.constantOf(size) ? Severity::Error : Severity::Warning,
                   .needsAnySize = terms[terms.unconverted(size)].isInput()};
  }
  // No size of an ordinary type is over the limit for x.
  std::optional<Excess> excess = limit < INT32_MAX || terms.constantOf(size)
                                     ? findExcess(context, launch, size, terms.constant(limit))
                                     : std::nullopt;
  if (!excess) return std::nullopt;
  excess->fault.message =
      text("{0} {1}, over the limit of {2}{3}", subject, excess->value, limit, limits.where);
  excess->fault.help = "move the long dimension to x, or loop in the kernel";
  excess->fault.part = part;
  return excess->fault;
}

} // namespace

std::optional<Fault> emptyGridFault(CheckContext& context, const Launch& launch) {
  Terms& terms = launch.values->terms;
  const TermId blocks = device::productOf(terms, launch.grid);
  // A grid that is just passed through is the caller's choice.
  if (!context.wantsAnySize || terms[terms.unconverted(blocks)].isInput()) return std::nullopt;
  const std::optional<Witness> witness = launch.findWitness(
      {.conditions = {terms.predicates.negation(terms.isNonzero(blocks))}, .inputs = {0, INT32_MAX}});
  if (!witness) return std::nullopt;
  return Fault{.inputs = withInputs(context, launch, *witness, blocks),
               .message = "has an empty grid, so it is refused",
               .help = "skip the launch when there is no work",
               .part = GridArgument,
               .severity = Severity::Warning,
               .needsAnySize = true};
}

std::optional<Excess> findExcess(const CheckContext& context, const Launch& launch, TermId value,
                                 TermId limit, Predicate when) {
  Terms& terms = launch.values->terms;
  const Range range = launch.rangeOf(value);
  const Range allowed = launch.rangeOf(limit);
  if (range.high <= allowed.low || value == limit) return std::nullopt;
  if (range.low > allowed.high && terms.predicates.implies(launch.reach, when))
    return Excess{.value = range.low};
  // A number that has wrapped around is a negative size, which no caller gives.
  const Predicate isPlain = terms.isLess(value, terms.constant(INT32_MAX / 2));
  const std::optional<Witness> witness =
      launch.findWitness({.conditions = {terms.isLess(limit, value), isPlain, when}, .wanted = {value}});
  if (!witness) return std::nullopt;
  const Predicate isFarOver = terms.isLess(device::productOf(terms, {limit, terms.constant(farOver)}), value);
  return Excess{
      .fault = {.inputs = withInputs(context, launch, *witness, value),
                .severity = Severity::Warning,
                .needsAnySize = launch.findWitness({.conditions = {isFarOver, isPlain, when}}).has_value()},
      .value = *witness->evaluate(terms, value)};
}

std::optional<Fault> shapeFault(CheckContext& context, const Launch& launch, const Limits& limits) {
  const Terms& terms = launch.values->terms;
  if (llvm::is_contained(launch.values->suggestedGrids, terms.unconverted(launch.block[0])))
    return Fault{.message = "takes the occupancy API's number of blocks for its block, which can be any size",
                 .help = "the API gives the least grid first, and then the block",
                 .part = BlockArgument,
                 .severity = Severity::Warning};
  llvm::SmallVector<std::optional<Fault>, 8> faults{threadsFault(context, launch, limits)};
  for (const LaunchArgument part : {GridArgument, BlockArgument})
    for (size_t axis = 0; axis < 3; ++axis) faults.push_back(axisFault(context, launch, limits, part, axis));

  llvm::erase(faults, std::nullopt);
  if (faults.empty()) return std::nullopt;
  Fault gravest = **std::ranges::min_element(faults, {}, [](const std::optional<Fault>& each) {
    return std::pair(each->needsAnySize, each->severity != Severity::Error);
  });
  gravest.message += ", so it is refused";
  return gravest;
}

} // namespace cuda_tidy::host

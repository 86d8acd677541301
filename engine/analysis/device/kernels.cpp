#include "engine/analysis/device/kernels.h"

#include "engine/analysis/device/block_run.h"
#include "engine/analysis/device/launches.h"
#include "engine/analysis/device/views.h"
#include "engine/analysis/lost_code.h"
#include "engine/support/text.h"

namespace cuda_tidy::device {
namespace {

/// Further instances of a template rarely differ in how their threads work together.
constexpr size_t mostInstances = 3;
constexpr size_t mostShapes = 2;

bool isValid(const BlockShape& shape) {
  return llvm::all_of(shape.size, [](int64_t size) { return size > 0 && size <= int64_t{mostThreads}; }) &&
         shape.threads() <= mostThreads;
}

void addShapes(Kernel& kernel, const Launches& launches) {
  const Routine& root = *kernel.trace.root;
  for (const host::Launch* launch : launches.of(root)) {
    BlockShape shape{.isKnown = true};
    for (const auto [size, threads] : llvm::zip(shape.size, launch->block)) {
      const Range range = launch->rangeOf(threads);
      size = range.isExact() ? range.low : 0;
    }
    if (isValid(shape) && kernel.knownShapes.size() < mostShapes &&
        !llvm::is_contained(kernel.knownShapes, shape))
      kernel.knownShapes.push_back(shape);
  }
  for (const auto [axis, size] : llvm::enumerate(kernel.agreedSize))
    if (const Range range = launches.size(root, BuiltinVariable::BlockDim, axis); range.isExact())
      size = range.low;
}

} // namespace

std::array<int64_t, 3> BlockShape::indexOf(size_t rank) const {
  const auto linear = static_cast<int64_t>(rank);
  return {linear % size[0], linear / size[0] % size[1], linear / size[0] / size[1]};
}

std::string BlockShape::nameOf(size_t rank) const {
  const auto [x, y, z] = indexOf(rank);
  if (size[2] > 1) return text("thread ({0}, {1}, {2})", x, y, z);
  return size[1] > 1 ? text("thread ({0}, {1})", x, y) : text("thread {0}", x);
}

llvm::SmallVector<BlockShape, 2> Kernel::shapes(std::array<int64_t, 3> guess) const {
  if (!knownShapes.empty()) return knownShapes;
  BlockShape shape;
  for (const auto [axis, size] : llvm::enumerate(shape.size)) {
    if (axis == 0 || uniformity.usesAxis(axis)) size = guess[axis];
    if (agreedSize[axis] != 0) size = agreedSize[axis];
  }
  return isValid(shape) ? llvm::SmallVector<BlockShape, 2>{shape} : llvm::SmallVector<BlockShape, 2>();
}

DeviceRoots::DeviceRoots(Analyses& analyses) {
  llvm::DenseMap<Symbol, llvm::SmallVector<Symbol, mostInstances>> instances;
  llvm::DenseMap<const Unit*, llvm::BitVector> differing;
  llvm::DenseSet<Symbol> called;
  const std::vector<const Routine*>& code = analyses.program().reportedDeviceCode();
  for (const Routine* routine : code)
    if (!routine->callers.empty()) called.insert(placeOf(routine->facts(), routine->function->span));
  for (const Routine* routine : code) {
    const Function& function = *routine->function;
    if (function.isPattern || function.side == Side::HostAndDevice) continue;
    const Symbol place = placeOf(routine->facts(), function.span);
    if (function.side != Side::Kernel && called.contains(place)) continue;
    auto& taken = instances[place];
    if (llvm::is_contained(taken, function.instance) || analyses.get<LostCode>().liesBelow(*routine))
      continue;
    if (taken.size() == mostInstances) {
      skipped.push_back(routine);
      continue;
    }
    if (!routine->unit->isDeviceView) {
      // Another unit's device view stands for it.
      const auto [known, isNew] = differing.try_emplace(&routine->facts());
      if (isNew) known->second = functionsThatDiffer(routine->facts());
      if (known->second.test(&function - routine->facts().functions.data())) continue;
    }
    taken.push_back(function.instance);
    routines.push_back(routine);
  }
}

Kernels::Kernels(Analyses& analyses) {
  auto& traces = analyses.get<Traces>();
  for (const Routine* instance : analyses.get<DeviceRoots>().skipped)
    if (traces.cooperates(*instance))
      analyses.partial.note(*instance, "the threads of only 3 of its instances are compared");
  for (const Routine* root : analyses.get<DeviceRoots>().routines) {
    // Without all its launches, a kernel would be judged for shapes and sizes that it never gets.
    if (!traces.cooperates(*root) || analyses.get<LostCode>().mayPrecede(*root)) continue;
    const auto& launches = analyses.get<Launches>();
    std::vector<std::optional<int64_t>> arguments(root->function->parameterCount);
    for (const auto [index, value] : llvm::enumerate(arguments))
      if (const Range range = launches.argument(*root, index); range.isExact()) value = range.low;
    addShapes(all.emplace_back(traces.make(*root, arguments)), launches);
    if (!all.back().trace.isComplete) analyses.partial.note(*root, tooLongToTrace);
  }
}

} // namespace cuda_tidy::device

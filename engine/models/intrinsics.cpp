#include "engine/models/intrinsics.h"

#include <llvm/ADT/StringExtras.h>

namespace cuda_tidy {
namespace {

using llvm::StringRef;
using enum Role;

/// The first row that matches counts. `cg::` is cooperative_groups.
constexpr std::array functions = std::to_array<Intrinsic>({
    {"__syncthreads*", Barrier},
    {"cg::thread_block::sync", Barrier},
    {"cg::grid_group::sync", Barrier},
    {"cg::cluster_group::sync", Barrier},
    {.name = "cg::sync", .role = Barrier, .group = "thread_block"},
    {.name = "cg::sync", .role = Barrier, .group = "grid_group"},
    {.name = "cg::sync", .role = Barrier, .group = "cluster_group"},
    {"cg::sync", GroupBarrier},
    {"cg::thread_group::sync", GroupBarrier},
    {"cub::BlockReduce::Sum", BlockPrimitive},
    {"cub::BlockReduce::Reduce", BlockPrimitive},
    {"cub::BlockScan::Inclusive*", BlockPrimitive},
    {"cub::BlockScan::Exclusive*", BlockPrimitive},
    {"cub::BlockRadixSort::Sort*", BlockPrimitive},
    {"cub::BlockMergeSortStrategy::Sort", BlockPrimitive},
    {"cub::BlockMergeSortStrategy::StableSort", BlockPrimitive},
    {"cub::BlockDiscontinuity::Flag*", BlockPrimitive},
    {"cub::BlockAdjacentDifference::Subtract*", BlockPrimitive},
    {"cub::BlockHistogram::Histogram", BlockPrimitive},
    {"cub::BlockExchange::BlockedToStriped", BlockPrimitive},
    {"cub::BlockExchange::StripedToBlocked", BlockPrimitive},
    {"cub::BlockExchange::ScatterTo*", BlockPrimitive},

    {"__shfl_sync", Warp, 0, 3},
    {"__shfl_up_sync", Warp, 0, 3},
    {"__shfl_down_sync", Warp, 0, 3},
    {"__shfl_xor_sync", Warp, 0, 3},
    {"__shfl*", Warp, -1, 2},
    {"__syncwarp", Warp, 0},
    {"__ballot_sync", Warp, 0},
    {"__any_sync", Warp, 0},
    {"__all_sync", Warp, 0},
    {"__uni_sync", Warp, 0},
    {"__match_*", Warp, 0},
    {"__reduce_*", Warp, 0},
    {"__ballot", Warp},
    {"__any", Warp},
    {"__all", Warp},
    {"nvcuda::wmma::mma_sync", Warp},

    {"atomicExch*", Exchange},
    {"atomic*", Atomic},
    {"__ldg", Load},
    {"__ldc*", Load},
    {"__ldlu", Load},
    {"__stc*", Store},
    {"__stw*", Store},
    {"__trap", Exit},
    {"cg::thread_block::thread_rank", ThreadRank},
    {"cg::thread_block::size", BlockSize},
    {"cg::thread_block::num_threads", BlockSize},
    {"cg::thread_block::thread_index", ThreadIndex},
    {"cg::thread_block::group_index", BlockIndex},
    {"cg::grid_group::thread_rank", GridRank},
    {"cg::grid_group::size", GridSize},
    {"cg::grid_group::num_threads", GridSize},
    {"cg::this_thread_block", BlockGroup},
    {"cg::this_*", Inert},
    {"make_int*", Vector},
    {"make_uint*", Vector},
    {"cg::tiled_partition", Inert},
    {"printf", Inert},
    {"__isShared", Inert},

    {"__cvta*", Opaque},
    {"__threadfence*", Opaque},
    {"__barrier_sync*", Opaque},
    {"__pipeline_*", Opaque},
    {"__mbarrier_*", Opaque},
    {"__cluster_*", Opaque},
    {"__nv_atomic*", Opaque},
    {"__nvvm_*", Opaque},
    {"__builtin_*", Inert},
});

/// An instruction matches if its name has all these parts. Other assembly is Opaque if it touches memory.
constexpr std::array instructions = std::to_array<Intrinsic>({
    {"exit", Exit},
    {"trap", Exit},
    {"bar", Opaque},
    {"barrier", Opaque},
    {"mbarrier", Opaque},
    {"membar", Opaque},
    {"fence", Opaque},
    {"sync", Opaque},
    {"async", Opaque},
    {"shared", Opaque},
    {"st", Opaque},
});

constexpr Intrinsic blockBarrierInstruction{"bar.sync", Barrier};
constexpr Intrinsic laneInstruction{"mov", Lane};
constexpr Intrinsic otherInstruction{"", Inert};
constexpr Intrinsic otherLibrary{"", Opaque};

constexpr std::array functionFeatures = std::to_array<Feature>({
    {"__dp4a", "__dp4a", 61},
    {"__dp2a_*", "__dp2a", 61},
    {"__match_*", "__match_*_sync", 70},
    {"__nanosleep", "__nanosleep", 70},
    {"nvcuda::wmma::*", "nvcuda::wmma", 70},
    {"__reduce_*", "__reduce_*_sync", 80},
    {"cg::this_cluster", "a thread block cluster", 90},
    {"__cluster*", "a thread block cluster", 90},
    {"__shfl", "a shuffle without _sync", 30, 62},
    {"__shfl_up", "a shuffle without _sync", 30, 62},
    {"__shfl_down", "a shuffle without _sync", 30, 62},
    {"__shfl_xor", "a shuffle without _sync", 30, 62},
});

constexpr Feature scopedAtomic{"", "an atomic with a scope", 60};
constexpr Feature doubleAtomic{"", "atomicAdd on double", 60};
constexpr Feature halfAtomic{"", "atomicAdd on __half", 70};
constexpr Feature shortSwap{"", "atomicCAS on 16 bits", 70};
constexpr Feature vectorAtomic{"", "atomicAdd on a vector of floats", 90};
constexpr Feature halfFma{"", "a fused multiply-add of halves", 53};
constexpr Feature bfloatFma{"", "a fused multiply-add of bfloat16", 80};

constexpr std::array instructionFeatures = std::to_array<Feature>({
    {"wgmma", "wgmma", 90, 90, true},
    {"tcgen05", "tcgen05", 100, 110, true},
    {"setmaxnreg", "setmaxnreg", 90, 0, true},
    {"mma.block_scale", "block-scaled mma", 120, 0, true},
    {"cvt.e2m1x2", "FP4 cvt", 100, 0, true},
    {"clusterlaunchcontrol", "clusterlaunchcontrol", 100},
    {"cp.async.bulk", "cp.async.bulk", 90},
    {"barrier.cluster", "barrier.cluster", 90},
    {"stmatrix", "stmatrix", 90},
    {"elect", "elect", 90},
    {"griddepcontrol", "griddepcontrol", 90},
    {"multimem", "multimem", 90},
    {"add.bf16", "add.bf16", 90},
    {"add.bf16x2", "add.bf16x2", 90},
    {"mbarrier.try_wait", "mbarrier.try_wait", 90},
    {"mma.e4m3", "FP8 mma", 89},
    {"mma.e5m2", "FP8 mma", 89},
    {"cvt.e4m3x2", "FP8 cvt", 89},
    {"cvt.e5m2x2", "FP8 cvt", 89},
    {"cp.async", "cp.async", 80},
    {"mbarrier", "mbarrier", 80},
    {"redux", "redux", 80},
    {"mma.m16n8k16", "mma.m16n8k16", 80},
    {"mma.m16n8k32", "mma.m16n8k32", 80},
    {"mma.bf16", "bfloat16 mma", 80},
    {"mma.tf32", "TF32 mma", 80},
    {"mma.m16n8k8", "mma.m16n8k8", 75},
    {"ldmatrix", "ldmatrix", 75},
    {"tanh.approx", "tanh.approx", 75},
    {"nanosleep", "nanosleep", 70},
    {"dp4a", "dp4a", 61},
});

bool matches(StringRef pattern, StringRef name) {
  if (pattern.consume_front("cg::") && !name.consume_front("cooperative_groups::")) return false;
  return pattern.consume_back("*") ? name.starts_with(pattern) : name == pattern;
}

/// Each statement without its braces, label and predicate.
llvm::SmallVector<StringRef> statementsOf(StringRef assembly) {
  llvm::SmallVector<StringRef> statements;
  llvm::SplitString(assembly.split(' ').second, statements, ";\n");
  for (StringRef& statement : statements) {
    statement = statement.trim(" \t{}");
    if (const auto [label, rest] = statement.split(": "); !rest.empty()) statement = rest.ltrim();
    if (statement.starts_with("@")) statement = llvm::getToken(statement).second.ltrim();
  }
  return statements;
}

bool hasParts(StringRef statement, StringRef pattern) {
  const auto parts = llvm::split(llvm::getToken(statement).first, '.');
  return llvm::all_of(llvm::split(pattern, '.'),
                      [&](StringRef part) { return llvm::is_contained(parts, part); });
}

const Intrinsic* findInstruction(StringRef assembly) {
  llvm::SmallVector<StringRef> statements = statementsOf(assembly);
  llvm::erase(statements, "");
  const bool isPlain = statements.size() == 1 && !assembly.contains('@');
  if (isPlain && statements.front() == "bar.sync 0") return &blockBarrierInstruction;
  if (isPlain && hasParts(statements.front(), "mov") && statements.front().ends_with("%laneid"))
    return &laneInstruction;
  for (const Intrinsic& row : instructions)
    if (llvm::any_of(statements, [&](StringRef statement) { return hasParts(statement, row.name); }))
      return isPlain ? &row : &otherLibrary;
  return &otherInstruction;
}

const Feature* overloadFeature(StringRef name, const Function& function, const Op& call) {
  const llvm::ArrayRef<Argument> arguments = function.argumentsOf(call);
  if (arguments.size() < 2) return nullptr;
  const auto takes = [&](std::initializer_list<const char*> classes) {
    return llvm::any_of(classes, [&](const char* each) { return arguments[1].className == symbolOf(each); });
  };
  if (name.starts_with("atomic") && (name.ends_with("_system") || name.ends_with("_block")))
    return &scopedAtomic;
  if (name == "__hfma" || name == "__hfma2") return takes({"__half", "__half2"}) ? &halfFma : &bfloatFma;
  if (name == "atomicCAS") return call.type.bits == 16 ? &shortSwap : nullptr;
  if (name != "atomicAdd") return nullptr;
  if (takes({"__half"})) return &halfAtomic;
  if (takes({"float2", "float4"})) return &vectorAtomic;
  const bool isFloating = call.type.kind == ScalarType::Other && arguments[1].className == 0;
  return isFloating && arguments[0].pointeeSize == 8 ? &doubleAtomic : nullptr;
}

} // namespace

const Intrinsic* findIntrinsic(StringRef name, llvm::ArrayRef<Argument> arguments) {
  if (isAssembly(name)) return findInstruction(name);
  for (const Intrinsic& row : functions)
    if (matches(row.name, name) &&
        (row.group.empty() || (!arguments.empty() && arguments.front().className == symbolOf(row.group))))
      return &row;
  // The toolkit's mathematics and number types are in no namespace.
  const StringRef scope = name.split("::").first;
  const bool computes = scope == name || scope == "std" || scope.starts_with("__") || scope == "dim3" ||
                        name.starts_with("c10::") || name.starts_with("cuda::std::numeric_limits");
  return computes ? nullptr : &otherLibrary;
}

llvm::SmallVector<const Feature*, 1> featuresOf(StringRef name, const Function& function, const Op& call) {
  llvm::SmallVector<const Feature*, 1> features;
  const auto addFirst = [&](llvm::ArrayRef<Feature> table, auto isMatch) {
    if (const auto* row = llvm::find_if(table, isMatch); row != table.end()) features.push_back(row);
  };
  if (isAssembly(name)) {
    for (const StringRef statement : statementsOf(name))
      addFirst(instructionFeatures, [&](const Feature& row) { return hasParts(statement, row.name); });
  } else if (const Feature* feature = overloadFeature(name, function, call)) {
    features.push_back(feature);
  } else {
    addFirst(functionFeatures, [&](const Feature& row) { return matches(row.name, name); });
  }
  return features;
}

} // namespace cuda_tidy

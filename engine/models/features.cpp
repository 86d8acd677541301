#include "engine/models/features.h"

#include "engine/models/assembly.h"
#include "engine/models/models.h"

#include <llvm/ADT/StringExtras.h>

namespace cuda_tidy {
namespace {

using llvm::StringRef;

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

/// The first row that matches counts. tests/instructions_test.cpp compares them with ptxas.
constexpr std::array instructionFeatures = std::to_array<Feature>({
    {"wgmma", "wgmma", 90, 90, true},
    {"tcgen05", "tcgen05", 100, 110, true},
    {"redux.f32", "redux.f32", 100, 103, true},
    {"setmaxnreg", "setmaxnreg", 90, 0, true},
    {"tensormap.replace", "tensormap.replace", 90, 0, true},
    {"mma.block_scale", "block-scaled mma", 120, 0, true},
    {"cvt.e2m1x2", "FP4 cvt", 100, 0, true},
    {"cvt.e2m3x2", "FP6 cvt", 100, 0, true},
    {"cvt.e3m2x2", "FP6 cvt", 100, 0, true},
    {"cvt.ue8m0x2", "cvt.ue8m0x2", 100, 0, true},
    {"clusterlaunchcontrol", "clusterlaunchcontrol", 100},
    {"st.bulk", "st.bulk", 100},
    {"f32x2", "arithmetic on f32x2", 100},
    {"ld.global.v8.f32", "a 256-bit load", 100},
    {"cp.async.bulk", "cp.async.bulk", 90},
    {"cluster", "a cluster's scope", 90},
    {"shared::cluster", "a cluster's shared memory", 90},
    {"mapa", "mapa", 90},
    {"getctarank", "getctarank", 90},
    {"st.async", "st.async", 90},
    {"red.async", "red.async", 90},
    {"fence.proxy.async", "fence.proxy.async", 90},
    {"fence.proxy.tensormap::generic", "fence.proxy.tensormap", 90},
    {"prefetch.tensormap", "prefetch.tensormap", 90},
    {"stmatrix", "stmatrix", 90},
    {"elect", "elect", 90},
    {"griddepcontrol", "griddepcontrol", 90},
    {"multimem", "multimem", 90},
    {"mbarrier.try_wait", "mbarrier.try_wait", 90},
    {"mbarrier.expect_tx", "mbarrier.expect_tx", 90},
    {"mbarrier.complete_tx", "mbarrier.complete_tx", 90},
    {"cvt.rn.tf32", "cvt.rn.tf32", 90},
    {"s16x2", "arithmetic on s16x2", 90},
    {"max.relu.s32", "max.relu.s32", 90},
    {"min.relu.s32", "min.relu.s32", 90},
    {"mma.m16n8k4.f64", "mma.m16n8k4.f64", 90},
    {"add.bf16", "add.bf16", 90},
    {"add.bf16x2", "add.bf16x2", 90},
    {"sub.bf16", "sub.bf16", 90},
    {"sub.bf16x2", "sub.bf16x2", 90},
    {"mul.bf16", "mul.bf16", 90},
    {"mul.bf16x2", "mul.bf16x2", 90},
    {"ex2.bf16", "ex2.bf16", 90},
    {"ex2.bf16x2", "ex2.bf16x2", 90},
    {"tanh.bf16", "tanh.bf16", 90},
    {"tanh.bf16x2", "tanh.bf16x2", 90},
    {"setp.bf16", "setp.bf16", 90},
    {"setp.bf16x2", "setp.bf16x2", 90},
    {"atom.v2.f32", "atom.v2.f32", 90},
    {"atom.v4.f32", "atom.v4.f32", 90},
    {"red.v2.f32", "red.v2.f32", 90},
    {"red.v4.f32", "red.v4.f32", 90},
    {"mma.e4m3", "FP8 mma", 89},
    {"mma.e5m2", "FP8 mma", 89},
    {"cvt.e4m3x2", "FP8 cvt", 89},
    {"cvt.e5m2x2", "FP8 cvt", 89},
    {"xorsign", ".xorsign", 86},
    {"cp.async", "cp.async", 80},
    {"mbarrier", "mbarrier", 80},
    {"redux", "redux", 80},
    {"mma.m16n8k16", "mma.m16n8k16", 80},
    {"mma.m16n8k32", "mma.m16n8k32", 80},
    {"mma.m16n8k64", "mma.m16n8k64", 80},
    {"mma.sp", "sparse mma", 80},
    {"mma.f64", "mma.f64", 80},
    {"mma.bf16", "bfloat16 mma", 80},
    {"mma.tf32", "TF32 mma", 80},
    {"bf16", "an instruction on bfloat16", 80},
    {"bf16x2", "an instruction on bfloat16", 80},
    {"cvt.tf32", "cvt.tf32", 80},
    {"cvt.f16x2.f32", "cvt.f16x2.f32", 80},
    {"fma.relu", "fma.relu", 80},
    {"NaN", ".NaN", 80},
    {"min.f16", "min.f16", 80},
    {"min.f16x2", "min.f16x2", 80},
    {"max.f16", "max.f16", 80},
    {"max.f16x2", "max.f16x2", 80},
    {"createpolicy", "createpolicy", 80},
    {"applypriority", "applypriority", 80},
    {"discard", "discard", 80},
    {"L2::cache_hint", "an L2 cache hint", 80},
    {"L2::256B", "an L2 prefetch of 256 bytes", 80},
    {"mma.m16n8k8", "mma.m16n8k8", 75},
    {"ldmatrix", "ldmatrix", 75},
    {"movmatrix", "movmatrix", 75},
    {"tanh.approx", "tanh.approx", 75},
    {"nanosleep", "nanosleep", 70},
    {"dp4a", "dp4a", 61},
});

bool matches(StringRef pattern, StringRef name) {
  if (pattern.consume_front("cg::") && !name.consume_front("cooperative_groups::")) return false;
  return pattern.consume_back("*") ? name.starts_with(pattern) : name == pattern;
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

const Feature* featureOfInstruction(StringRef statement) {
  const auto* row =
      llvm::find_if(instructionFeatures, [&](const Feature& each) { return hasParts(statement, each.name); });
  return row == instructionFeatures.end() ? nullptr : row;
}

llvm::SmallVector<const Feature*, 1> featuresOf(StringRef name, const Function& function, const Op& call) {
  llvm::SmallVector<const Feature*, 1> features;
  if (isAssembly(name)) {
    for (const StringRef statement : statementsOf(name))
      if (const Feature* feature = featureOfInstruction(statement)) features.push_back(feature);
  } else if (const Feature* feature = overloadFeature(name, function, call)) {
    features.push_back(feature);
  } else if (const auto* row = llvm::find_if(functionFeatures,
                                             [&](const Feature& each) { return matches(each.name, name); });
             row != functionFeatures.end()) {
    features.push_back(row);
  }
  return features;
}

} // namespace cuda_tidy

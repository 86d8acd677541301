// The rules by which clang turns --offload-arch and --cuda-include-ptx into images.

#include "engine/support/text.h"
#include "engine/toolchain/device_code.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace cuda_tidy {
namespace {

constexpr int newestKnownClang = 22;
constexpr int firstWithDefault52 = 19;
constexpr int firstWithNewDriver = 20;
constexpr int lastWithoutLists = 14;

class ClangModel {
public:
  explicit ClangModel(const Toolchain& toolchain)
      : toolchain_(toolchain),
        version_(toolchain.clangVersion == 0 ? newestKnownClang : toolchain.clangVersion),
        usesNewDriver_(version_ >= firstWithNewDriver) {}

  DeviceCode run(llvm::ArrayRef<std::string> arguments) {
    for (const llvm::StringRef word : arguments.drop_front())
      if (read(word)) code_.flags.push_back(word.str());
    code_.usesDefault = targets_.empty();
    if (targets_.empty()) targets_.insert({.capability = version_ >= firstWithDefault52 ? 52 : 35});
    for (const Architecture target : targets_) add(target);
    if (code_.refusal) code_.images.clear();
    return std::move(code_);
  }

private:
  /// Returns whether the word bears on the targets.
  bool read(llvm::StringRef word) {
    const auto [name, value] = word.split('=');
    if (name == "--offload-arch" || name == "--cuda-gpu-arch") {
      const bool takesList = name == "--offload-arch" && version_ > lastWithoutLists;
      for (const llvm::StringRef item : llvm::split(value, takesList ? "," : " ")) addName(item);
    } else if (name == "--no-offload-arch" || name == "--no-cuda-gpu-arch") {
      for (const llvm::StringRef item : llvm::split(value, ','))
        std::erase_if(targets_, [&](Architecture target) { return names(item, target); });
    } else if (name == "--cuda-include-ptx" || name == "--no-cuda-include-ptx") {
      ptxRules_.emplace_back(value, name == "--cuda-include-ptx");
    } else if (name == "--offload-new-driver" || name == "--no-offload-new-driver") {
      usesNewDriver_ = name == "--offload-new-driver";
    } else if (name == "-gencode" || name == "--generate-code" || word.starts_with("-arch=")) {
      refuse(text("{0} is nvcc's option, not clang's", name), "write --offload-arch=sm_XY for each target");
    } else {
      if (word == "-fgpu-rdc") code_.relocatable = true;
      if (word == "-E" || word == "-S" || word.ends_with("-host-only") || word.ends_with("-device-only"))
        code_.makesObject = false;
      return false;
    }
    return true;
  }

  static bool names(llvm::StringRef value, Architecture target) {
    return value == "all" || parseArchitecture(value, "sm_") == target;
  }

  void refuse(std::string reason, std::string fix) {
    if (!code_.refusal) code_.refusal = {.reason = std::move(reason), .fix = std::move(fix)};
  }

  void addName(llvm::StringRef name) {
    if (const std::optional<Architecture> target = parseArchitecture(name, "sm_")) {
      targets_.insert(*target);
    } else if (name == "native") {
      code_.nativeIsUnknown = toolchain_.nativeCapabilities.empty();
      if (code_.nativeIsUnknown)
        refuse("clang finds no GPU on this machine for 'native'",
               "name the target, as in --offload-arch=sm_80");
      for (const Capability capability : toolchain_.nativeCapabilities)
        targets_.insert({.capability = capability});
    } else {
      refuse(text("clang does not accept '{0}' as a GPU architecture", name),
             "write --offload-arch=sm_XY for each target; --cuda-include-ptx=sm_XY adds its PTX");
    }
  }

  void add(Architecture target) {
    const Image cubin{.kind = ImageKind::Cubin, .architecture = target};
    if (!clangKnows(version_, target))
      refuse(text("clang {0} cannot compile for {1}", version_, toString(cubin)),
             target.suffix == 'f' ? "remove the f suffix"
                                  : "use a newer clang, or an older target with --cuda-include-ptx=all");
    if (!code_.refusal && !toolchain_.targets(target))
      code_.refusal = unknownTarget(cubin, toolchain_.toolkit);
    code_.virtuals.insert(target.capability);
    code_.passes.insert(target);
    code_.images.insert(cubin);
    bool includesPtx = !usesNewDriver_;
    for (const auto& [value, includes] : ptxRules_)
      if (names(value, target)) includesPtx = includes;
    if (includesPtx) code_.images.insert({.kind = ImageKind::Ptx, .architecture = target});
  }

  const Toolchain& toolchain_;
  int version_;
  bool usesNewDriver_;
  DeviceCode code_;
  std::set<Architecture> targets_;
  std::vector<std::pair<llvm::StringRef, bool>> ptxRules_;
};

} // namespace

bool clangKnows(int clangVersion, Architecture architecture) {
  const auto [capability, suffix] = architecture;
  if (clangVersion > newestKnownClang) return true;
  if (suffix == 'f' || capability == 107) return false;
  if (clangVersion == 0 || clangVersion == newestKnownClang) return capability <= 121;
  if (capability == 88) return false;
  if (clangVersion >= 20) return capability <= 101 || capability == 120;
  return capability <= (clangVersion > 14 ? 90 : 86);
}

DeviceCode clangDeviceCode(llvm::ArrayRef<std::string> arguments, const Toolchain& toolchain) {
  return ClangModel(toolchain).run(arguments);
}

} // namespace cuda_tidy

// The rules by which nvcc turns -arch, -code and -gencode into images. Tests compare them with nvcc --dryrun.

#include "engine/support/text.h"
#include "engine/toolchain/device_code.h"
#include "engine/toolchain/nvcc_options.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace cuda_tidy {
namespace {

constexpr ToolkitVersion firstWithAll{.major = 11, .minor = 5};
constexpr ToolkitVersion firstWithNative{.major = 11, .minor = 6};
constexpr ToolkitVersion firstWithout32Bits{.major = 12, .minor = 0};
constexpr ToolkitVersion firstToIgnoreReplacedArch{.major = 12, .minor = 8};
/// Its nvlink stops at compute_100 and up with "specified arch exceeds buffer length".
constexpr ToolkitVersion nvlinkWithShortNames{.major = 13, .minor = 0};

/// sm_21 is built from compute_20.
Architecture virtualOf(Architecture real) {
  return real.capability == 21 ? Architecture{.capability = 20} : real;
}

bool isKeyword(llvm::StringRef value) { return value == "all" || value == "all-major" || value == "native"; }

/// Whether nvcc's option check lets PTX for `source` become `target`.
bool mayCompile(Architecture source, Image target) {
  const auto [capability, suffix] = target.architecture;
  if (target.kind == ImageKind::Ptx || (target.kind == ImageKind::Lto && source.suffix == 'f'))
    return source == target.architecture;
  if (capability < source.capability) return false;
  if (suffix == 'a') return true;
  if (source.suffix == 'f') return isInFamily(source.capability, capability);
  return source.suffix == 0 && (suffix == 0 || capability / 10 == source.capability / 10);
}

class NvccModel {
public:
  explicit NvccModel(const Toolchain& toolchain) : toolchain_(toolchain), toolkit_(toolchain.toolkit) {}

  DeviceCode run(llvm::ArrayRef<std::string> arguments) {
    for (const NvccOption& option : parseNvccOptions(arguments)) read(option);
    code_.links = !stopsBeforeLink_;
    checkModes();
    for (const llvm::StringRef value : gencodes_) addGencode(value);
    if (toolkit_.version < firstToIgnoreReplacedArch)
      for (const llvm::StringRef value : archs_)
        if (!isKeyword(value)) target(value);
    if (!codes_.empty())
      addArchWithCodes();
    else if (!archs_.empty())
      addShorthand(archs_.back());
    else if (gencodes_.empty())
      addDefault();
    checkResult();
    if (code_.refusal) code_.images.clear();
    return std::move(code_);
  }

private:
  void read(const NvccOption& option) {
    const llvm::StringRef value = option.value;
    switch (option.kind) {
    case Nvcc::Arch: archs_.push_back(value); break;
    case Nvcc::Code: llvm::append_range(codes_, splitNvccList(value)); break;
    case Nvcc::Gencode: gencodes_.push_back(value); break;
    case Nvcc::Lto: code_.optimizesAtLink = true; break;
    case Nvcc::Rdc: rdc_ = value; return;
    case Nvcc::DeviceCompile: code_.relocatable = true; [[fallthrough]];
    case Nvcc::Compile: stopsBeforeLink_ = true; return;
    case Nvcc::SingleImage: singleImage_ = option.words.front(); [[fallthrough]];
    case Nvcc::NoObject:
      code_.makesObject = false;
      stopsBeforeLink_ = true;
      return;
    case Nvcc::Machine: is32Bit_ = value == "32"; return;
    case Nvcc::DeviceLink: hasObjects_ = true; return;
    case Nvcc::Input:
      hasObjects_ = hasObjects_ || value.ends_with(".o") || value.ends_with(".a");
      hasSources_ = hasSources_ || value.ends_with(".cu");
      return;
    case Nvcc::Other: forwards_ = forwards_ || value.contains("-forward-unknown"); return;
    default: return;
    }
    code_.flags.push_back(llvm::join(option.words, " "));
  }

  void refuse(Refusal refusal) {
    if (!code_.refusal || (code_.refusal->byLaterStep && !refusal.byLaterStep))
      code_.refusal = std::move(refusal);
  }

  [[nodiscard]] bool onlyLinks() const { return code_.links && hasObjects_ && !hasSources_; }

  void checkModes() {
    if (!rdc_.empty() && rdc_ != "true" && (rdc_ != "false" || code_.relocatable))
      refuse(
          {.reason = text("nvcc does not accept -rdc={0} here", rdc_), .fix = "use -rdc=true, or remove it"});
    code_.relocatable = code_.relocatable || rdc_ == "true" || code_.optimizesAtLink;
    if (is32Bit_ && !forwards_ && toolkit_.version >= firstWithout32Bits)
      refuse({.reason = text("CUDA {0} cannot build 32-bit code", toString(toolkit_.version)),
              .fix = "remove -m32"});
    if (code_.optimizesAtLink && !onlyLinks() && (!gencodes_.empty() || !codes_.empty()))
      refuse({.reason = "-dlto cannot be combined with -gencode or -code when compiling",
              .fix = "remove -dlto here and write code=lto_XY instead; keep -dlto for the link"});
  }

  /// Parses one target's name and checks that the toolkit has it.
  std::optional<Image> target(llvm::StringRef name) {
    const std::optional<Image> image = parseImage(name);
    if (!image)
      refuse({.reason = text("'{0}' is not a GPU architecture", name),
              .fix = "name one target in lower case, as in -arch=sm_80; for several, repeat "
                     "-gencode arch=compute_80,code=sm_80"});
    else if (image->kind == ImageKind::Ptx && virtualOf(image->architecture) != image->architecture)
      refuse({.reason = "there is no compute_21", .fix = "use arch=compute_20,code=sm_21"});
    else if (!toolchain_.targets(image->architecture))
      refuse(unknownTarget(*image, toolkit_));
    if (image && image->kind == ImageKind::Ptx) code_.virtuals.insert(image->architecture.capability);
    return image;
  }

  void add(Architecture source, Image image) {
    code_.virtuals.insert(source.capability);
    code_.passes.insert(source);
    if (image.kind == ImageKind::Cubin && image.architecture.suffix != 'a') {
      (source.suffix == 'f' ? familyCubins_ : plainCubins_).insert(image.architecture.capability);
      if (source.suffix == 'f') image.architecture.suffix = 'f';
    }
    if (image.kind == ImageKind::Cubin && code_.optimizesAtLink) {
      if (code_.links) code_.images.insert(image);
      image.kind = ImageKind::Lto;
    }
    code_.images.insert(image);
  }

  void addCubin(Architecture real) { add(virtualOf(real), {.kind = ImageKind::Cubin, .architecture = real}); }

  void addIntermediate(ImageKind kind, Architecture source) {
    add(source, {.kind = kind, .architecture = source});
    if (code_.optimizesAtLink) add(source, {.kind = ImageKind::Lto, .architecture = source});
  }

  void addDefault() {
    code_.usesDefault = true;
    addCubin(toolkit_.defaultArchitecture);
    addIntermediate(ImageKind::Ptx, toolkit_.defaultArchitecture);
  }

  void addShorthand(llvm::StringRef value) {
    if (isKeyword(value)) return addKeyword(value);
    const std::optional<Image> image = target(value);
    if (!image) return;
    if (image->kind == ImageKind::Cubin) addCubin(image->architecture);
    const ImageKind kind = image->kind == ImageKind::Lto ? ImageKind::Lto : ImageKind::Ptx;
    const Architecture source = virtualOf(image->architecture);
    addIntermediate(kind, source);
    addIntermediate(kind, {.capability = source.capability});
    code_.relocatable = code_.relocatable || kind == ImageKind::Lto;
  }

  void addKeyword(llvm::StringRef keyword) {
    const ToolkitVersion first = keyword == "native" ? firstWithNative : firstWithAll;
    if (toolkit_.version < first)
      return refuse({.reason = text("CUDA {0} does not have -arch={1}", toString(toolkit_.version), keyword),
                     .fix = text("name the target, as in -arch=sm_{0}, or use CUDA {1} or newer",
                                 toString(toolkit_.defaultArchitecture), toString(first))});
    if (keyword == "native") {
      code_.nativeIsUnknown = toolchain_.nativeCapabilities.empty();
      if (code_.nativeIsUnknown) addDefault();
      for (const Capability capability : toolchain_.nativeCapabilities)
        if (const std::optional<Image> image = target(text("sm_{0}", capability)))
          addCubin(image->architecture);
      return;
    }
    for (const Architecture real : toolkit_.architectures)
      if (!real.suffix &&
          (keyword == "all" || real.capability % 10 == 0 || real == toolkit_.architectures.front()))
        addCubin(real);
    addIntermediate(ImageKind::Ptx, {.capability = toolkit_.architectures.back().capability / 10 * 10});
  }

  void addArchWithCodes() {
    if (archs_.empty() || isKeyword(archs_.back()))
      return refuse({.reason = "-code needs an -arch that names a virtual architecture",
                     .fix = "write both, as in -arch=compute_80 -code=sm_80"});
    addPair(archs_.back(), codes_);
  }

  void addGencode(llvm::StringRef value) {
    std::vector<std::string> archs;
    std::vector<std::string> lists;
    bool hasOthers = false;
    for (const std::string& item : splitNvccList(value)) {
      const auto [key, list] = llvm::StringRef(item).trim('"').split('=');
      (key == "arch" ? archs : lists).push_back(list.trim('"').str());
      hasOthers = hasOthers || (key != "arch" && key != "code");
    }
    if (hasOthers || archs.size() != 1 || lists.size() != 1)
      return refuse(
          {.reason = text("-gencode takes one arch= and one code=, not '{0}'", value),
           .fix = "put a list in brackets, as in -gencode arch=compute_80,code=[sm_80,compute_80]"});
    llvm::StringRef list = lists.front();
    if (list.starts_with("[") && list.ends_with("]")) list = list.drop_front().drop_back();
    addPair(archs.front(), list.empty() ? std::vector<std::string>{""} : splitNvccList(list));
  }

  void addPair(llvm::StringRef arch, const std::vector<std::string>& codes) {
    const std::optional<Image> source = target(arch);
    if (!source) return;
    const std::string number = toString(source->architecture);
    if (source->kind == ImageKind::Cubin)
      return refuse({.reason = text("the architecture that goes with a code must be virtual, not {0}", arch),
                     .fix = text("write compute_{0} there", number)});
    for (const llvm::StringRef name : codes) {
      const std::optional<Image> image = target(name.trim('"'));
      if (!image) return;
      const auto [from, suffix] = source->architecture;
      const Capability to = image->architecture.capability;
      const bool passesOptions = mayCompile(source->architecture, *image) &&
                                 (source->kind == ImageKind::Ptx || image->kind != ImageKind::Ptx);
      if (!passesOptions || (suffix == 'a' && from != to) || (suffix == 'f' && !isInFamily(from, to)))
        refuse({.reason = text("{0} cannot be made from {1}", name, arch),
                .fix = text("give the two the same number, as in arch=compute_{0},code={1}",
                            toString(virtualOf(image->architecture)), name),
                .byLaterStep = passesOptions});
      if (image->kind == ImageKind::Lto && !code_.relocatable && !onlyLinks() &&
          (archs_.empty() || !archs_.back().starts_with("lto_")))
        refuse({.reason = text("{0} needs relocatable device code", name), .fix = "add -rdc=true"});
      add(source->architecture, *image);
    }
  }

  void checkResult() {
    for (const Capability capability : familyCubins_)
      if (plainCubins_.contains(capability))
        refuse({.reason = text("sm_{0} is built from both a family target and a plain one", capability),
                .fix = "keep one of the two"});
    const auto cubins =
        llvm::count_if(code_.images, [](Image image) { return image.kind == ImageKind::Cubin; });
    const bool nameIsTooLong = toolkit_.version == nvlinkWithShortNames && code_.relocatable &&
                               !code_.virtuals.empty() && *code_.virtuals.begin() >= 100;
    if (code_.links && cubins == 0 && (code_.optimizesAtLink || nameIsTooLong))
      refuse({.reason = "the device link fails when its only target is this virtual architecture",
              .fix = "name a real one too, as -arch=sm_XY does",
              .byLaterStep = true});
    if (!singleImage_.empty() &&
        (code_.virtuals.size() > 1 || (singleImage_.ends_with("cubin") && cubins != 1)))
      refuse(
          {.reason = text("{0} needs exactly one target", singleImage_), .fix = "give a single -arch=sm_XY"});
  }

  const Toolchain& toolchain_;
  const ToolkitRelease& toolkit_;
  DeviceCode code_;
  std::vector<llvm::StringRef> archs_;
  std::vector<std::string> codes_;
  std::vector<llvm::StringRef> gencodes_;
  std::set<Capability> plainCubins_;
  std::set<Capability> familyCubins_;
  llvm::StringRef rdc_;
  llvm::StringRef singleImage_;
  bool stopsBeforeLink_ = false;
  bool hasObjects_ = false;
  bool hasSources_ = false;
  bool is32Bit_ = false;
  bool forwards_ = false;
};

} // namespace

DeviceCode nvccDeviceCode(llvm::ArrayRef<std::string> arguments, const Toolchain& toolchain) {
  return NvccModel(toolchain).run(arguments);
}

} // namespace cuda_tidy

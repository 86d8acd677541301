#include "engine/toolchain/images.h"

#include "engine/toolchain/gpus.h"

#include <llvm/ADT/StringExtras.h>

#include <array>

namespace cuda_tidy {
namespace {

struct KindNames {
  ImageKind kind;
  const char* prefix;
  const char* noun;
};

constexpr std::array<KindNames, 3> kindNames{{{ImageKind::Cubin, "sm_", "machine code"},
                                              {ImageKind::Ptx, "compute_", "PTX"},
                                              {ImageKind::Lto, "lto_", "link-time IR"}}};

constexpr Capability orin = 87;
constexpr ToolkitVersion orinJoinsArmServers{.major = 13, .minor = 2};

Fit plainCubinFit(Capability built, Capability gpu, ToolkitVersion toolkit) {
  if (built / 10 != gpu / 10 || built > gpu || isTegra(built)) return Fit::No;
  if (isTegra(gpu)) return gpu == orin && toolkit >= orinJoinsArmServers ? Fit::Probably : Fit::No;
  return gpuKind(built) ? Fit::Yes : Fit::Probably;
}

} // namespace

std::optional<Image> parseImage(llvm::StringRef text) {
  for (const KindNames& names : kindNames)
    if (const std::optional<Architecture> architecture = parseArchitecture(text, names.prefix))
      return Image{.kind = names.kind, .architecture = *architecture};
  return std::nullopt;
}

std::string toString(Image image) {
  return kindNames[static_cast<size_t>(image.kind)].prefix + toString(image.architecture);
}

std::string describe(const Images& images) {
  std::vector<std::string> parts;
  for (const KindNames& names : kindNames) {
    std::vector<std::string> targets;
    for (const Image image : images)
      if (image.kind == names.kind) targets.push_back(toString(image));
    if (!targets.empty()) parts.push_back(std::string(names.noun) + " for " + llvm::join(targets, ", "));
  }
  return parts.empty() ? "no device code" : llvm::join(parts, " and ");
}

bool isThor(Capability capability) { return capability == 101 || capability == 110; }

bool isInFamily(Capability first, Capability second) {
  return first == second ||
         (first / 10 == second / 10 && first < second && !isTegra(first) && !isTegra(second));
}

Fit fit(Image image, Capability gpu, ToolkitVersion toolkit) {
  const auto [built, suffix] = image.architecture;
  if (built == gpu) return Fit::Yes;
  if (isThor(built) && isThor(gpu)) return image.kind == ImageKind::Ptx ? Fit::Yes : Fit::Probably;
  if (suffix) return suffix == 'f' && isInFamily(built, gpu) ? Fit::Yes : Fit::No;
  if (image.kind == ImageKind::Cubin) return plainCubinFit(built, gpu, toolkit);
  return built < gpu ? Fit::Yes : Fit::No;
}

} // namespace cuda_tidy

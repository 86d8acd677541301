#pragma once

#include "engine/toolchain/versions.h"

#include <cstdint>
#include <set>

namespace cuda_tidy {

/// Machine code, PTX that the driver compiles at load time, or IR that only a device link can use.
enum class ImageKind : uint8_t { Cubin, Ptx, Lto };

/// One compiled form of a file's device code.
struct Image {
  ImageKind kind = ImageKind::Cubin;
  Architecture architecture;
  auto operator<=>(const Image&) const = default;
};

using Images = std::set<Image>;

/// "sm_90", "compute_90" or "lto_90", as nvcc spells it.
std::optional<Image> parseImage(llvm::StringRef text);
std::string toString(Image image);
/// "machine code for sm_80, sm_86 and PTX for compute_86"
std::string describe(const Images& images);

enum class Fit : uint8_t { No, Probably, Yes };

/// Whether a GPU can use an image that `toolkit` made, given a recent driver. LTO IR fits as if it were
/// linked.
Fit fit(Image image, Capability gpu, ToolkitVersion toolkit);

/// Whether code for the `f` target `first` is valid on `second`.
bool isInFamily(Capability first, Capability second);

/// Thor is 10.1 to CUDA 12 and 11.0 to CUDA 13.
bool isThor(Capability capability);

} // namespace cuda_tidy

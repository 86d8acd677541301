#include "tool/arch/fatbins.h"

#include "engine/support/error.h"
#include "engine/support/text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/Archive.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/Endian.h>

namespace cuda_tidy {
namespace {

using namespace llvm::support::endian;

/// A fatbin starts with this, its header's size at byte 6 and its contents' at byte 8. Each image within has
/// its header's size at byte 4 and its contents' at byte 8.
constexpr llvm::StringLiteral fatbinMagic = "\x50\xED\x55\xBA";
constexpr size_t leastHeaderSize = 16;

void readSection(llvm::StringRef bytes, bool relocatable, BinaryLayout& layout) {
  const llvm::StringRef release = bytes.split("Cuda compilation tools, release ").second;
  layout.toolkit = std::max(layout.toolkit, parseToolkitVersion(release.take_front(8).split(',').first));
  while ((bytes = bytes.substr(bytes.find(fatbinMagic))).size() >= leastHeaderSize) {
    const size_t header = std::max<size_t>(read16le(bytes.data() + 6), leastHeaderSize);
    llvm::StringRef images = bytes.substr(header, read64le(bytes.data() + 8));
    bytes = bytes.substr(header + images.size());
    Fatbin fatbin{.relocatable = relocatable};
    for (; images.size() >= leastHeaderSize; ++fatbin.imageCount)
      images = images.substr(std::max<size_t>(read32le(images.data() + 4), leastHeaderSize))
                   .substr(read64le(images.data() + 8));
    if (fatbin.imageCount > 0) layout.fatbins.push_back(fatbin);
  }
}

template <class T> T checked(llvm::Expected<T> value, const std::string& path) {
  if (!value)
    throw UserError(text("cannot read '{0}' as an executable, object or library: {1}", path,
                         toString(value.takeError())));
  return std::move(*value);
}

void readObject(const llvm::object::Binary& binary, const std::string& path, BinaryLayout& layout) {
  const auto* object = llvm::dyn_cast<llvm::object::ObjectFile>(&binary);
  if (!object) return;
  for (const bool relocatable : {false, true})
    for (const llvm::object::SectionRef& section : object->sections())
      if (checked(section.getName(), path) == (relocatable ? "__nv_relfatbin" : ".nv_fatbin"))
        readSection(checked(section.getContents(), path), relocatable, layout);
}

bool hasCubin(const Fatbin& fatbin) {
  return !fatbin.images.empty() && fatbin.images.begin()->kind == ImageKind::Cubin;
}

bool isOnlyCubins(const Fatbin& fatbin) {
  return hasCubin(fatbin) && fatbin.images.rbegin()->kind == ImageKind::Cubin;
}

/// NVIDIA's libcudadevrt, which a device link may add and which suits every GPU of its toolkit.
bool isDeviceRuntime(const Fatbin& fatbin) {
  return fatbin.relocatable && fatbin.symbols.contains("cudaLaunchDevice");
}

void readSymbol(llvm::StringRef line, Fatbin& fatbin) {
  const auto [attributes, name] = line.rsplit(' ');
  if (attributes.contains("STO_ENTRY") ||
      (attributes.contains("STB_GLOBAL") && !attributes.rtrim().ends_with(" U")))
    fatbin.symbols.insert(name.str());
}

} // namespace

BinaryLayout readLayout(const std::string& path) {
  BinaryLayout layout;
  const auto file = checked(llvm::object::createBinary(path), path);
  readObject(*file.getBinary(), path, layout);
  const auto* archive = llvm::dyn_cast<llvm::object::Archive>(file.getBinary());
  if (!archive) return layout;
  llvm::Error error = llvm::Error::success();
  for (const llvm::object::Archive::Child& member : archive->children(error))
    if (const auto binary = llvm::expectedToOptional(member.getAsBinary()))
      readObject(**binary, path, layout);
  if (error) throw UserError(text("cannot read '{0}': {1}", path, toString(std::move(error))));
  return layout;
}

bool readListing(llvm::StringRef listing, std::vector<Fatbin>& fatbins) {
  auto next = fatbins.begin();
  Fatbin* current = nullptr;
  size_t left = 0;
  ImageKind kind = ImageKind::Cubin;
  for (llvm::StringRef line : llvm::split(listing, '\n')) {
    line = line.trim();
    if (line.consume_front("Fatbin ")) {
      if (left == 0 && next == fatbins.end()) return false;
      if (left == 0) left = (current = &*next++)->imageCount;
      --left;
      kind = line.starts_with("elf")   ? ImageKind::Cubin
             : line.starts_with("ptx") ? ImageKind::Ptx
                                       : ImageKind::Lto;
    } else if (!current) {
      continue;
    } else if (const std::optional<Architecture> architecture = parseArchitecture(line, "arch = sm_")) {
      current->images.insert({.kind = kind, .architecture = *architecture});
    } else if (kind == ImageKind::Ptx && line.consume_front("code version = [")) {
      const auto [major, minor] = line.rtrim(']').split(',');
      current->ptxIsa = (major + "." + minor).str();
    } else if (line.starts_with("STT_")) {
      readSymbol(line, *current);
    }
  }
  return left == 0 && next == fatbins.end();
}

std::vector<Fatbin> loadedModules(std::vector<Fatbin> fatbins) {
  std::erase_if(fatbins, [](const Fatbin& fatbin) {
    return (hasCubin(fatbin) && fatbin.symbols.empty()) || isDeviceRuntime(fatbin);
  });
  std::vector<Fatbin> modules = fatbins;
  std::vector<bool> isLinkOutput(fatbins.size());
  for (Fatbin& input : modules) {
    if (!input.relocatable) continue;
    for (const auto [index, output] : llvm::enumerate(fatbins)) {
      const auto isDefinedThere = [&symbols = output.symbols](const std::string& name) {
        return symbols.contains(name);
      };
      if (output.relocatable || !isOnlyCubins(output) ||
          (!input.symbols.empty() && llvm::none_of(input.symbols, isDefinedThere)))
        continue;
      input.images.insert(output.images.begin(), output.images.end());
      isLinkOutput[index] = true;
    }
  }
  for (size_t index = modules.size(); index-- > 0;)
    if (isLinkOutput[index]) modules.erase(modules.begin() + static_cast<ptrdiff_t>(index));
  return modules;
}

} // namespace cuda_tidy

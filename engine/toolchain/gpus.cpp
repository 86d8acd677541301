#include "engine/toolchain/gpus.h"

#include "engine/toolchain/table.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace cuda_tidy {
namespace {

std::string comparable(llvm::StringRef name) {
  name = name.take_front(name.find_insensitive(" MIG ")).trim();
  name.consume_front_insensitive("nvidia");
  std::string letters;
  for (const char c : name)
    if (llvm::isAlnum(c)) letters += llvm::toLower(c);
  return letters;
}

void forEachName(llvm::function_ref<void(llvm::StringRef name, const TableRow&)> visit) {
  forEachRow(cudaTable("gpus.tsv"), [&](const TableRow& row) {
    visit(row["name"], row);
    for (const llvm::StringRef alias : llvm::split(row["aliases"], '|'))
      if (!alias.empty()) visit(alias, row);
  });
}

} // namespace

std::span<const GpuKind> gpuKinds() {
  static const std::vector<GpuKind> kinds = [] {
    std::vector<GpuKind> rows;
    forEachRow(cudaTable("capabilities.tsv"), [&](const TableRow& row) {
      rows.push_back({.capability = required(parseCapability(row["compute_capability"])),
                      .generation = row["generation"],
                      .tegra = row["tegra"] == "yes",
                      .firstDriver = static_cast<unsigned>(row.number("first_driver_inferred")),
                      .lastDriver = static_cast<unsigned>(row.number("last_driver_from_memory")),
                      .example = row["example"]});
    });
    return rows;
  }();
  return kinds;
}

const GpuKind* gpuKind(Capability capability) {
  const auto found = std::ranges::find(gpuKinds(), capability, &GpuKind::capability);
  return found == gpuKinds().end() ? nullptr : &*found;
}

bool isTegra(Capability capability) {
  const GpuKind* kind = gpuKind(capability);
  return kind && kind->tegra;
}

std::vector<Capability> capabilitiesOfGpu(llvm::StringRef name) {
  const std::string wanted = comparable(name);
  std::vector<Capability> capabilities;
  forEachName([&](llvm::StringRef known, const TableRow& row) {
    if (!capabilities.empty() || comparable(known) != wanted) return;
    for (const llvm::StringRef capability : llvm::split(row["compute_capability"], '|'))
      capabilities.push_back(required(parseCapability(capability)));
  });
  return capabilities;
}

std::vector<std::string> gpuNames() {
  std::vector<std::string> names;
  forEachName([&](llvm::StringRef name, const TableRow&) { names.push_back(name.str()); });
  return names;
}

} // namespace cuda_tidy

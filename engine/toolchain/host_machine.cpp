#include "engine/toolchain/host_machine.h"

#include "engine/support/text.h"
#include "engine/toolchain/nvcc_options.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringSwitch.h>

namespace cuda_tidy {
namespace {

/// The pointer size of a processor as Apple's -arch names it; 0 for anything else.
int bitsOfProcessor(llvm::StringRef name) {
  return llvm::StringSwitch<int>(name)
      .Cases({"x86_64", "x86-64", "amd64", "arm64", "aarch64", "ppc64"}, 64)
      .Cases({"i386", "i686", "x86", "armv7", "ppc"}, 32)
      .Default(0);
}

struct HostChoice {
  std::string flag;
  int bits = 0;
};

HostChoice lastHostChoice(const std::vector<std::string>& words) {
  HostChoice choice;
  for (size_t i = 0; i < words.size(); ++i) {
    if (words[i] == "-m32" || words[i] == "-mx32" || words[i] == "-m64")
      choice = {.flag = words[i], .bits = words[i] == "-m64" ? 64 : 32};
    else if (i > 0 && words[i - 1] == "-arch" && bitsOfProcessor(words[i]) != 0)
      choice = {.flag = "-arch " + words[i], .bits = bitsOfProcessor(words[i])};
  }
  return choice;
}

std::string fixFor(const HostChoice& choice, ToolkitVersion toolkit, bool misaligns) {
  if (choice.bits == 32 && toolkit.major >= 12)
    return text("remove '{0}' and build for 64 bits (-m64): CUDA {1} has no 32-bit mode", choice.flag,
                toString(toolkit));
  return text("remove '{0}'{1} and give nvcc itself -m{2}, which sets the host and the device together",
              choice.flag, misaligns ? " and --no-align-double," : "", choice.bits);
}

} // namespace

std::optional<HostMismatch> findHostMismatch(llvm::ArrayRef<std::string> arguments, ToolkitVersion toolkit) {
  std::vector<std::string> hostWords;
  int deviceBits = 0;
  bool misaligns = false;
  for (const auto& [kind, value, words] : parseNvccOptions(arguments)) {
    if (kind == Nvcc::HostOptions) llvm::append_range(hostWords, hostOptionWords(value));
    if (kind == Nvcc::Machine) deviceBits = value == "32" ? 32 : 64;
    if (kind == Nvcc::NoAlignDouble) misaligns = true;
    if (kind != Nvcc::Arch || bitsOfProcessor(value) == 0) continue;
    const HostChoice choice{.flag = "-arch " + value.str(), .bits = bitsOfProcessor(value)};
    return HostMismatch{
        .flag = choice.flag,
        .reason =
            text("nvcc's -arch names a GPU, not the host's processor, so it refuses '{0}'", choice.flag),
        .fix = fixFor(choice, toolkit, false),
        .refused = true};
  }
  const HostChoice choice = lastHostChoice(hostWords);
  if (choice.bits == 0 || choice.bits == deviceBits) return std::nullopt;
  // Only Apple's flag or --no-align-double hints at a toolkit whose default is 32 bits.
  const bool dependsOnDefault = deviceBits == 0 && choice.bits == 64;
  if (dependsOnDefault && choice.flag == "-m64" && !misaligns) return std::nullopt;
  return HostMismatch{
      .flag = choice.flag,
      .reason = text(
          "-Xcompiler '{0}' makes host code {1}-bit behind nvcc's back, while device code {2}; the two "
          "then disagree about kernel arguments, and launches fail with \"too many resources requested\"",
          choice.flag, choice.bits,
          dependsOnDefault ? "stays 32-bit on a toolkit with that default"
                           : text("is {0}-bit", deviceBits == 0 ? 64 : deviceBits)),
      .fix = fixFor(choice, toolkit, misaligns),
      .certain = !dependsOnDefault};
}

} // namespace cuda_tidy

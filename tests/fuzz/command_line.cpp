#include "engine/toolchain/device_code.h"
#include "engine/toolchain/nvcc_options.h"
#include "tool/project/flags.h"

using namespace cuda_tidy;

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  static const Toolchain toolchain{.toolkit = toolkitReleases().back()};
  const std::vector<std::string> words = splitCommandLine("nvcc " + std::string(data, size));
  nvccDeviceCode(words, toolchain);
  readFlags(Compiler::Nvcc, words);
  return 0;
}

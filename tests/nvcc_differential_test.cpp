// Compares the model of nvcc with `nvcc --dryrun` on generated flags.
// CUDA_TIDY_TEST_NVCC names another nvcc than the one on PATH, and CUDA_TIDY_TEST_SEED other flags.

#include "engine/support/text.h"
#include "engine/toolchain/device_code.h"
#include "tests/support/builds.h"

#include <gtest/gtest.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Process.h>

#include <random>

namespace cuda_tidy {
namespace {

using Words = std::vector<std::string>;

class FlagGenerator {
public:
  FlagGenerator(unsigned seed, const ToolkitRelease& toolkit) : random_(seed) {
    for (const Architecture architecture : toolkit.architectures) targets_.push_back(toString(architecture));
  }

  Words next() {
    words_.clear();
    const std::string shared = target();
    if (chance(15)) {
      add("-arch", "--gpu-architecture", (chance(92) ? "compute_" : "sm_") + shared);
      do add("-code", "--gpu-code", code(shared) + (chance(30) ? "," + code(shared) : ""));
      while (chance(20));
    } else {
      for (int odds = 50; chance(odds); odds = 20) add("-arch", "--gpu-architecture", arch());
      if (chance(3)) add("-code", "--gpu-code", code(shared));
    }
    for (int odds = words_.empty() ? 95 : 35; chance(odds); odds = 40)
      add("-gencode", "--generate-code", gencode(chance(25) ? shared : target()));
    words_.push_back(pick({"-c", "-c", "-dc"}));
    if (chance(20)) words_.push_back(pick({"-rdc=true", "-rdc=true", "-dlto", "--dlink-time-opt", "-O2"}));
    return words_;
  }

private:
  bool chance(int percent) { return static_cast<int>(random_() % 100) < percent; }
  std::string pick(const Words& choices) { return choices[random_() % choices.size()]; }

  void add(const std::string& shortName, const std::string& longName, const std::string& value) {
    const std::string& name = chance(70) ? shortName : longName;
    if (chance(50))
      words_.push_back(name + "=" + value);
    else
      words_.insert(words_.end(), {name, value});
  }

  std::string target() {
    return chance(96) ? pick(targets_) : pick({"35", "52", "70", "80a", "90f", "100f", "101", "110", "130"});
  }

  std::string arch() {
    if (chance(5)) return pick({"80", "sm80", "SM_80", "sm_80,sm_86", "x86_64"});
    if (chance(12)) return pick({"all", "all-major"});
    return pick({"sm_", "sm_", "sm_", "sm_", "compute_", "compute_", "lto_"}) + target();
  }

  std::string code(const std::string& source) {
    if (chance(12)) return "sm_" + target();
    return pick({"sm_", "sm_", "sm_", "sm_", "sm_", "compute_", "compute_", "lto_"}) + source;
  }

  std::string gencode(const std::string& source) {
    const std::string list = code(source) + "," + code(source);
    const std::string from = (chance(98) ? "arch=compute_" : "arch=sm_") + source;
    if (chance(4))
      return pick({from, "code=" + code(source), from + ",code=" + list, from + ",code='" + list + "'"});
    const std::string to =
        chance(60) ? "code=" + code(source)
                   : pick({"code=[" + list + "]", "code=\"" + list + '"', "\"code=" + list + '"'});
    return chance(85) ? from + "," + to : to + "," + from;
  }

  std::mt19937 random_;
  Words targets_;
  Words words_;
};

/// Reads the images from the fatbinary step that a dry run prints.
DeviceCode observed(const Outcome& dryRun) {
  DeviceCode code;
  if (dryRun.status != 0) code.refusal = Refusal();
  for (llvm::StringRef word : llvm::split(dryRun.err, ' ')) {
    if (!word.consume_front("\"--image3=kind=")) continue;
    const ImageKind kind = word.starts_with("elf")   ? ImageKind::Cubin
                           : word.starts_with("ptx") ? ImageKind::Ptx
                                                     : ImageKind::Lto;
    code.images.insert(
        {.kind = kind,
         .architecture = parseArchitecture(word.split(',').second.split(',').first, "sm=").value()});
  }
  return code;
}

TEST(NvccDifferential, AgreesOnImagesAndRefusals) {
  const Scratch scratch;
  scratch.write("a.cu", "");
  const std::string nvcc = llvm::sys::Process::GetEnv("CUDA_TIDY_TEST_NVCC").value_or("nvcc");
  const std::string banner = scratch.execute({nvcc, "--version"}).out;
  const std::optional<ToolkitVersion> version =
      parseToolkitVersion(llvm::StringRef(banner).split("release ").second.split(',').first);
  if (!version || version->major < 12 || toolkitRelease(*version)->openEnded)
    GTEST_SKIP() << "needs an nvcc from 12.0 on that the tables know";
  const Toolchain toolchain{.toolkit = *toolkitRelease(*version)};
  FlagGenerator generator(std::stoul(llvm::sys::Process::GetEnv("CUDA_TIDY_TEST_SEED").value_or("1")),
                          toolchain.toolkit);

  constexpr int count = 500;
  int refused = 0;
  for (int i = 0; i < count; ++i) {
    Words command{nvcc, "--dryrun", "a.cu"};
    llvm::append_range(command, generator.next());
    const Outcome dryRun = scratch.execute(command, {"NVCC_PREPEND_FLAGS=", "NVCC_APPEND_FLAGS="});
    const DeviceCode predicted = nvccDeviceCode(command, toolchain);
    refused += dryRun.status != 0;
    if (predicted.refusal && predicted.refusal->byLaterStep) // A dry run does not get that far.
      EXPECT_EQ(dryRun.status, 0) << llvm::join(command, " ");
    else
      EXPECT_EQ(imagesOf(predicted), imagesOf(observed(dryRun))) << llvm::join(command, " ") << "\n"
                                                                 << (dryRun.status != 0 ? dryRun.err : "");
  }
  RecordProperty("refused", refused);
  EXPECT_GT(refused, count / 10);
  EXPECT_LT(refused, count * 6 / 10);
}

} // namespace
} // namespace cuda_tidy

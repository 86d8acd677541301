#include "engine/support/error.h"
#include "engine/support/sources.h"
#include "engine/toolchain/gpus.h"
#include "engine/toolchain/limits.h"
#include "engine/toolchain/table.h"
#include "engine/toolchain/verdict.h"
#include "tests/support/builds.h"
#include "tool/project/targets.h"

#include <gmock/gmock.h>

namespace cuda_tidy {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::string images(const std::string& command, const std::string& toolkit = "13.0") {
  return imagesOf(recipeFor(command, toolkit).code);
}

struct Answer {
  std::string verdict;
  Cause cause;
  bool certain;
  std::string reason;
  std::string advice;
};

Answer ask(const std::string& gpu, const std::string& toolkit, const std::string& command,
           const std::string& driver = "") {
  const Build build{.gpus = resolveGpus({gpu}), .driver = parseDriverVersion(driver)};
  const Recipe recipe = recipeFor(command, toolkit);
  const Observation worst = judge(recipe, build.gpus.front(), build).front();
  return {verdictName(worst.verdict), worst.cause, worst.certain, worst.reasonFor(gpu),
          worst.advice(recipe, build)};
}

std::string only(const std::string& target) {
  return "-gencode arch=compute_" + target + ",code=sm_" + target;
}

TEST(Compatibility, EveryKnownOutcomeIsPredicted) {
  Sources sources;
  int rows = 0;
  forEachRow(
      sources.read(CUDA_TIDY_SOURCE_DIR "/tests/data/arch-verdicts.tsv").value(), [&](const TableRow& row) {
        const std::string verdict =
            ask(row["gpu"].str(), row["toolkit"].str(), row["command"].str(), row["driver"].str()).verdict;
        EXPECT_EQ(verdict == "native" || verdict == "jit" ? "runs" : verdict, row["outcome"].str())
            << row["gpu"].str() << ": " << row["command"].str();
        ++rows;
      });
  EXPECT_EQ(rows, 46);
}

TEST(Compatibility, NvccImagesDependOnTheToolkit) {
  EXPECT_EQ(images("", "6.0"), "sm_10 compute_10");
  EXPECT_EQ(images("", "12.4"), "sm_52 compute_52");
  EXPECT_EQ(images("-arch=sm_21", "8.0"), "sm_21 compute_20");
  EXPECT_EQ(images("-arch=compute_21", "8.0"), "refused");
  EXPECT_EQ(images("-arch=all-major", "12.8"), "sm_50 sm_60 sm_70 sm_80 sm_90 sm_100 sm_120 compute_120");
  EXPECT_EQ(images("-arch=all", "11.4"), "refused");
  EXPECT_EQ(images("-arch=native", "11.5"), "refused");
  EXPECT_EQ(images("-arch=sm_35 -arch=sm_80", "12.6"), "refused");
  EXPECT_EQ(images("-arch=sm_35 -arch=sm_80", "12.8"), "sm_80 compute_80");
  EXPECT_EQ(images("-m32", "11.8"), "sm_52 compute_52");
  EXPECT_EQ(images("-m32"), "refused");
}

TEST(Compatibility, NativeBuildsForTheVisibleGpus) {
  const Toolchain toolchain{.toolkit = *toolkitRelease({13, 0}), .nativeCapabilities = {86, 90}};
  EXPECT_EQ(imagesOf(nvccDeviceCode({"nvcc", "-arch=native"}, toolchain)), "sm_86 sm_90");
  const Answer withoutGpu = ask("T4", "12.4", "-arch=native");
  EXPECT_THAT(withoutGpu.reason, HasSubstr("finds no GPU"));
}

TEST(Compatibility, FlagsComeFromNvccsVariables) {
  EXPECT_EQ(images("NVCC_APPEND_FLAGS=-arch=sm_90 nvcc -arch=sm_80"), "sm_90 compute_90");
  EXPECT_EQ(images("NVCC_PREPEND_FLAGS=-arch=sm_90 nvcc -arch=sm_80"), "sm_80 compute_80");
}

TEST(Compatibility, LinkTimeIrNeedsItsLink) {
  EXPECT_EQ(images("-dc -dlto -arch=sm_80"), "compute_80 lto_80");
  EXPECT_EQ(ask("A100", "13.0", "-dlto -arch=sm_80").verdict, "native");
  EXPECT_EQ(ask("A100", "13.0", "-dlink -dlto a.o " + only("80")).verdict, "native");
  EXPECT_EQ(ask("A100", "13.0", "-dlto -arch=compute_80").verdict, "no-build");
  EXPECT_EQ(ask("B200", "13.0", "-rdc=true -arch=compute_100").verdict, "no-build");
  EXPECT_EQ(ask("B200", "13.0", "-dc -arch=compute_100").verdict, "jit");
  const Answer unlinked = ask("H100", "13.0", "-dc -gencode arch=compute_80,code=lto_80");
  EXPECT_FALSE(unlinked.certain);
  EXPECT_EQ(unlinked.advice, "link with -dlto -arch=sm_90");
  EXPECT_TRUE(ask("T4", "13.0", "-dc -gencode arch=compute_80,code=lto_80").certain);
}

TEST(Compatibility, ClangImagesDependOnItsVersion) {
  EXPECT_EQ(images("clang++-19 --offload-arch=sm_80,sm_90"), "sm_80 sm_90 compute_80 compute_90");
  EXPECT_EQ(images("clang++-20 --cuda-gpu-arch=sm_80 --offload-arch=sm_90"), "sm_80 sm_90");
  EXPECT_EQ(images("clang++-19 --offload-arch=sm_80 --offload-new-driver"), "sm_80");
  EXPECT_EQ(images("clang++-22 --offload-arch=sm_80 --no-offload-new-driver"), "sm_80 compute_80");
  EXPECT_EQ(
      images("clang++-22 --offload-arch=sm_80,sm_90 --cuda-include-ptx=all --no-cuda-include-ptx=sm_80"),
      "sm_80 sm_90 compute_90");
  EXPECT_EQ(images("clang++-22 --offload-arch=sm_80 --no-offload-arch=all", "12.4"), "sm_52");
  EXPECT_EQ(images("clang++-18", "11.8"), "sm_35 compute_35");
  for (const char* command :
       {"clang++-22", "clang++-19 --offload-arch=sm_100", "clang++-22 --offload-arch=sm_100f",
        "clang++-22 --offload-arch=compute_80", "clang++-22 --cuda-gpu-arch=sm_80,sm_90",
        "clang++-22 --offload-arch=sm_80 -arch=sm_80"})
    EXPECT_EQ(images(command), "refused") << command;
  EXPECT_THAT(ask("H100", "13.0", "clang++-22 --offload-arch=sm_80").advice,
              HasSubstr("--offload-arch=sm_90"));
}

TEST(Compatibility, SuffixesAndTegraNarrowWhereCodeRuns) {
  const std::vector<std::array<const char*, 4>> rows{
      {"8.9", "13.0", "80", "native"},    {"8.0", "13.0", "86", "fails"},
      {"12.0", "13.0", "100", "fails"},   {"10.3", "13.0", "100", "native"},
      {"10.3", "13.0", "100a", "fails"},  {"10.3", "13.0", "100f", "native"},
      {"10.0", "13.0", "103f", "fails"},  {"10.1", "12.9", "100f", "fails"},
      {"12.1", "13.0", "120f", "native"}, {"8.7", "12.8", "80", "fails"},
      {"8.7", "13.2", "80", "native"},    {"8.9", "13.0", "87", "fails"},
      {"7.5", "12.4", "72", "fails"},     {"Thor", "12.9", "101", "native"},
      {"Thor", "13.0", "101", "no-build"}};
  for (const auto& [gpu, toolkit, target, verdict] : rows)
    EXPECT_EQ(ask(gpu, toolkit, only(target)).verdict, verdict) << gpu << " " << target;
  EXPECT_THAT(ask("8.7", "13.2", only("80")).reason, HasSubstr("probably"));
  EXPECT_THAT(ask("Thor", "13.0", only("101")).advice, HasSubstr("write 110 for 101"));
  EXPECT_EQ(ask("B200", "13.0", "-arch=sm_90a").verdict, "jit");
  EXPECT_EQ(ask("B200", "13.0", "-gencode arch=compute_90a,code=[sm_90a,compute_90a]").verdict, "fails");
}

TEST(Compatibility, FermiWithCuda9NeedsAnOlderToolkit) {
  for (const char* gpu : {"Quadro 6000", "GTX 580", "GeForce 610M"}) {
    const Answer answer = ask(gpu, "9.0", "-O2");
    EXPECT_EQ(answer.cause, Cause::Toolkit);
    EXPECT_THAT(answer.reason, HasSubstr("no flag helps"));
    EXPECT_THAT(answer.advice, HasSubstr("CUDA 8.0, the last toolkit"));
  }
}

TEST(Compatibility, TheDefaultOfCuda65MissesAnOldCard) {
  const Answer answer = ask("GeForce 8400 GS", "6.5", "");
  EXPECT_THAT(answer.reason, AllOf(HasSubstr("sm_20"), HasSubstr("the default of CUDA 6.5")));
  EXPECT_THAT(answer.advice, HasSubstr("arch=compute_11,code=sm_11"));
  EXPECT_EQ(ask("GTX 580", "6.5", "").verdict, "native");
}

TEST(Compatibility, AnOldDriverIsBlamedWhenTheFlagsAreRight) {
  const std::string flags = "--gpu-code compute_11 --gpu-architecture=compute_11";
  const Answer answer = ask("G210M", "6.0", flags, "304.88");
  EXPECT_EQ(answer.cause, Cause::Driver);
  EXPECT_THAT(answer.reason, HasSubstr("whatever the flags are"));
  EXPECT_THAT(answer.advice, HasSubstr("update the driver to 331.62"));
  EXPECT_EQ(ask("G210M", "6.0", flags, "340").verdict, "jit");
}

TEST(Compatibility, OnlyMachineCodeRunsOnAnOlderDriverOfTheSameMajor) {
  EXPECT_EQ(ask("H100", "12.4", "-arch=sm_90", "535").verdict, "native");
  EXPECT_EQ(ask("H100", "12.4", "-arch=sm_80", "550.40").verdict, "jit");
  EXPECT_EQ(ask("A100", "11.0", "-arch=sm_80", "450.51.06").verdict, "native");
  EXPECT_EQ(ask("Jetson AGX Orin", "12.6", "-arch=sm_80", "540").verdict, "jit");
  const Answer ptx = ask("H100", "12.4", "-arch=sm_80", "535");
  EXPECT_EQ(ptx.cause, Cause::Driver);
  EXPECT_THAT(ptx.advice, AllOf(HasSubstr("code=sm_90"), HasSubstr("550.54.14"), HasSubstr("CUDA 12.2")));
  EXPECT_THAT(ask("H100", "13.0", "-arch=sm_90", "570").advice,
              AllOf(HasSubstr("580.65.06"), HasSubstr("CUDA 12.8")));
}

TEST(Compatibility, UnverifiedRowsAreNeverCertain) {
  EXPECT_FALSE(ask("GTX 580", "8.0", "", "470").certain);
  EXPECT_NE(ask("H100", "13.5", "-arch=sm_130").verdict, "no-build");
  EXPECT_FALSE(ask("GTX 580", "9.0", "nvcc -Xcompiler \"-arch x86_64\"").certain);
  EXPECT_FALSE(ask("GT 730", "11.8", "-arch=sm_35").certain);
}

TEST(Compatibility, WhatIsNewerThanTheTablesIsSaidToBeSo) {
  for (const Answer& answer : {ask("15.0", "13.0", "-arch=sm_90"), ask("15.0", "16.0", "-arch=sm_150"),
                               ask("H100", "16.0", "-arch=sm_90")}) {
    EXPECT_THAT(answer.verdict, testing::AnyOf("native", "jit"));
    EXPECT_THAT(answer.reason, HasSubstr("newer than this tool's tables"));
  }
}

TEST(Compatibility, TheAdviceNamesEachBuildSystemsSetting) {
  const std::string flags = only("80") + " -gencode arch=compute_120,code=compute_120";
  EXPECT_THAT(ask("H100", "13.0", flags + " -o CMakeFiles/a.dir/a.o").advice,
              HasSubstr("CMAKE_CUDA_ARCHITECTURES to \"80-real;90;120-virtual\""));
  EXPECT_THAT(ask("H100", "13.0", flags + " -DTORCH_EXTENSION_NAME=a").advice,
              HasSubstr("TORCH_CUDA_ARCH_LIST=\"8.0;9.0;12.0+PTX\""));
  EXPECT_THAT(ask("H100", "11.4", only("80")).advice,
              AllOf(HasSubstr("code=compute_86"), HasSubstr("needs CUDA 11.8")));
  EXPECT_THAT(ask("RTX 3090", "11.0", only("86")).advice,
              AllOf(HasSubstr("CUDA 11.1 or newer"), HasSubstr("code=sm_80")));
}

TEST(Compatibility, TheSuggestedFlagsRepairEveryGpuThatAToolkitCanServe) {
  for (const ToolkitRelease& release : toolkitReleases())
    for (const GpuKind& kind : gpuKinds()) {
      const std::string newest = toString(release.architectures.back());
      CompileCommand command{
          .arguments = {"nvcc", "-gencode", "arch=compute_" + newest + ",code=sm_" + newest}};
      const Build build{.gpus = {{"gpu", {kind.capability}}}, .toolkit = release.version};
      llvm::append_range(command.arguments, flagsToAdd(build, command));
      const Observation result = judge(*recipeOf(command, build), build.gpus.front(), build).front();
      const bool isDropped = kind.capability < release.architectures.front().capability;
      EXPECT_EQ(result.verdict >= Verdict::Fails, isDropped)
          << toString(release.version) << " " << kind.capability;
    }
}

TEST(Compatibility, VirtualArchitecturesAreThoseTheSourceSees) {
  const auto virtuals = [](std::vector<std::string> arguments) {
    return virtualArchitectures(
        {.arguments = std::move(arguments), .compilerToolkit = ToolkitVersion{13, 0}});
  };
  EXPECT_THAT(virtuals({"nvcc"}), ElementsAre(Architecture{75}));
  EXPECT_THAT(virtuals({"nvcc", "-arch=sm_90a", "-gencode=arch=compute_80,code=sm_89"}),
              ElementsAre(Architecture{80}, Architecture{90}, Architecture{90, 'a'}));
}

TEST(Tables, AgreeWithEachOther) {
  forEachRow(cudaTable("gpus.tsv"), [](const TableRow& row) {
    const std::vector<Capability> capabilities = capabilitiesOfGpu(row["name"]);
    ASSERT_FALSE(capabilities.empty());
    EXPECT_EQ(capabilityName(capabilities.front()), row["compute_capability"].split('|').first.str())
        << row["name"].str();
    for (const Capability capability : capabilities) EXPECT_TRUE(gpuKind(capability)) << row["name"].str();
  });
  EXPECT_TRUE(std::ranges::is_sorted(gpuKinds(), {}, &GpuKind::capability));
  for (const GpuKind& kind : gpuKinds()) {
    EXPECT_TRUE(launchLimits(kind.capability, {13, 0})) << kind.capability;
    if (kind.example != "-") {
      EXPECT_THAT(capabilitiesOfGpu(kind.example), ElementsAre(kind.capability)) << kind.example.str();
    }
  }
  EXPECT_TRUE(std::ranges::is_sorted(toolkitReleases(), {}, &ToolkitRelease::version));
  for (const ToolkitRelease& release : toolkitReleases()) {
    EXPECT_TRUE(std::ranges::is_sorted(release.architectures));
    EXPECT_TRUE(release.knows(release.defaultArchitecture));
  }
}

TEST(Tables, GiveLaunchLimits) {
  EXPECT_EQ(launchLimits(90, {12, 0})->parameterBytes, 4096);
  EXPECT_EQ(launchLimits(90, {12, 1})->parameterBytes, 32764);
  EXPECT_EQ(launchLimits(90, {12, 1})->sharedBytesOptIn, 232448);
  EXPECT_FALSE(launchLimits(11, {6, 5})->verified);
  EXPECT_FALSE(launchLimits(150, {13, 0}));
}

TEST(Targets, NamesMatchWholeAndInAnySpelling) {
  std::vector<Capability> capabilities;
  for (const TargetGpu& gpu : resolveGpus(
           {"a10, A100", "rtx-4090", "NVIDIA A100-SXM4-40GB MIG 1g.5gb", "sm_90a", "7.5", "86", "4090"}))
    capabilities.push_back(gpu.capabilities.front());
  EXPECT_THAT(capabilities, ElementsAre(86, 80, 89, 80, 90, 75, 86, 89));
  EXPECT_THAT([] { resolveGpus({"RTX 4O90"}); },
              ThrowsMessage<UserError>(HasSubstr("did you mean 'RTX 4090'")));
  EXPECT_THROW(resolveGpus({""}), UserError);
}

} // namespace
} // namespace cuda_tidy

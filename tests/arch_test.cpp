#include "tests/support/builds.h"
#include "tool/arch/fatbins.h"

#include <gmock/gmock.h>
#include <llvm/Support/JSON.h>

namespace cuda_tidy {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class Arch : public testing::Test {
protected:
  Outcome arch(std::vector<std::string> arguments, const std::vector<std::string>& environment = {}) {
    arguments.insert(arguments.begin(), "arch");
    return scratch.run(arguments, environment);
  }

  std::vector<std::string> verdicts(std::vector<std::string> arguments,
                                    const std::vector<std::string>& environment = {}) {
    arguments.insert(arguments.begin(), "--format=json");
    const Outcome outcome = arch(arguments, environment);
    std::vector<std::string> found;
    const std::optional<llvm::json::Value> report = llvm::expectedToOptional(llvm::json::parse(outcome.out));
    if (!report) return {outcome.err};
    for (const llvm::json::Value& target : *report->getAsObject()->getArray("targets"))
      found.push_back(target.getAsObject()->getString("verdict")->str());
    return found;
  }

  bool succeeds(const std::vector<std::string>& command) { return scratch.execute(command).status == 0; }

  Scratch scratch;
};

TEST_F(Arch, JudgesFlagsForEachGpu) {
  EXPECT_THAT(verdicts({"--gpu=A100,H100,T4", "--toolkit=12.4", "--", "-arch=sm_80"}),
              ElementsAre("native", "jit", "fails"));
  EXPECT_THAT(
      verdicts({"--gpu=T4", "--toolkit=12.4", "--", "-arch=sm_80"}, {"NVCC_APPEND_FLAGS=-arch=sm_75"}),
      ElementsAre("native"));
  EXPECT_EQ(arch({"--gpu=H100", "--toolkit=12.4", "--", "-arch=sm_80"}).status, 0);
  const Outcome failing = arch({"--gpu=T4", "--toolkit=12.4", "--", "nvcc", "-arch=sm_80"});
  EXPECT_EQ(failing.status, 1);
  EXPECT_THAT(failing.out, AllOf(HasSubstr("fails"), HasSubstr("add -gencode arch=compute_75,code=sm_75")));
}

TEST_F(Arch, TakesItsTargetsFromTheSettings) {
  scratch.write(".cuda-tidy", "gpus: [T4, H100]\n");
  EXPECT_THAT(verdicts({"--toolkit=12.4", "--", "-arch=sm_90"}), ElementsAre("fails", "native"));
}

TEST_F(Arch, ListsGenerationsWithoutTargets) {
  if (arch({"--gpu=local", "--toolkit=12.4", "--"}).status != 2)
    GTEST_SKIP() << "this machine's GPU is the target";
  const Outcome outcome = arch({"--toolkit=12.4", "--", "-arch=sm_86"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("native    Ada"), HasSubstr("jit       Hopper"),
                                 HasSubstr("fails     Turing")));
  EXPECT_EQ(arch({"--toolkit=12.4", "--", "-arch=sm_35"}).status, 1);
}

TEST_F(Arch, ReadsThisMachineThroughEitherDriverLibrary) {
  const std::vector<std::string> arguments{"--gpu=local", "--toolkit=12.4", "--", "-arch=sm_80"};
  const Outcome withoutDriver = arch(arguments);
  if (withoutDriver.status != 2) GTEST_SKIP() << "this machine has a driver of its own";
  EXPECT_THAT(withoutDriver.err, HasSubstr("no NVIDIA GPU"));
  scratch.write("driver.c", R"(#include <string.h>
    int cuInit(unsigned flags) { return 0; }
    int cuDriverGetVersion(int* level) { *level = 12020; return 0; }
    int cuDeviceGetCount(int* count) { *count = 2; return 0; }
    int cuDeviceGet(int* device, int index) { *device = index; return 0; }
    int cuDeviceGetName(char* name, int size, int device) { strcpy(name, "Mock"); return 0; }
    int cuDeviceGetAttribute(int* value, int which, int device) { *value = which == 75 ? 9 : 0; return 0; }
    int nvmlInit_v2(void) { return 0; }
    int nvmlSystemGetDriverVersion(char* name, unsigned size) { strcpy(name, "550.54.14"); return 0; }
    int nvmlDeviceGetCount_v2(unsigned* count) { *count = 1; return 0; }
    int nvmlDeviceGetHandleByIndex_v2(unsigned index, void** device) { return 0; }
    int nvmlDeviceGetName(void* device, char* name, unsigned size) { strcpy(name, "Mock"); return 0; }
    int nvmlDeviceGetCudaComputeCapability(void* d, int* major, int* minor) { *major = 9; return *minor = 0; }
  )");
  if (!succeeds({"cc", "-shared", "-fPIC", "driver.c", "-o", "libcuda.so.1"})) GTEST_SKIP() << "needs cc";
  const std::vector<std::string> environment{"LD_LIBRARY_PATH=" + scratch.path()};
  EXPECT_THAT(verdicts(arguments, environment),
              ElementsAre("fails")); // CUDA 12.2's driver cannot read the PTX.
  EXPECT_THAT(verdicts({"--toolkit=12.4", "--", "-arch=native"}, environment), ElementsAre("native"));
  ASSERT_TRUE(succeeds({"mv", "libcuda.so.1", "libnvidia-ml.so.1"}));
  EXPECT_THAT(verdicts(arguments, environment), ElementsAre("jit"));
}

TEST_F(Arch, ADatabaseIsAsGoodAsItsWorstCommand) {
  scratch.write("one/flags.rsp", "-arch=sm_80");
  scratch.write("two/flags.rsp", "-arch=sm_90");
  scratch.write("one/a.cu", "");
  const std::string command = R"(", "file": "a.cu", "command": "nvcc --options-file flags.rsp -c a.cu"})";
  scratch.write("compile_commands.json",
                R"([{"directory": "one)" + command + R"(, {"directory": "two)" + command + "," +
                    databaseEntry(scratch, "b.cpp", "nvcc -arch=sm_52 -c b.cpp") + "]");
  EXPECT_THAT(verdicts({"--gpu=A100,H100", "--toolkit=12.4"}), ElementsAre("fails", "jit"));
  EXPECT_THAT(verdicts({"--gpu=A100", "--toolkit=12.4", "one"}), ElementsAre("native"));
}

TEST_F(Arch, BadInputNamesItsCause) {
  scratch.write("notes.txt", "text");
  const std::vector<std::pair<std::vector<std::string>, const char*>> cases{
      {{"--gpu=H100"}, "nothing to judge"},
      {{"--gpu=H1O0", "--"}, "did you mean 'H100'"},
      {{"--toolkit=new", "--"}, "such as 12.4"},
      {{"--toolkit=5.5", "--"}, "older than 6.0"},
      {{"--driver=12.4", "--"}, "Driver Version"},
      {{"--", "g++", "-O2"}, "compiles no device code"},
      {{"--", "--options-file", "gone.rsp"}, "gone.rsp"},
      {{"notes.txt"}, "cannot read 'notes.txt'"},
      {{CUDA_TIDY_BINARY}, "holds no device code"}};
  for (const auto& [arguments, message] : cases) {
    const Outcome outcome = arch(arguments);
    EXPECT_EQ(outcome.status, 2) << message;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

TEST_F(Arch, JudgesEachTranslationUnitOfALibrary) {
  scratch.write("a.cu", "__global__ void a() {}");
  scratch.write("b.cu", "__global__ void b() {}");
  if (!succeeds({"nvcc", "-c", "a.cu", "-gencode=arch=compute_80,code=sm_80"})) GTEST_SKIP() << "needs nvcc";
  writeToolkit(scratch, "cuda/include", 12040);
  EXPECT_THAT(arch({"--cuda-path=cuda", "a.o"}, {"PATH="}).err, HasSubstr("cuobjdump, which is not on PATH"));
  if (!succeeds({"cuobjdump", "--version"})) return;
  ASSERT_TRUE(succeeds({"nvcc", "-c", "b.cu", "-arch=sm_75"}) &&
              succeeds({"ar", "rc", "lib.a", "a.o", "b.o"}));
  EXPECT_THAT(verdicts({"--gpu=T4,A100,H100", "b.o"}), ElementsAre("native", "jit", "jit"));
  EXPECT_THAT(verdicts({"--gpu=T4,A100,H100", "lib.a"}), ElementsAre("fails", "jit", "fails"));
}

std::string listed(const std::string& kind, const std::string& target, const std::string& kernel = "") {
  return "\nFatbin " + kind + " code:\n====\narch = sm_" + target + "\ncode version = [9,0]\n" +
         (kernel.empty() ? "" : "symbols:\nSTT_FUNC         STB_GLOBAL STO_ENTRY      " + kernel + "\n");
}

std::vector<std::string> modulesOf(std::vector<Fatbin> fatbins, const std::string& listing) {
  EXPECT_TRUE(readListing(listing, fatbins));
  std::vector<std::string> modules;
  for (const Fatbin& module : loadedModules(fatbins)) modules.push_back(imagesOf({.images = module.images}));
  return modules;
}

TEST(Fatbins, AnEmptyLinkStubIsNoEvidence) {
  EXPECT_THAT(modulesOf({{.imageCount = 1}, {.imageCount = 2}, {.imageCount = 1}},
                        listed("elf", "75") + listed("elf", "90a", "a") + listed("ptx", "90") +
                            listed("ptx", "100f")),
              ElementsAre("sm_90a compute_90", "compute_100f"));
}

TEST(Fatbins, ADeviceLinkServesTheObjectsThatWentIntoIt) {
  const Fatbin object{.imageCount = 1, .relocatable = true};
  EXPECT_THAT(modulesOf({{.imageCount = 1}, {.imageCount = 1}, object, object},
                        listed("elf", "86", "linked") + listed("elf", "75", "whole") +
                            listed("elf", "80", "linked") + listed("elf", "90", "dropped")),
              ElementsAre("sm_75", "sm_80 sm_86", "sm_90"));
}

TEST(Fatbins, AListingThatMissesImagesIsRejected) {
  std::vector<Fatbin> fatbins{{.imageCount = 2}};
  EXPECT_FALSE(readListing(listed("elf", "80", "a"), fatbins));
}

} // namespace
} // namespace cuda_tidy

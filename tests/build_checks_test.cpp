#include "checks/build/build_findings.h"
#include "engine/support/sources.h"
#include "engine/support/text.h"
#include "tests/support/builds.h"
#include "tool/project/project.h"
#include "tool/project/targets.h"

#include <gmock/gmock.h>
#include <llvm/ADT/StringExtras.h>

namespace cuda_tidy {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

const std::string only80 = "-gencode arch=compute_80,code=sm_80";

class BuildChecks : public testing::Test {
protected:
  BuildChecks() {
    writeToolkit(scratch, "cuda/include", 12040);
    scratch.write("cuda/bin/nvcc", "");
  }

  void compile(const std::string& file, const std::string& flags, const std::string& nvcc = "cuda/bin/nvcc") {
    scratch.write(file, "");
    entries.push_back(databaseEntry(scratch, file, text("{0} {1} -c {2}", nvcc, flags, file)));
  }

  /// Each finding as "file:line severity: message | help". A file named host.cu has no device code.
  std::vector<std::string> findings(Cause cause, const TargetOptions& targets = {.gpus = {"H100"}}) {
    scratch.write("compile_commands.json", "[\n" + llvm::join(entries, ",\n") + "]");
    Sources sources;
    const Project project =
        loadProject({.paths = {scratch.path()}, .cudaPath = scratch.path("cuda")}, sources);
    Build build = describeBuild(targets, {}, project);
    for (const ProjectUnit& unit : project.units)
      build.units.push_back(
          {.command = &unit.command, .hasDeviceCode = !unit.command.file.ends_with("host.cu")});
    std::vector<std::string> lines;
    for (const Finding& finding : buildFindings(build, sources, cause))
      lines.push_back(text("{0}:{1} {2}: {3} | {4}", finding.location.file.substr(scratch.path().size() + 1),
                           sources.position(finding.location.file, finding.location.begin).line,
                           std::array{"remark", "warning", "error"}[static_cast<size_t>(finding.severity)],
                           finding.message, finding.help));
    return lines;
  }

  std::vector<std::string> hostFindings(const std::string& flags, const std::string& toolkit = "6.5") {
    entries.clear();
    compile("a.cu", flags);
    return findings(Cause::HostFlag, {.toolkit = toolkit});
  }

  Scratch scratch;
  std::vector<std::string> entries;
};

TEST_F(BuildChecks, FilesWithTheSameFlagsShareOneFindingOnTheFirstEntry) {
  compile("fine.cu", "-arch=sm_75 -gencode arch=compute_90,code=sm_90");
  compile("a.cu", only80 + " -DA");
  compile("b.cu", only80);
  EXPECT_THAT(
      findings(Cause::Flags, {.gpus = {"H100,A100,T4"}}),
      ElementsAre(
          AllOf(StartsWith("compile_commands.json:3 error: H100 (compute capability 9.0) or T4"),
                HasSubstr("add -gencode arch=compute_75,code=sm_75 -gencode arch=compute_90,code=sm_90")),
          HasSubstr("remark: there is no machine code for A100")));
}

TEST_F(BuildChecks, WhatEmbedsNothingIsExempt) {
  compile("host.cu", only80);
  compile("module.cu", only80 + " -ptx");
  compile("lto.cu", "-rdc=true -gencode arch=compute_90,code=[compute_90,lto_90]");
  compile("unknown.cu", only80 + " --options-file gone.rsp");
  EXPECT_THAT(findings(Cause::Flags), IsEmpty());
}

TEST_F(BuildChecks, EachCommandOfAFileIsJudged) {
  compile("a.cu", "-arch=sm_90");
  compile("a.cu", only80);
  EXPECT_THAT(findings(Cause::Flags), ElementsAre(HasSubstr("error: H100")));
}

TEST_F(BuildChecks, PointsAtTheCMakeLineThatMatchesTheFlags) {
  scratch.write("CMakeLists.txt", "project(a_80 CUDA)\r\n# set(CMAKE_CUDA_ARCHITECTURES 80)\r\n"
                                  "set_property(TARGET b PROPERTY CUDA_ARCHITECTURES 80 86)\r\n"
                                  "set(CMAKE_CUDA_ARCHITECTURES\r\n  80-real)\r\n");
  scratch.write("src/Makefile", "ARCH = sm_80\n");
  compile("src/a.cu", only80 + " -o CMakeFiles/a.dir/a.o");
  EXPECT_THAT(findings(Cause::Flags),
              ElementsAre(AllOf(StartsWith("CMakeLists.txt:4 error"), HasSubstr("\"80-real;90\""))));
}

TEST_F(BuildChecks, OtherNumbersOnALineAreNoTargets) {
  scratch.write("CMakeLists.txt",
                "message(\"arch 80\")\nset(GPU_TESTS ON TIMEOUT 80)\n"
                "set_target_properties(a PROPERTIES CUDA_ARCHITECTURES 80-real CUDA_STANDARD 20)\n");
  compile("a.cu", only80 + " -o CMakeFiles/a.dir/a.o");
  EXPECT_THAT(findings(Cause::Flags), ElementsAre(StartsWith("CMakeLists.txt:3 error")));
}

TEST_F(BuildChecks, AValueGivenToCMakeOverridesAConditionalDefault) {
  scratch.write("CMakeLists.txt", "if(NOT DEFINED X)\n  set(CMAKE_CUDA_ARCHITECTURES 80)\nendif()\n");
  scratch.write("CMakeCache.txt", "\nCMAKE_CUDA_ARCHITECTURES:UNINITIALIZED=80-real\n");
  compile("a.cu", only80 + " -o CMakeFiles/a.dir/a.o");
  EXPECT_THAT(findings(Cause::Flags), ElementsAre(StartsWith("compile_commands.json:2 error")));
}

TEST_F(BuildChecks, PointsAtTheMakefileLine) {
  scratch.write("Makefile", "all: a\nCXXFLAGS = -O2\nNVCCFLAGS = -O2 \\\n  " + only80 +
                                "\nNVCCFLAGS += -Xcompiler -m32\n");
  compile("a.cu", only80 + " -Xcompiler -m32");
  EXPECT_THAT(findings(Cause::Flags), ElementsAre(StartsWith("Makefile:4 error")));
  EXPECT_THAT(findings(Cause::HostFlag), ElementsAre(StartsWith("Makefile:5 error")));
}

TEST_F(BuildChecks, OnlyTheToolkitIsBlamedForRefusedFlags) {
  compile("host.cu", "-arch=sm_35");
  EXPECT_THAT(
      findings(Cause::Toolkit),
      ElementsAre(AllOf(HasSubstr("error: CUDA 12.4 cannot compile for sm_35"), HasSubstr("CUDA 11.8"))));
  EXPECT_THAT(findings(Cause::Flags), IsEmpty());
  EXPECT_THAT(findings(Cause::Toolkit, {.gpus = {"K80"}, .toolkit = "11.8"}), IsEmpty());
}

TEST_F(BuildChecks, ACompilerThatIsNotHereIsNotJudgedByOtherHeaders) {
  compile("a.cu", "-arch=sm_35", "/elsewhere/cuda-11.8/bin/nvcc");
  compile("b.cu", "-arch=sm_120", "/elsewhere/bin/nvcc");
  EXPECT_THAT(findings(Cause::Toolkit), IsEmpty());
}

TEST_F(BuildChecks, TheDriverIsJudgedOnlyWhenItIsKnown) {
  compile("a.cu", "-arch=sm_80");
  EXPECT_THAT(findings(Cause::Driver, {.gpus = {"H100"}, .driver = "535"}),
              ElementsAre(HasSubstr("error: only the PTX")));
  EXPECT_THAT(findings(Cause::Driver, {.gpus = {"A100"}, .driver = "535"}), IsEmpty());
  EXPECT_THAT(findings(Cause::Driver), IsEmpty());
}

TEST_F(BuildChecks, HostFlagsThatDisagreeWithNvccAreReported) {
  EXPECT_THAT(
      hostFindings("-Xcompiler \"-arch x86_64\" --no-align-double"),
      ElementsAre(AllOf(HasSubstr("too many resources requested"), HasSubstr("give nvcc itself -m64"))));
  EXPECT_THAT(hostFindings("-Xcompiler -Wall,-m32"),
              ElementsAre(AllOf(HasSubstr("error"), HasSubstr("itself -m32"))));
  EXPECT_THAT(hostFindings("-Xcompiler -m32", "12.4"), ElementsAre(HasSubstr("no 32-bit mode")));
  EXPECT_THAT(hostFindings("-m32 -Xcompiler -m64"), ElementsAre(HasSubstr("error")));
  EXPECT_THAT(hostFindings("-arch x86_64"), ElementsAre(AllOf(HasSubstr("names a GPU"), HasSubstr("-m64"))));
  EXPECT_THAT(findings(Cause::Toolkit), IsEmpty());
}

TEST(BuildChecksEndToEnd, EachCauseHasItsCheckAndAMissingTargetIsNoticed) {
  const Scratch scratch;
  scratch.write("a.cu", "__global__ void kernel() {}\n");
  EXPECT_THAT(scratch.findings({"--gpu=K80,T4,H100", "--toolkit=12.4", "--driver=535", "a.cu", "--",
                                "-arch=sm_80", "-Xcompiler=-m32"}),
              testing::UnorderedElementsAre("a.cu:1 arch-mismatch", "a.cu:1 driver-mismatch",
                                            "a.cu:1 host-arch-flag", "a.cu:1 toolkit-mismatch"));
  const Outcome withoutFlags = scratch.run({"--gpu=K80", "a.cu"});
  EXPECT_EQ(withoutFlags.status, 0);
  EXPECT_THAT(withoutFlags.err, HasSubstr("GPU compatibility was not checked"));
}

TEST_F(BuildChecks, HostFlagsThatAgreeAreQuiet) {
  for (const char* flags :
       {"-Xcompiler -m64", "-m32 -Xcompiler -m32", "-m64 -Xcompiler -arch -Xcompiler x86_64",
        "-Xcompiler -march=native", "-Xcompiler -m32,-m64", "-DX=-m32", "-Xlinker -m32"})
    EXPECT_THAT(hostFindings(flags), IsEmpty()) << flags;
}

} // namespace
} // namespace cuda_tidy

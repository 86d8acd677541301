#include "engine/support/text.h"
#include "tests/support/scratch.h"
#include "tool/project/local_gpus.h"
#include "tool/verify/judgement.h"
#include "tool/verify/verify.h"

#include <gmock/gmock.h>
#include <llvm/Support/Program.h>

namespace cuda_tidy {
namespace {

using testing::HasSubstr;
using testing::Not;

const Execution correct{.output = "all 4 values match the CPU reference\n"};
const Execution wrong{.output = "4 of 4 values differ from the CPU reference\n"};
const Execution reported{.status = 1, .output = "cudaMemcpy(a) failed: invalid argument\n"};

Experiment experimentWith(const Execution& before, const Execution& after) {
  return {.before = {.findings = {"unchecked-call"}, .run = before},
          .after = {.run = after},
          .fixed = {"unchecked-call"}};
}

TEST(Judgement, AFixtureMustBehaveAsPredicted) {
  Fixture fixture{.finds = {"unchecked-call"},
                  .before = "silently wrong",
                  .after = "reported error",
                  .reports = "cudaMemcpy"};
  Experiment experiment = experimentWith(wrong, reported);
  EXPECT_EQ(judgeFixture(fixture, experiment).kind, Judgement::Confirmed);
  EXPECT_EQ(judgeFixture(fixture, experimentWith(wrong, wrong)).exitStatus(), 1);
  EXPECT_EQ(judgeFixture(fixture, experimentWith(correct, reported)).exitStatus(), 1);
  fixture.reports = "cudaMalloc";
  EXPECT_THAT(judgeFixture(fixture, experiment).reason, HasSubstr("does not name 'cudaMalloc'"));
  experiment.after.findings = {"unchecked-call"};
  EXPECT_THAT(judgeFixture(fixture, experiment).reason, HasSubstr("still reports"));
  experiment.before.findings.clear();
  EXPECT_THAT(judgeFixture(fixture, experiment).reason, HasSubstr("did not report"));
}

TEST(Judgement, OnlyASymptomThatGoesAwayConfirmsAFix) {
  EXPECT_EQ(judgeProgram(experimentWith(correct, correct)).kind, Judgement::Unconfirmed);
  Experiment experiment = experimentWith(wrong, correct);
  EXPECT_EQ(judgeProgram(experiment).kind, Judgement::Unconfirmed);
  EXPECT_EQ(judgeProgram(experiment).exitStatus(), 0);
  experiment.before.sanitized = reported;
  experiment.after.sanitized = correct;
  EXPECT_EQ(judgeProgram(experiment).kind, Judgement::Confirmed);
  EXPECT_EQ(judgeProgram(experimentWith(reported, {.status = 1, .output = "another failure\n"})).kind,
            Judgement::Unconfirmed);
}

TEST(Verification, APatchKeepsItsTabs) {
  Verification verification;
  verification.programs.push_back({.name = "a.cu", .experiment = experimentWith(wrong, correct)});
  verification.programs.back().experiment.patch = "+\tCHECK(f());\x1b\n";
  std::string shown;
  llvm::raw_string_ostream out(shown);
  writeVerificationText(verification, out);
  EXPECT_THAT(shown, HasSubstr("+\tCHECK(f());<U+001B>\n"));
}

TEST(Judgement, AProgramMustSucceedOrReportItsFailure) {
  EXPECT_EQ(judgeProgram(experimentWith(reported, correct)).kind, Judgement::Confirmed);
  EXPECT_THAT(judgeProgram(experimentWith(wrong, reported)).reason, HasSubstr("now reported"));
  EXPECT_EQ(judgeProgram(experimentWith(reported, reported)).kind, Judgement::Refuted);
  EXPECT_EQ(judgeProgram(experimentWith(correct, {.end = Execution::End::Crashed})).kind, Judgement::Refuted);
  Experiment experiment = experimentWith(wrong, correct);
  experiment.after.sanitized = reported;
  EXPECT_EQ(judgeProgram(experiment).kind, Judgement::Refuted);
  experiment.before.build.status = 1;
  EXPECT_EQ(judgeProgram(experiment).exitStatus(), 2);
}

TEST(Process, TellsAnExitFromACrashAndATimeLimit) {
  const Scratch scratch;
  const auto run = [&](const char* script, unsigned seconds) {
    return execute({"sh", "-c", script}, scratch.path(), scratch.path("log"), seconds);
  };
  const Execution failed = run("pwd; echo oops >&2; exit 3", 0);
  EXPECT_EQ(failed.ending(), "exit 3");
  EXPECT_EQ(failed.output, scratch.path() + "\noops\n");
  EXPECT_EQ(run("kill -9 $$", 0).ending(), "crash");
  EXPECT_EQ(run("exec sleep 600", 1).ending(), "time limit");
}

TEST(VerifyUsage, NamesWhatIsWrong) {
  const Scratch scratch;
  scratch.write("a.cu", "");
  for (const auto& [arguments, cause] : std::vector<std::pair<std::vector<std::string>, std::string>>{
           {{"verify", "--fixture", "saxpy-all-fault"}, "did you mean 'saxpy-all-faults'"},
           {{"verify", "missing.cu"}, "not a source file"},
           {{"verify", "--gpu", "H100"}, "needs --build-only"},
           {{"verify", "a.cu", "--", "clang++"}, "builds with nvcc"}}) {
    const Outcome outcome = scratch.run(arguments);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }
}

class Verify : public testing::Test {
protected:
  void SetUp() override {
    const llvm::ErrorOr<std::string> found = llvm::sys::findProgramByName("nvcc");
    if (!found) GTEST_SKIP() << "nvcc is not on PATH";
    nvcc = *found;
  }

  /// Verifies one fixture with an nvcc that first runs the sed `script` on the fixed copy.
  Outcome sabotaged(const std::string& script, std::vector<std::string> arguments) {
    scratch.write(
        "bin/nvcc",
        text("#!/bin/sh\ncase $1 in */after/*) sed -i '{0}' \"$1\";; esac\nexec {1} \"$@\"\n", script, nvcc));
    EXPECT_EQ(scratch.execute({"chmod", "+x", "bin/nvcc"}).status, 0);
    arguments.insert(arguments.begin(), {"verify", "--fixture", "saxpy-wrong-direction"});
    return scratch.run(arguments, {text("PATH={0}:{1}", scratch.path("bin"), std::getenv("PATH"))});
  }

  Scratch scratch;
  std::string nvcc;
};

TEST_F(Verify, BuildsEveryFixtureWithoutClaimingSuccess) {
  const Outcome outcome = scratch.run({"verify", "--build-only"});
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr(text("{0} of {0} built. Nothing was run", allFixtures().size())));
}

TEST_F(Verify, RefutesAFixThatDoesNotBuild) {
  const Outcome outcome = sabotaged("s/DeviceToHost/Sideways/", {"--build-only"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("cudaMemcpySideways"));
}

TEST_F(Verify, BuildsACopyOfTheUsersProgram) {
  const std::string header = "inline void release(void* p) { cudaFree(p); }\n";
  scratch.write("my include/release.cuh", header);
  scratch.write("a.cu", "#include <release.cuh>\n__global__ void k() {}\nint main() { release(0); }\n");
  const Outcome outcome =
      scratch.run({"verify", "--build-only", "--gpu", "H100", "--format=json", "a.cu", "--", "-I",
                   "my include", "-gencode", "arch=compute_80,code=sm_80", "-o", "mine"});
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr(R"("verdict": "built")"));
  EXPECT_THAT(outcome.out, HasSubstr("code=sm_90"));
  EXPECT_THAT(outcome.out, HasSubstr("CUDA_CHECK(cudaFree(p))"));
  EXPECT_EQ(scratch.read("my include/release.cuh"), header);
  EXPECT_EQ(scratch.execute({"ls"}).out, "a.cu\nmy include\n");
}

TEST_F(Verify, DiagnosesAToolkitThatCannotBuildForTheGpu) {
  const Outcome outcome = scratch.run({"verify", "--build-only", "--gpu", "sm_20"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("2.0"));
}

TEST_F(Verify, FailsWithoutAGpu) {
  if (!localMachine().gpus.empty()) GTEST_SKIP() << "this machine has a GPU";
  const Outcome outcome = scratch.run({"verify"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.out, Not(HasSubstr("confirmed")));
  EXPECT_THAT(outcome.err, HasSubstr("no NVIDIA GPU"));
}

TEST_F(Verify, ConfirmsEveryFixtureOnTheGpuButNotASabotagedFix) {
  if (localMachine().gpus.empty()) GTEST_SKIP() << "this machine has no GPU";
  const Outcome outcome = scratch.run({"verify"});
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  EXPECT_EQ(sabotaged("s/DeviceToHost/HostToDevice/", {}).status, 1);
}

} // namespace
} // namespace cuda_tidy

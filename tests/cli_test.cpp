#include "checks/check.h"
#include "engine/support/text.h"
#include "tests/support/scratch.h"
#include "tool/project/files.h"
#include "tool/report/check_page.h"

#include <gmock/gmock.h>

#include <filesystem>

namespace cuda_tidy {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::UnorderedElementsAre;

class Cli : public testing::Test {
protected:
  Cli() {
    scratch.write("bad.cu", "void f(void* p) { cudaFree(p); }\n");
    scratch.write("good.cu", "void g(void* p) { cudaFree(p); } // NOLINT(unchecked-call)\n");
  }
  Scratch scratch;
};

TEST_F(Cli, ExitStatusTellsFindingsFromClean) {
  EXPECT_EQ(scratch.run({"good.cu"}).status, 0);
  EXPECT_EQ(scratch.run({"bad.cu"}).status, 1);
  EXPECT_EQ(scratch.run({"bad.cu", "--exit-zero"}).status, 0);
}

TEST_F(Cli, AFailedFileIsNeverClean) {
  std::string endless = "#define M0\n";
  for (int n = 0; n < 60; ++n) endless += text("#define M{0} M{1} M{1}\n", n + 1, n);
  scratch.write("hangs.cu", endless + "M60\n");
  const Outcome outcome =
      scratch.run({"hangs.cu", "--exit-zero", "--quiet", "--time-limit=1", "--checks=-incomplete-analysis"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("hangs.cu could not be analysed"));
}

TEST_F(Cli, BadUsageIsStatus2WithTheCause) {
  const std::pair<std::vector<std::string>, std::string> cases[] = {
      {{"--fromat=json"}, "did you mean '--format'?"},
      {{"--format=xml"}, "xml"},
      {{"-j", "many"}, "many"},
      {{"--time-limit=0"}, "--time-limit"},
      {{"--checks"}, "--checks"},
      {{"--prune-baseline"}, "needs --baseline"},
      {{"absent.cu"}, "absent.cu"},
      {{"explain", "unchecked-cal"}, "did you mean 'unchecked-call'?"}};
  for (const auto& [arguments, message] : cases) {
    const Outcome outcome = scratch.run(arguments);
    EXPECT_EQ(outcome.status, 2) << arguments.front();
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_EQ(outcome.out, "");
  }
}

TEST_F(Cli, FindingsGoToStdoutAndTheSummaryToStderr) {
  const Outcome outcome = scratch.run({});
  EXPECT_THAT(outcome.out, HasSubstr("bad.cu:1:19: warning: "));
  EXPECT_THAT(outcome.err, HasSubstr("Checked 2 files: 1 warning; 1 hidden by NOLINT.\n"));
  EXPECT_EQ(scratch.run({"--quiet"}).err, "");
}

TEST_F(Cli, ColourIsOffInAPipeUnlessAskedFor) {
  EXPECT_THAT(scratch.run({"bad.cu"}).out, Not(HasSubstr("\033")));
  EXPECT_THAT(scratch.run({"bad.cu", "--color=always"}).out, HasSubstr("\033["));
}

TEST_F(Cli, OptionsTakeOneValueEachAndMayRepeat) {
  scratch.write("flag.cu", "#if A + B == 2\nvoid f(void* p) { cudaFree(p); }\n#endif\n");
  EXPECT_THAT(scratch.findings({"--checks", "-*", "--checks", "unchecked-call", "--extra-arg", "-DA", "-j1",
                                "-j2", "--gpu", "H100,A100", "flag.cu", "--", "-DB"}),
              ElementsAre("flag.cu:2 unchecked-call"));
}

TEST_F(Cli, OnlyTheFirstWordNamesASubcommand) {
  scratch.write("arch/a.cu", scratch.read("bad.cu"));
  EXPECT_THAT(scratch.findings({"good.cu", "arch"}), ElementsAre("arch/a.cu:1 unchecked-call"));
}

TEST_F(Cli, StatisticsCountEachCheck) {
  EXPECT_THAT(scratch.run({"--statistics"}).out, ContainsRegex("check\n +1 +1 +[01]  unchecked-call\n$"));
}

TEST_F(Cli, AFullDiskIsAnError) {
  const Outcome outcome = scratch.execute({"sh", "-c", "\"$0\" bad.cu >/dev/full", CUDA_TIDY_BINARY});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("cannot write the output"));
}

TEST_F(Cli, ExplainListsAndShowsEveryCheck) {
  const std::string list = scratch.run({"explain"}).out;
  for (const Check& check : allChecks()) {
    EXPECT_THAT(list, HasSubstr(std::string(check.summary)));
    EXPECT_EQ(scratch.run({"explain", std::string(check.name)}).out, checkPage(check));
  }
}

TEST_F(Cli, HelpManPageAndCompletionsKnowTheOptions) {
  EXPECT_THAT(scratch.run({"--help"}).out,
              ContainsRegex("--format NAME +How to print the findings: text, json"));
  EXPECT_THAT(scratch.run({"--version"}).out, "cuda-tidy " CUDA_TIDY_VERSION "\n");
  EXPECT_THAT(scratch.run({"generate", "man"}).out, HasSubstr(R"(\-\-write\-baseline FILE)"));
  EXPECT_THAT(scratch.run({"generate", "zsh"}).out, HasSubstr("'--write-baseline=["));
  EXPECT_THAT(scratch.run({"generate", "fish"}).out, HasSubstr("-l write-baseline -r -F"));
}

TEST_F(Cli, BashCompletes) {
  scratch.write("completion", scratch.run({"generate", "bash"}).out);
  const auto complete = [&](const std::string& words) {
    return scratch
        .execute({"bash", "-c",
                  ". ./completion; COMP_WORDS=(cuda-tidy " + words +
                      "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _cuda_tidy; echo -n ${COMPREPLY[*]}"})
        .out;
  };
  EXPECT_EQ(complete("--form"), "--format");
  EXPECT_EQ(complete("--format = s"), "sarif");
  EXPECT_EQ(complete("expl"), "explain");
  EXPECT_EQ(complete("explain memcpy-d"), "memcpy-direction");
  EXPECT_EQ(complete("-q goo"), "good.cu");
}

TEST(Docs, CheckPagesAreCurrent) {
  const Scratch scratch;
  std::filesystem::copy(CUDA_TIDY_SOURCE_DIR "/docs/checks", scratch.path());
  const auto pages = checkPageFiles();
  for (const auto& [name, contents] : pages)
    EXPECT_TRUE(scratch.read(name) == contents) << name << " is outdated: run `make docs`";
  EXPECT_EQ(childrenOf(scratch.path()).size(), pages.size()) << "run `make docs`";
}

TEST(Example, HasOneFaultOfEachCoreKindWhereverItIs) {
  const Scratch scratch;
  std::filesystem::copy(CUDA_TIDY_SOURCE_DIR "/compile_commands_example", scratch.path(),
                        std::filesystem::copy_options::recursive);
  EXPECT_THAT(scratch.findings(),
              UnorderedElementsAre(HasSubstr(" arch-mismatch"), "src/count.cu:10 unchecked-launch",
                                   "src/main.cu:17 unchecked-call", "src/main.cu:21 memcpy-direction"));
}

} // namespace
} // namespace cuda_tidy

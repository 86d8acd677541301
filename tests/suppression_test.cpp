#include "tests/support/findings.h"
#include "tests/support/scratch.h"
#include "tool/report/suppression.h"

#include <gmock/gmock.h>

namespace cuda_tidy {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// The lines whose planted findings are still reported.
std::vector<uint32_t> reportedLines(const std::string& code) {
  Sources sources(UnsavedFiles{{"/a.cu", code}});
  std::vector<Finding> findings = plantedFindings(sources, "/a.cu");
  removeSuppressed(findings, sources);
  std::vector<uint32_t> lines;
  for (const Finding& finding : findings)
    lines.push_back(sources.position("/a.cu", finding.location.begin).line);
  return lines;
}

TEST(Suppression, HidesWhatTheListNames) {
  for (const char* comment : {"// NOLINT", "/* NOLINT */", "//NOLINT: a reason (see above)", "// NOLINT(*)",
                              "// NOLINT(unchecked-call)", "// NOLINT(other, unchecked-*): why",
                              "// NOLINT (unchecked-call)", "// NOLINT(other) NOLINT(unchecked-call)"})
    EXPECT_THAT(reportedLines(std::string("fault; ") + comment + "\nfault;"), ElementsAre(2)) << comment;
}

TEST(Suppression, HidesNothingElse) {
  for (const char* rest :
       {"// NOLINT()", "// NOLINT(other)", "// NOLINT (other)", "// NOLINT(-other)",
        "// NOLINT(unchecked-call", "// NOLINT([)", "// NOLINTER", "// MY_NOLINT", "// nolint",
        R"(puts("// NOLINT");)", R"x(puts(R"(" // NOLINT)");)x", "int NOLINT;"})
    EXPECT_THAT(reportedLines(std::string("fault; ") + rest), ElementsAre(1)) << rest;
}

TEST(Suppression, SeesCommentsAfterTrickyLiterals) {
  EXPECT_THAT(reportedLines("fault('\"', 1'000); // NOLINT\n#error don't\nfault; // caf\xE9 NOLINT"),
              IsEmpty());
}

TEST(Suppression, NextLineWithEveryLineEnd) {
  for (const std::string end : {"\n", "\r\n", "\r"})
    EXPECT_THAT(reportedLines("\xEF\xBB\xBF"
                              "fault; // NOLINTNEXTLINE" +
                              end + "fault;" + end + "fault;"),
                ElementsAre(1, 3));
  EXPECT_THAT(reportedLines("/* NOLINTNEXTLINE: a long\n reason */\nfault;"), IsEmpty());
}

TEST(Suppression, BlocksNest) {
  EXPECT_THAT(reportedLines("// NOLINTBEGIN(other)\nfault;\n// NOLINTBEGIN(a, unchecked-call)\nfault;\n"
                            "// NOLINTEND(unchecked-call,a)\nfault;\n// NOLINTEND(other)\n"),
              ElementsAre(2, 6));
}

TEST(Suppression, UnpairedBlockHidesNothing) {
  EXPECT_THAT(reportedLines("// NOLINTBEGIN\nfault;\n"), ElementsAre(2));
  EXPECT_THAT(reportedLines("// NOLINTBEGIN(unchecked-call)\nfault;\n// NOLINTEND\n"), ElementsAre(2));
}

TEST(Suppression, CountsInAMacrosDefinitionAndOnACallsLastLine) {
  Sources sources(
      UnsavedFiles{{"/a.h", "#define M call() /* NOLINT */\n"}, {"/a.cu", "M;\nf(1,\n  2); // NOLINT\n"}});
  std::vector<Finding> findings{
      {.check = "x", .location = locate(sources, "/a.cu", "M"), .spelling = locate(sources, "/a.h", "call")},
      {.check = "x", .location = locate(sources, "/a.cu", "f(1,\n  2)")}};
  EXPECT_EQ(removeSuppressed(findings, sources), 2U);
}

TEST(Suppression, MalformedAndUnusedOnesAreReportedIfTheyAreOurs) {
  const Scratch scratch;
  scratch.write("a.cu",
                "// NOLINTBEGIN(unchecked-launch)\n"
                "// NOLINT(unchecked-cal)\n"
                "// NOLINT(memcpy-direction\n"
                "// NOLINT(unchecked-call)\n"
                "// NOLINTEND(bugprone-macro-parentheses) NOLINT(other) NOLINT(-unchecked-call) NOLINTEND\n"
                "void f(void* p) { cudaFree(p); } // NOLINT(unchecked-*)\n");
  EXPECT_THAT(scratch.findings(),
              ElementsAre("a.cu:1 bad-suppression", "a.cu:2 bad-suppression", "a.cu:3 bad-suppression"));
  EXPECT_THAT(scratch.findings({"--checks=-bad-suppression,unused-suppression"}),
              ElementsAre("a.cu:4 unused-suppression"));
  EXPECT_THAT(scratch.findings({"--checks=-*,unused-suppression"}), IsEmpty());
}

} // namespace
} // namespace cuda_tidy

#include "engine/support/error.h"
#include "tests/support/scratch.h"
#include "tool/project/settings.h"

#include <gmock/gmock.h>

namespace cuda_tidy {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class SettingsFile : public testing::Test {
protected:
  Settings read(const std::string& yaml, const std::string& checks = "", const std::string& file = "a.cu") {
    scratch.write(".cuda-tidy", yaml);
    return SettingsTree(checks).of(scratch.path(file));
  }
  std::string errorOf(const std::string& yaml, const std::string& checks = "") {
    try {
      read(yaml, checks);
    } catch (const UserError& error) {
      return error.what();
    }
    return "accepted";
  }
  Scratch scratch;
};

// Every later release must read this file the same way.
TEST_F(SettingsFile, ReadsEveryKey) {
  const Settings settings = read("checks: -unchecked-launch\n"
                                 "gpus: [H100, RTX 4090, 8.0]\n"
                                 "exclude: [third_party]\n"
                                 "per-path-ignores:\n  tests/: [unchecked-*]\n"
                                 "baseline: lint/known.json\n"
                                 "launch-check: immediate\n"
                                 "pageable-memory-access: true\n"
                                 "functions:\n  pool::allocate: cudaMalloc\n"
                                 "checkers:\n  - CHECK\n"
                                 "inherit: false\n");
  EXPECT_FALSE(settings.enables("unchecked-launch"));
  EXPECT_THAT(settings.gpus, ElementsAre("H100", "RTX 4090", "8.0"));
  EXPECT_TRUE(settings.excludes(scratch.path("third_party/a.cu")));
  EXPECT_FALSE(settings.reports("unchecked-call", scratch.path("tests/a.cu")));
  EXPECT_TRUE(settings.reports("memcpy-direction", scratch.path("tests/a.cu")));
  EXPECT_TRUE(settings.reports("unchecked-call", scratch.path("src/a.cu")));
  EXPECT_EQ(settings.baseline, scratch.path("lint/known.json"));
  EXPECT_EQ(settings.options.launchCheck, LaunchCheck::Immediate);
  EXPECT_TRUE(settings.options.pageableMemoryAccess);
  EXPECT_EQ(settings.options.functions.at(0).text, "cudaMalloc");
  EXPECT_THAT(settings.options.checkers, ElementsAre("CHECK"));
}

TEST_F(SettingsFile, TakesAnyWayOfWritingIt) {
  for (const char* yaml : {"\xEF\xBB\xBFgpus: H100, A100\r\n", "# caf\xE9\ngpus: [H100, A100]",
                           "---\ngpus:\n  - H100\n  - 'A100'\n...\n", "exclude:\ngpus: >\n  H100,\n  A100\n"})
    EXPECT_THAT(read(yaml).gpus, ElementsAre("H100", "A100")) << yaml;
  for (const char* yaml : {"", "# nothing\n", "---\n"}) EXPECT_TRUE(read(yaml).enables("unchecked-call"));
}

TEST_F(SettingsFile, PlacesMistakesAndSuggests) {
  EXPECT_THAT(errorOf("\nchekcs: x"),
              HasSubstr(".cuda-tidy:2:1: unknown setting 'chekcs'; did you mean 'checks'?"));
  EXPECT_THAT(errorOf("checks: [unchecked-cal]"),
              HasSubstr(":1:10: no check matches 'unchecked-cal'; did you mean 'unchecked-call'?"));
  EXPECT_THAT(errorOf("", "-unchecked-cal"), HasSubstr("did you mean 'unchecked-call'?"));
  EXPECT_THAT(errorOf("gpus: RTX 409"), HasSubstr("did you mean"));
  EXPECT_THAT(errorOf("functions: {f: cudaMaloc}"), HasSubstr("'cudaMaloc'"));
  EXPECT_THAT(errorOf("launch-check: soon"), HasSubstr("expected eventual or immediate, not 'soon'"));
  EXPECT_THAT(errorOf("gpus: H100\ngpus: A100"), HasSubstr("'gpus' is given twice"));
  EXPECT_THAT(errorOf("exclude: [*.cu]"), HasSubstr("needs quotes"));
  EXPECT_THAT(errorOf("exclude: ['a[']"), HasSubstr("bad pattern"));
  EXPECT_THAT(errorOf("- checks"), HasSubstr("key: value"));
  EXPECT_THAT(errorOf("gpus: [H100"), HasSubstr(".cuda-tidy:1:"));
  EXPECT_THAT(errorOf("gpus: " + std::string(100'000, '[')), HasSubstr(".cuda-tidy:1:"));
  EXPECT_THAT(errorOf(std::string("\xFF\xFEg\0p\0", 6)), HasSubstr("not UTF-8"));
}

TEST_F(SettingsFile, LastGlobWinsAndTheCommandLineComesLast) {
  const Settings settings = read("checks: '-*,unchecked-*'", "-unchecked-call");
  EXPECT_TRUE(settings.enables("unchecked-launch"));
  EXPECT_FALSE(settings.enables("unchecked-call"));
  EXPECT_FALSE(settings.enables("memcpy-direction"));
}

TEST_F(SettingsFile, OnlyItsNameTurnsOffIncompleteAnalysis) {
  const Settings settings = read("checks: -*\nper-path-ignores: {a.cu: '*'}");
  EXPECT_TRUE(settings.reports("incomplete-analysis", scratch.path("a.cu")));
  EXPECT_FALSE(read("checks: -incomplete-analysis").enables("incomplete-analysis"));
}

TEST_F(SettingsFile, TheNearestAppliesAloneUnlessItInherits) {
  const std::string top = "gpus: H100\nchecks: -unchecked-call\nexclude: sub/old.cu";
  scratch.write("sub/.cuda-tidy", "gpus: A100");
  EXPECT_TRUE(read(top, "", "sub/deep/a.cu").enables("unchecked-call"));
  scratch.write("sub/.cuda-tidy", "gpus: A100\ninherit: true");
  const Settings settings = read(top, "", "sub/deep/a.cu");
  EXPECT_FALSE(settings.enables("unchecked-call"));
  EXPECT_TRUE(settings.excludes(scratch.path("sub/old.cu")));
  EXPECT_THAT(settings.gpus, ElementsAre("A100"));
}

TEST(PathGlob, MatchesBelowItsFolder) {
  const auto matches = [](const char* pattern, const std::string& file) {
    return PathGlob(pattern, "/p [1]").matches("/p [1]/" + file);
  };
  EXPECT_TRUE(matches("vendor", "a/vendor/b/c.cu"));
  EXPECT_FALSE(matches("vendor", "vendored/c.cu"));
  EXPECT_FALSE(matches("/vendor", "a/vendor/c.cu"));
  EXPECT_TRUE(matches("./vendor/", "vendor/c.cu"));
  EXPECT_FALSE(matches("src/gen", "a/src/gen/c.cu"));
  EXPECT_TRUE(matches("*_test.cu", "a/b_test.cu"));
  EXPECT_FALSE(matches("*.cu", "a.cuh"));
  EXPECT_TRUE(matches("**/gen/*.{cu,cuh}", "gen/a.cuh"));
  EXPECT_TRUE(matches("src/**/a.cu", "src/a.cu"));
  EXPECT_TRUE(matches("src/**/a.cu", "src/x/y/a.cu"));
  EXPECT_TRUE(matches("src/**", "src/x/a.cu"));
  EXPECT_FALSE(PathGlob("*", "/p").matches("/q/a.cu"));
}

} // namespace
} // namespace cuda_tidy

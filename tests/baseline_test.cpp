#include "tests/support/scratch.h"

#include <gmock/gmock.h>

#include <filesystem>

namespace cuda_tidy {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class BaselineFile : public testing::Test {
protected:
  BaselineFile() {
    scratch.write("a.cu", "#include \"c.cuh\"\nvoid a(void* p) {\n  cudaFree(p);\n}\n");
    scratch.write("b.cu", "void b(void* p) {\n  cudaFree(p);\n}\n");
    scratch.write("c.cuh", "inline void c(void* p) {\n  cudaFree(p);\n}\n");
    EXPECT_EQ(scratch.run({"--write-baseline", "known.json"}).status, 0);
  }
  /// Prunes, and returns the files that still have entries.
  std::string filesAfterPruning(std::vector<std::string> arguments) {
    arguments.insert(arguments.end(), {"--baseline", "known.json", "--prune-baseline"});
    EXPECT_THAT(scratch.run(arguments).err, HasSubstr("the baseline now holds"));
    std::string files;
    for (const std::string file : {"a.cu", "b.cu", "c.cuh"})
      if (scratch.read("known.json").find(file) != std::string::npos) files += file[0];
    return files;
  }
  Scratch scratch;
};

// Every later release must read this file the same way.
TEST_F(BaselineFile, Version1) {
  EXPECT_EQ(scratch.read("known.json"), R"json({"version": 1, "baseline": [
  {"file":"a.cu","function":"a","check":"unchecked-call","code":"cudaFree(p);","count":1},
  {"file":"b.cu","function":"b","check":"unchecked-call","code":"cudaFree(p);","count":1},
  {"file":"c.cuh","function":"c","check":"unchecked-call","code":"cudaFree(p);","count":1}
]}
)json");
  const Outcome outcome = scratch.run({"--baseline", "known.json"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("3 hidden by the baseline"));
}

TEST_F(BaselineFile, SurvivesMovedLinesAndShowsOnlyWhatIsNew) {
  scratch.write("b.cu",
                "void fresh(void* p) { cudaFree(p); }\r\n\r\nvoid b(void* p) {\r\n"
                "\tcudaFree( p ); // caf\xE9\r\n\tcudaMalloc(&p, 1); // NOLINT\r\n\tcudaFree(p);\r\n}\r\n");
  EXPECT_THAT(scratch.findings({"--baseline", "known.json"}),
              ElementsAre("b.cu:1 unchecked-call", "b.cu:6 unchecked-call"));
}

TEST_F(BaselineFile, AppliesThroughTheSettingsFromAnyFolder) {
  scratch.write(".cuda-tidy", "baseline: known.json\n");
  std::filesystem::rename(scratch.path(), scratch.path("../moved"));
  std::filesystem::create_directory(scratch.path());
  EXPECT_THAT(scratch.findings({"../moved"}), IsEmpty());
  EXPECT_EQ(scratch.findings({"../moved", "--no-baseline"}).size(), 3U);
}

TEST_F(BaselineFile, PrunesOnlyWhatWasChecked) {
  scratch.write("a.cu", "#include \"c.cuh\"\n");
  scratch.write("b.cu", "void b();\n");
  scratch.write("c.cuh", "void c();\n");
  EXPECT_EQ(filesAfterPruning({"--checks=-unchecked-call"}), "abc");
  EXPECT_EQ(filesAfterPruning({"a.cu"}), "bc");
  EXPECT_EQ(filesAfterPruning({}), "");
}

TEST_F(BaselineFile, PruningForgetsDeletedFilesButNotBrokenOnesAndAddsNothing) {
  std::filesystem::remove(scratch.path("b.cu"));
  scratch.write("a.cu", "#include \"c.cuh\"\n#include <missing.h>\n");
  EXPECT_EQ(filesAfterPruning({}), "ac");
  EXPECT_THAT(scratch.read("known.json"), Not(HasSubstr("incomplete-analysis")));
}

TEST_F(BaselineFile, WritingForOneFileKeepsTheOthers) {
  const std::string before = scratch.read("known.json");
  EXPECT_EQ(scratch.run({"b.cu", "--write-baseline", "known.json"}).status, 0);
  EXPECT_EQ(scratch.read("known.json"), before);
}

TEST_F(BaselineFile, AFindingOnTheBuildIsKnownFromAnyFileAndPrunedOnlyWithTargets) {
  for (const std::string name : {"k1.cu", "k2.cu"}) scratch.write(name, "static __global__ void k() {}\n");
  const auto holdsIt = [&] { return scratch.read("known.json").find("arch-mismatch") != std::string::npos; };
  EXPECT_EQ(scratch.run({"--gpu=A100", "--write-baseline=known.json", "--", "-arch=sm_90"}).status, 0);
  EXPECT_THAT(scratch.findings({"--gpu=A100", "--baseline=known.json", "k2.cu", "--", "-arch=sm_90"}),
              IsEmpty());
  filesAfterPruning({});
  EXPECT_TRUE(holdsIt());
  EXPECT_EQ(scratch.run({"--gpu=A100", "--write-baseline=known.json", "--", "-arch=sm_80"}).status, 0);
  EXPECT_FALSE(holdsIt());
}

TEST_F(BaselineFile, NeverOverwritesAnotherKindOfFile) {
  const std::string source = scratch.read("b.cu");
  const Outcome outcome = scratch.run({"--write-baseline", "b.cu"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("b.cu is not a baseline"));
  EXPECT_EQ(scratch.read("b.cu"), source);
}

TEST_F(BaselineFile, BadOnesAreErrors) {
  const std::pair<std::string, std::string> cases[] = {
      {R"({"version": 2})", "needs a newer cuda-tidy"},
      {R"({"version": 1, "baseline": [{"file": 3}]})", "baseline[0].file"},
      {R"({"version": 1, "base)", "is not a baseline"},
      {std::string(100'000, '['), "nested too deeply"}};
  for (const auto& [contents, message] : cases) {
    scratch.write("known.json", contents);
    const Outcome outcome = scratch.run({"--baseline", "known.json"});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
  EXPECT_THAT(scratch.run({"--baseline", "absent.json"}).err, HasSubstr("cannot read the baseline"));
}

} // namespace
} // namespace cuda_tidy

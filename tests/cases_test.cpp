// Each .cu file under tests/cases is linted alone, and must get exactly the findings that it marks
// (tests/support/marks.h), from facts that pass the verifier. A line `// flags: ...` adds compiler flags
// (@DATA@ is tests/data), and
// `// settings: ...` is a line of .cuda-tidy. The examples on the checks' pages run here too.

#include "checks/check.h"
#include "engine/support/text.h"
#include "tests/support/marks.h"
#include "tests/support/scratch.h"

#include <gmock/gmock.h>
#include <llvm/ADT/StringExtras.h>

#include <filesystem>

namespace cuda_tidy {
namespace {

using testing::Contains;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::Pair;
using testing::UnorderedElementsAreArray;

constexpr const char* casesFolder = CUDA_TIDY_SOURCE_DIR "/tests/cases";
constexpr const char* dataFolder = CUDA_TIDY_SOURCE_DIR "/tests/data";

std::vector<std::string> caseFiles() {
  std::vector<std::string> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(casesFolder))
    if (entry.path().extension() == ".cu") files.push_back(entry.path().lexically_relative(casesFolder));
  std::ranges::sort(files);
  return files;
}

std::string testName(const testing::TestParamInfo<std::string>& info) {
  std::string name = info.param;
  std::ranges::replace_if(name, [](char letter) { return !llvm::isAlnum(letter); }, '_');
  return name;
}

class Case : public testing::TestWithParam<std::string> {};

TEST_P(Case, GetsExactlyItsMarkedFindings) {
  const Scratch scratch;
  std::filesystem::copy_file(std::filesystem::path(casesFolder) / GetParam(), scratch.path("case.cu"));
  const std::string source = scratch.read("case.cu");
  std::vector<std::string> arguments{"--format=json", "--dump=facts", "case.cu", "--",
                                     "-std=c++17",    "-arch=sm_90"};
  std::string settings;
  for (const llvm::StringRef line : llvm::split(source, '\n')) {
    for (llvm::StringRef flag : llvm::split(line.split("// flags: ").second, ' ')) {
      const std::string folder = flag.consume_front("@DATA@") ? dataFolder : "";
      if (!flag.empty()) arguments.push_back(folder + flag.str());
    }
    if (line.starts_with("// settings: ")) settings += line.split(": ").second.str() + "\n";
  }
  scratch.write(".cuda-tidy", settings);
  const Outcome outcome = scratch.run(arguments);
  const auto found = findingsIn(outcome);
  EXPECT_THAT(llvm::to_vector_of<std::string>(llvm::make_first_range(found)),
              UnorderedElementsAreArray(markedFindings("case.cu", source)));
  for (const Mark& mark : marksIn("case.cu", source)) {
    if (mark.words.empty()) continue;
    EXPECT_THAT(found, Contains(Pair(mark.finding, HasSubstr(mark.words))));
  }
  for (const Mark& miss : marksIn("case.cu", source, "known-miss"))
    EXPECT_THAT(found, Not(Contains(testing::Key(miss.finding))))
        << "this is found now; mark it with 'expect'";
  EXPECT_EQ(llvm::StringRef(outcome.err).split("invalid facts").second.split('\n').first, "");
}

INSTANTIATE_TEST_SUITE_P(Annotated, Case, testing::ValuesIn(caseFiles()), testName);

TEST(Pages, ExamplesDoWhatTheySay) {
  for (const Check& check : allChecks()) {
    for (llvm::StringRef block : llvm::drop_begin(llvm::split(check.page, "```cuda "))) {
      const auto [verdict, code] = block.split("```").first.split('\n');
      SCOPED_TRACE(code.str());
      const Scratch scratch;
      scratch.write("example.cu", code.str());
      const std::vector<std::string> found = scratch.findings(
          {text("--checks={0}", check.name), "example.cu", "--", "-std=c++17", "-arch=sm_75"});
      if (verdict == "bad")
        EXPECT_THAT(found, Contains(EndsWith(text(" {0}", check.name))));
      else
        EXPECT_THAT(found, IsEmpty()) << check.name;
    }
  }
}

} // namespace
} // namespace cuda_tidy

// --gtest_random_seed=N tries other programs.

#include "tests/support/generator.h"
#include "tests/support/marks.h"
#include "tests/support/scratch.h"

#include <gtest/gtest.h>
#include <llvm/ADT/SetOperations.h>

#include <set>

namespace cuda_tidy {
namespace {

constexpr int programCount = 400;

/// The function that `finding` lies in, up to its line.
std::string codeBefore(llvm::StringRef finding, llvm::StringRef source) {
  size_t line = 0;
  finding.split(':').second.consumeInteger(10, line);
  const auto lines = llvm::to_vector(llvm::split(source, '\n'));
  const std::string before = llvm::join(llvm::ArrayRef(lines).take_front(line), "\n");
  return before.substr(before.rfind("\nvoid ", before.size()) + 1);
}

class GeneratedPrograms : public testing::TestWithParam<Style> {};

// Every style has the same faults planted, so none of them changes a finding.
TEST_P(GeneratedPrograms, GetExactlyThePlantedFindings) {
  const Scratch scratch;
  const std::string source = generatePrograms(GTEST_FLAG_GET(random_seed), programCount, GetParam());
  scratch.write("a.cu", source);
  const auto setOf = [](const std::vector<std::string>& all) { return std::set(all.begin(), all.end()); };
  const std::set planted = setOf(markedFindings("a.cu", source));
  const std::set found = setOf(scratch.findings({"a.cu", "--", "-std=c++17"}));
  EXPECT_GT(planted.size(), programCount / 5U);
  for (const std::string& finding : llvm::set_difference(planted, found))
    ADD_FAILURE() << "missed " << finding << "\n" << codeBefore(finding, source);
  for (const std::string& finding : llvm::set_difference(found, planted))
    ADD_FAILURE() << "false " << finding << "\n" << codeBefore(finding, source);
}

std::string nameOf(const testing::TestParamInfo<Style>& info) {
  return std::array{"Plain", "MisleadingNames", "Reformatted", "InHelpers"}.at(info.index);
}

INSTANTIATE_TEST_SUITE_P(Styles, GeneratedPrograms,
                         testing::Values(Style::Plain, Style::MisleadingNames, Style::Reformatted,
                                         Style::InHelpers),
                         nameOf);

} // namespace
} // namespace cuda_tidy

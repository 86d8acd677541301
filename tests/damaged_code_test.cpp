// Code that lacks a declaration, or is half typed, gets no finding and no fix that the whole code does not
// get.
// --gtest_random_seed=N cuts the cases elsewhere.

#include "engine/support/text.h"
#include "tests/support/scratch.h"

#include <gmock/gmock.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <filesystem>
#include <fstream>
#include <random>

namespace cuda_tidy {
namespace {

namespace fs = std::filesystem;

constexpr int shardCount = 4;
constexpr int cutsPerCase = 3;

/// The source without one #include, type name or macro at a time, and cut off in some lines. Lines keep their
/// numbers.
std::vector<std::string> damagedVersionsOf(const std::string& source, std::mt19937& random) {
  static const llvm::Regex removable("^ *(#include|#define|typedef .*;|using [A-Za-z_]+ = .*;)");
  const auto lines = llvm::to_vector(llvm::split(source, '\n'));
  std::vector<std::string> versions;
  for (size_t first = 0; first < lines.size(); ++first) {
    if (!removable.match(lines[first])) continue;
    auto rest = lines;
    for (size_t line = first; std::exchange(rest[line], "").ends_with("\\");) ++line;
    versions.push_back(llvm::join(rest, "\n"));
  }
  for (int cut = 0; cut < cutsPerCase; ++cut) {
    const size_t end = (source.size() / 3) + (random() % (source.size() * 2 / 3));
    versions.push_back(source.substr(0, end));
    versions.push_back(source.substr(0, end) +
                       source.substr(std::min(source.find('\n', end), source.size())));
  }
  return versions;
}

class DamagedCode : public testing::TestWithParam<int> {};

TEST_P(DamagedCode, GetsNothingNew) {
  std::vector<fs::path> cases;
  for (const auto& entry : fs::directory_iterator(CUDA_TIDY_SOURCE_DIR "/tests/cases/reports"))
    if (entry.path().string().ends_with(".good.cu") || entry.path().string().ends_with(".clean.cu"))
      cases.push_back(entry.path());
  std::ranges::sort(cases);
  std::mt19937 random(GTEST_FLAG_GET(random_seed));
  const Scratch scratch;
  size_t damaged = 0;
  for (size_t index = GetParam(); index < cases.size(); index += shardCount) {
    fs::copy_file(cases[index], scratch.path("a.cu"), fs::copy_options::overwrite_existing);
    for (const std::string& version : damagedVersionsOf(scratch.read("a.cu"), random)) {
      scratch.write("a.cu", version);
      const Outcome outcome =
          scratch.run({"--fix", "--statistics", "a.cu", "--", "-std=c++17", "-arch=sm_90"});
      // A version that still compiles is another program.
      if (!llvm::StringRef(outcome.out).contains("incomplete-analysis")) continue;
      ++damaged;
      EXPECT_EQ(llvm::StringRef(outcome.out).count('\n'), 2U) << outcome.out << version;
      EXPECT_EQ(scratch.read("a.cu"), version);
    }
  }
  EXPECT_GT(damaged, cases.size() / shardCount);
}

INSTANTIATE_TEST_SUITE_P(Shards, DamagedCode, testing::Range(0, shardCount));

} // namespace
} // namespace cuda_tidy

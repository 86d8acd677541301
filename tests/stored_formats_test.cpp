// What users stored with a release opens in every later one. The folders hold that release's own output.

#include "tests/support/scratch.h"

#include <gmock/gmock.h>

#include <filesystem>

namespace cuda_tidy {
namespace {

TEST(StoredFormats, TheSettingsAndBaselineOfTheFirstReleaseHideWhatTheyHid) {
  const Scratch scratch;
  std::filesystem::copy(CUDA_TIDY_SOURCE_DIR "/tests/data/release-0.1.0", scratch.path(),
                        std::filesystem::copy_options::recursive);
  const Outcome outcome = scratch.run({"--", "-arch=sm_70"});
  EXPECT_EQ(outcome.status, 0) << outcome.out;
  EXPECT_THAT(outcome.err, testing::HasSubstr("17 hidden by the baseline"));
}

} // namespace
} // namespace cuda_tidy

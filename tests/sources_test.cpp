#include "engine/support/sources.h"

#include <gtest/gtest.h>

namespace cuda_tidy {
namespace {

TEST(Sources, CountsLinesOfEveryEnding) {
  Sources sources(UnsavedFiles{{"/a.cu", "\xEF\xBB\xBFone\r\ntwo\rthree\nfour"}});
  EXPECT_EQ(sources.position("/a.cu", 3).column, 1U);
  EXPECT_EQ(sources.position("/a.cu", 9).line, 2U);
  EXPECT_EQ(sources.position("/a.cu", 9).column, 2U);
  EXPECT_EQ(sources.line("/a.cu", 1), "one");
  EXPECT_EQ(sources.line("/a.cu", 3), "three");
  EXPECT_EQ(sources.line("/a.cu", 5), "");
}

} // namespace
} // namespace cuda_tidy

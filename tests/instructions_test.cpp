// Compares the table of instructions with what ptxas accepts.

#include "engine/models/features.h"
#include "engine/support/text.h"
#include "tests/support/scratch.h"

#include <gtest/gtest.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>

namespace cuda_tidy {
namespace {

TEST(Instructions, NeedWhatPtxasAsksFor) {
  const Scratch scratch;
  if (!llvm::StringRef(scratch.execute({"ptxas", "--version"}).out).contains("release 13."))
    GTEST_SKIP() << "needs the ptxas of CUDA 13";
  const auto statements = llvm::MemoryBuffer::getFile(CUDA_TIDY_SOURCE_DIR "/tests/data/instructions.txt");
  ASSERT_TRUE(statements);
  for (const llvm::StringRef statement : llvm::split((*statements)->getBuffer().trim(), '\n')) {
    const Feature* feature = featureOfInstruction(statement.drop_back());
    for (const Architecture target : std::to_array<Architecture>(
             {{75}, {80}, {86}, {89}, {90}, {90, 'a'}, {100}, {100, 'a'}, {120, 'a'}})) {
      scratch.write(
          "a.ptx",
          text(
              ".version 9.0\n.target sm_{0}\n.address_size 64\n.entry k() {{\n.reg .b32 r; .reg .b16 h; .reg .f32 f; .reg .b64 d; .reg .f64 g; .reg .pred p;\n{1}\n}\n",
              toString(target), statement));
      const bool isPredicted = !feature || (target.capability >= feature->first &&
                                            (feature->last == 0 || target.capability <= feature->last) &&
                                            (!feature->needsSuffix || target.suffix != 0));
      const bool isAccepted =
          scratch.execute({"ptxas", "-O0", "-arch=sm_" + toString(target), "a.ptx"}).status == 0;
      EXPECT_EQ(isPredicted, isAccepted) << statement.str() << " on sm_" << toString(target);
    }
  }
}

} // namespace
} // namespace cuda_tidy

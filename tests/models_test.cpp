#include "engine/models/models.h"
#include "engine/support/embedded.h"
#include "tests/support/scratch.h"

#include <gmock/gmock.h>
#include <llvm/ADT/StringExtras.h>

namespace cuda_tidy {

EmbeddedFiles modelFiles();

namespace {

using testing::HasSubstr;

TEST(Models, EveryLineCanBeRead) {
  size_t count = 0;
  for (const EmbeddedFile& file : modelFiles()) {
    for (const llvm::StringRef line : llvm::split(file.text, '\n')) {
      if (line.empty() || line.starts_with("#")) continue;
      Model model;
      EXPECT_TRUE(line.contains(": ")) << line.str();
      EXPECT_NO_THROW(describe(model, line.split(": ").second)) << line.str();
      ++count;
    }
  }
  EXPECT_GT(count, 100U);
}

TEST(Models, TheFirstEffectCountsAndAttributesAddUp) {
  EXPECT_EQ(findModel("atomicExch_block")->effect, Effect::Exchange);
  EXPECT_EQ(findModel("cuMemcpyHtoDAsync_v2_ptsz")->stream, 3);
  const Model* sort = findModel("thrust::sort");
  EXPECT_TRUE(sort->has(Attribute::HasKernels) && sort->has(Attribute::MayWait) &&
              sort->has(Attribute::WalksRange));
  EXPECT_EQ(findModel("cudaMallocs"), nullptr);
}

std::string errorFor(const std::string& description, const std::string& declaration, const std::string& use) {
  const Scratch scratch;
  scratch.write(".cuda-tidy", "functions:\n  pool::get: " + description + "\n");
  scratch.write("a.cu", "namespace pool { " + declaration + " }\nvoid f(void* p) { " + use + "; }\n");
  const Outcome outcome = scratch.run({});
  return outcome.status == 2 ? outcome.err : "";
}

TEST(Models, ADescriptionMustFitItsFunction) {
  EXPECT_THAT(
      errorFor("cudaMalloc", "void* get(size_t);", "pool::get(4)"),
      HasSubstr(
          "the description of 'pool::get' does not fit it: its parameter 1 cannot take the new pointer"));
  EXPECT_THAT(errorFor("allocate(bytes) device", "int get(size_t);", "pool::get(4)"),
              HasSubstr("it returns no pointer"));
  EXPECT_THAT(errorFor("allocate(_, bytes) device", "void* get(size_t);", "pool::get(4)"),
              HasSubstr("it has no parameter 2"));
  EXPECT_THAT(errorFor("free(pointer) device", "void get(int);", "pool::get(4)"),
              HasSubstr("parameter 1 is not a pointer"));
  EXPECT_EQ(errorFor("allocate(bytes) device", "void* get(size_t); void get();", "pool::get(4); pool::get()"),
            "");
  EXPECT_EQ(errorFor("cudaMallocAsync", "void get(void**, size_t);", "pool::get(&p, 4)"), "");
}

TEST(Models, AMistakeInADescriptionIsNamed) {
  EXPECT_THAT(errorFor("alocate(bytes)", "", ""),
              HasSubstr(".cuda-tidy:2:14: unknown effect 'alocate'; did you mean 'allocate'?"));
  EXPECT_THAT(errorFor("allocate(size)", "", ""),
              HasSubstr("'allocate' has no role 'size'; it takes pointer, bytes"));
  EXPECT_THAT(errorFor("allocate(bytes) devise", "", ""), HasSubstr("did you mean 'device'?"));
  EXPECT_THAT(errorFor("copy(to)", "", ""), HasSubstr("'copy' needs the role 'from'"));
  EXPECT_THAT(errorFor("wait", "", ""), HasSubstr("as in 'wait()'"));
}

} // namespace
} // namespace cuda_tidy

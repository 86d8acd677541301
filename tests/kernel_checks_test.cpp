// What annotated cases cannot show about the kernel and stream checks.

#include "tests/support/scratch.h"

#include <gmock/gmock.h>

namespace cuda_tidy {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const std::string kernel = "__global__ void step(float* p) {}\n";

TEST(DefaultStream, FixPassesTheParameter) {
  const Scratch scratch;
  scratch.write("a.cu", kernel + "void f(float* p, cudaStream_t queue) {\n"
                                 "  step<<<1, 32>>>(p);\n"
                                 "  step<<<1, 32, 64>>>(p);\n"
                                 "  cudaMemsetAsync(p, 0, 4);\n"
                                 "}\n");
  EXPECT_EQ(scratch.run({"--fix", "--checks=-*,default-stream", "a.cu"}).status, 0);
  EXPECT_THAT(scratch.read("a.cu"), HasSubstr("  step<<<1, 32, 0, queue>>>(p);\n"
                                              "  step<<<1, 32, 64, queue>>>(p);\n"
                                              "  cudaMemsetAsync(p, 0, 4, queue);\n"));
}

TEST(DefaultStream, FixIncludesPyTorchsHeaderOnce) {
  const Scratch scratch;
  const std::string launch = "step<<<1, 32>>>(t.data_ptr<float>());";
  const std::string fixed = "step<<<1, 32, 0, c10::cuda::getCurrentCUDAStream()>>>(t.data_ptr<float>());";
  const std::string head = "#include <torch/extension.h>\n" + kernel + "void f(torch::Tensor t) {";
  scratch.write("a.cu", head + launch + launch + "}\n");
  const std::string headers = CUDA_TIDY_SOURCE_DIR "/tests/data/torch";
  EXPECT_EQ(scratch.run({"--fix", "--checks=-*,default-stream", "a.cu", "--", "-isystem", headers}).status,
            0);
  EXPECT_EQ(scratch.read("a.cu"), "#include <c10/cuda/CUDAStream.h>\n" + head + fixed + fixed + "}\n");
}

TEST(DeviceViews, OneUnitStandsForAHeadersKernel) {
  const Scratch scratch;
  scratch.write("shared.cuh", "static __global__ void wait(int n) {\n"
                              "#ifdef __CUDA_ARCH__\n"
                              "  if (threadIdx.x < n) __syncthreads();\n"
                              "#else\n"
                              "  if (threadIdx.x > n) __syncthreads();\n"
                              "#endif\n"
                              "}\n");
  scratch.write("a.cu", "#include \"shared.cuh\"\n");
  scratch.write("b.cu", "#include \"shared.cuh\"\n");
  EXPECT_THAT(scratch.findings(), ElementsAre("shared.cuh:3 divergent-barrier"));
}

TEST(ArchFeature, NeedsTheCommandToNameItsTargets) {
  const Scratch scratch;
  scratch.write("a.cu", "__global__ void wait() { asm(\"cp.async.wait_all;\"); }\n");
  EXPECT_THAT(scratch.findings({"a.cu"}), ElementsAre());
  EXPECT_THAT(scratch.findings({"a.cu", "--", "-arch=sm_80"}), ElementsAre());
  EXPECT_THAT(scratch.findings({"a.cu", "--", "-arch=sm_75"}), ElementsAre("a.cu:1 arch-feature"));
}

} // namespace
} // namespace cuda_tidy

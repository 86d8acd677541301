// How files are read when no command says. What nvcc's dialect allows is in tests/cases/dialect.

#include "tests/support/scratch.h"

#include <gmock/gmock.h>

namespace cuda_tidy {
namespace {

using testing::ElementsAre;

TEST(Dialect, ANewerStandardIsTriedWhenNoCommandNamesOne) {
  const Scratch scratch;
  scratch.write("a.cu", "template <class T> concept Any = true;\n"
                        "void select(Any auto device) { cudaSetDevice(device); }\n"
                        "int main() { select(0); }\n");
  EXPECT_THAT(scratch.findings(), ElementsAre("a.cu:2 unchecked-call"));
  EXPECT_THAT(scratch.findings({"a.cu", "--", "-std=c++17"}),
              testing::Contains("a.cu:1 incomplete-analysis"));
}

TEST(Dialect, AnExtensionWithNoCommandIsReadWithAndWithoutPyTorchsMacros) {
  const Scratch scratch;
  scratch.write("../site-packages/torch/include/ATen/ATen.h", "#pragma once\n");
  const std::string start = "#include <ATen/ATen.h>\n#include <cuda_fp16.h>\n";
  scratch.write("own.cu",
                start + "__device__ bool operator==(const __half&, const __half&) { return true; }\n");
  scratch.write("toolkits.cu", start + "__device__ bool same(__half a, __half b) { return a + b == b; }\n");
  EXPECT_THAT(scratch.findings({"--extra-arg=-I" + scratch.path("../site-packages/torch/include")}),
              testing::IsEmpty());
}

TEST(Dialect, AFolderFoundInTheTreeIsTheProjectsButShadowsNoToolkitHeader) {
  const Scratch scratch;
  scratch.write(".git/HEAD", "");
  scratch.write("vendors/cuda.h", "#error not the toolkit's\n");
  scratch.write("vendors/select.h", "inline void selectFirst() { cudaSetDevice(0); }\n");
  scratch.write("src/a.cu",
                "#include <select.h>\n#include <cuda.h>\nCUresult start() { return cuInit(0); }\n");
  EXPECT_THAT(scratch.findings(), ElementsAre("vendors/select.h:1 unchecked-call"));
}

TEST(Dialect, AHeadersBodyMeansWhatItDidWhereItStands) {
  const Scratch scratch;
  scratch.write("a.cuh", "static int count;\ninline int next() { return ++count; }\n");
  scratch.write("a.cu", "#include \"a.cuh\"\n#include <algorithm>\nusing namespace std;\n"
                        "int main() { cudaSetDevice(::next()); }\n");
  EXPECT_THAT(scratch.findings(), ElementsAre("a.cu:4 unchecked-call"));
}

} // namespace
} // namespace cuda_tidy

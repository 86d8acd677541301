// A certain fix keeps a working program working, in every build.

#include "engine/support/text.h"
#include "tests/support/scratch.h"

#include <gmock/gmock.h>

namespace cuda_tidy {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

const std::string must =
    "#include <cstdlib>\n#define MUST(x) do { if ((x) != cudaSuccess) abort(); } while (0)\n";

class FixSafety : public testing::Test {
protected:
  std::string fixed(const std::string& source, const std::string& name = "a.cu") {
    scratch.write(name, source);
    const Outcome outcome = scratch.run({"--fix", "--checks=-*,unchecked-*", name});
    EXPECT_THAT(outcome.out, Not(HasSubstr("incomplete-analysis"))) << source;
    return scratch.read(name);
  }

  void expectOnlyOffered(const std::string& code) {
    EXPECT_EQ(fixed(must + code), must + code);
    EXPECT_THAT(scratch.run({"--format=json", "--checks=-*,unchecked-*"}).out,
                HasSubstr("\"certain\": false"))
        << code;
  }

  Scratch scratch;
};

TEST_F(FixSafety, AvoidsACheckerThatSomeBuildEmpties) {
  for (const char* release :
       {"#define DEBUG_CHECK(x)", "#define DEBUG_CHECK(x) ((void)0)",
        "#define DEBUG_CHECK(x) (void)sizeof(x)", "#define DEBUG_CHECK(x) \\\n  assert((x) == cudaSuccess)",
        "#define DEBUG_CHECK(...) NOTHING(__VA_ARGS__)"})
    EXPECT_THAT(
        fixed(text(
            "#define NOTHING(...)\n#ifndef NDEBUG\n#define DEBUG_CHECK(x) if ((x) != cudaSuccess) abort()\n#else\n{0}\n#endif\n"
            "#define OUTER(x) DEBUG_CHECK(x)\nvoid f(void** p) {{ DEBUG_CHECK(cudaDeviceSynchronize()); OUTER(cudaSetDevice(0)); cudaMalloc(p, 4); }\n",
            release)),
        HasSubstr("CUDA_CHECK(cudaMalloc"))
        << release;
}

TEST_F(FixSafety, UsesACheckerThatEveryBuildEvaluates) {
  EXPECT_THAT(
      fixed(
          "#ifndef NDEBUG\n#define CK(x) if ((x) != cudaSuccess) abort()\n#else\n#define CK(x) (void)(x)\n#endif\n"
          "void f(void** p) { CK(cudaSetDevice(0)); cudaMalloc(p, 4); }\n"),
      HasSubstr("CK(cudaMalloc"));
}

TEST_F(FixSafety, UsesAConditionalCheckerOnlyUnderItsCondition) {
  scratch.write("ck.h",
                "#ifndef CK_H\n#define CK_H\n#define CK(x) if ((x) != cudaSuccess) abort()\n#endif\n");
  EXPECT_THAT(
      fixed(
          "#ifndef __CUDA_ARCH__\n#include \"ck.h\"\nvoid f(void* a) { cudaFree(a); }\n#endif\nvoid g(void* b) { cudaFree(b); }\n"),
      AllOf(HasSubstr(" CK(cudaFree(a))"), HasSubstr("CUDA_CHECK(cudaFree(b))")));
  EXPECT_THAT(
      fixed(
          "#ifndef QUIET\ninline void die() { abort(); }\n#endif\n#define CK(x) if ((x) != cudaSuccess) die()\nvoid g(void* b) { cudaFree(b); }\n"),
      HasSubstr("CUDA_CHECK(cudaFree(b))"));
  EXPECT_THAT(fixed("#ifdef __CUDACC__\n#include \"ck.h\"\n#endif\nvoid g(void* b) { cudaFree(b); }\n"),
              HasSubstr(" CK(cudaFree(b))"));
}

TEST_F(FixSafety, OnlyOffersToStopWhereTheCodeHandlesTheFailure) {
  for (
      const char* code : {
          "void* f() { void* p = nullptr; cudaMallocHost(&p, 64); if (!p) p = malloc(64); return p; }\n",
          "void* f(size_t n) { void* p = nullptr; while (p == nullptr) cudaMalloc(&p, n /= 2); return p; }\n",
          "void* tryAllocate() { void* p = nullptr; cudaMalloc(&p, 64); return p; }\n",
          "static void get(void** p) { cudaMalloc(p, 64); }\nbool f() { void* p = nullptr; get(&p); return p != nullptr; }\n",
          "struct S { void* p = nullptr; void get() { cudaMalloc(&p, 64); } int use() { return p ? 1 : rand(); } };\n",
          "int f() { int device = -1; cudaGetDevice(&device); return device < 0 ? 0 : 1; }\n",
          "bool f() { cudaDeviceProp all{}; cudaGetDeviceProperties(&all, 0); return all.major >= 7; }\n",
          "bool hasGpu() { cudaSetDevice(0); return cudaFree(nullptr) == cudaSuccess; }\n",
          "void f(void* p) { cudaFree(p); cudaGetLastError(); }\n",
          "static void clear() { (void)cudaGetLastError(); }\nvoid f(void* p) { cudaFree(p); clear(); }\n",
          "static void probe() { cudaSetDevice(1); }\nvoid f() { probe(); cudaGetLastError(); }\n",
          "__global__ void k();\nvoid f() { k<<<1, 1>>>(); cudaGetLastError(); }\n",
          "void f(void** p, void* q) { if (cudaMalloc(p, 64) != cudaSuccess) { cudaFree(q); *p = malloc(64); } rand(); }\n",
          // The check would find the allocation's error.
          "__global__ void k();\nvoid f(void** p) { if (cudaMallocHost(p, 64)) *p = malloc(64); rand(); }\nvoid g() { k<<<1, 1>>>(); }\n",
      })
    expectOnlyOffered(code);
}

TEST_F(FixSafety, StopsWhereNothingHandlesTheFailure) {
  for (
      const char* code : {
          "struct S { void* p = nullptr; void get() { if (!p) cudaMalloc(&p, 64); } void put() { if (p) MUST(cudaFree(p)); } };\n",
          "void f(void** p) { int n; if (cudaGetDeviceCount(&n) != cudaSuccess) return; cudaMalloc(p, 64); }\n",
          "void f(void** p) { cudaGetLastError(); cudaMalloc(p, 64); }\n",
      })
    EXPECT_THAT(fixed(must + code), HasSubstr("MUST(cudaMalloc(")) << code;
}

TEST_F(FixSafety, OnlyWarnsDuringDestructionAndExit) {
  for (
      const char* code : {
          "struct Free { void operator()(void* p) const { cudaFree(p); } };\nstatic std::unique_ptr<void, Free> owner;\n",
          "void f(void* q) { std::shared_ptr<void> owner(q, [](void* p) { cudaFree(p); }); }\n",
          "static void drop(void* p) { cudaFree(p); }\nvoid f(void* q) { std::unique_ptr<void, void (*)(void*)> owner(q, drop); }\n",
          "template <class T> struct Allocator { void deallocate(T* p, size_t) { cudaFree(p); } };\n",
          "static void* p;\nstatic void drop() { cudaFree(p); }\nvoid f() { atexit(drop); }\n",
          "static void* p;\nvoid f() { std::atexit([] { cudaFree(p); }); }\n",
          "static void* p;\n__attribute__((destructor)) static void drop() { cudaFree(p); }\n",
          "void a(void* p) { cudaFree(p); }\nvoid b(void* p) { a(p); }\nvoid c(void* p) { b(p); }\nstruct S { void* p; ~S() { c(p); } };\n",
          "struct B { virtual void drop() = 0; };\nstruct D : B { void* p; void drop() override { cudaFree(p); } };\nstruct S { B* b; ~S() { b->drop(); } };\n",
      })
    EXPECT_THAT(fixed("#include <memory>\n" + must + code), HasSubstr("CUDA_WARN(cudaFree(p))")) << code;
}

TEST_F(FixSafety, JumpsOnlyForwardAndNeverOutOfAParallelRegion) {
  const std::string jump = "#define JUMP(x) if ((x) != cudaSuccess) goto done\n";
  EXPECT_THAT(
      fixed(jump + "void f(void* a, void* b) { JUMP(cudaSetDevice(0)); cudaFree(a); done: cudaFree(b); }\n"),
      AllOf(HasSubstr("JUMP(cudaFree(a))"), HasSubstr("CUDA_CHECK(cudaFree(b))")));
  for (const char* pragma : {"#pragma omp parallel for", "PARALLEL"})
    EXPECT_THAT(
        fixed(text(
            "#define PARALLEL _Pragma(\"omp parallel for\")\n#define TRY(x) if (cudaError_t e = (x)) return e\n"
            "cudaError_t f(void** a, void* b) {{\n{0}\nfor (int i = 0; i < 2; ++i) {{ cudaFree(a[i]); }\ncudaFree(b); return cudaSuccess; }\n",
            pragma)),
        AllOf(HasSubstr("CUDA_WARN(cudaFree(a[i]))"), HasSubstr("TRY(cudaFree(b))")))
        << pragma;
}

TEST_F(FixSafety, OnlyAProgramExits) {
  EXPECT_THAT(fixed("int main() { cudaSetDevice(0); }\n"), HasSubstr("exit(EXIT_FAILURE)"));
  EXPECT_THAT(fixed("void f() { cudaSetDevice(0); }\n"),
              AllOf(HasSubstr("throw std::runtime_error"), Not(HasSubstr("exit("))));
  EXPECT_THAT(fixed("cudaError_t f() { cudaSetDevice(0); return cudaSuccess; }\n"),
              AllOf(HasSubstr("CUDA_TRY(cudaSetDevice"), HasSubstr("return check_status_")));
  EXPECT_THAT(fixed("extern \"C\" void f() { cudaSetDevice(0); }\n"), HasSubstr("CUDA_WARN(cudaSetDevice"));
  EXPECT_THAT(fixed("#include <cuda_runtime.h>\nvoid f(void) { cudaSetDevice(0); }\n", "b.c"),
              HasSubstr("CUDA_WARN(cudaSetDevice"));
}

TEST_F(FixSafety, UsesPyTorchsCheckersForItsLibraries) {
  scratch.write(
      "../site-packages/torch/include/ATen/cuda/Exceptions.h",
      "#include <cublas_v2.h>\n[[noreturn]] void fail();\n"
      "#define TORCH_CUDABLAS_CHECK(call) do { if ((call) != CUBLAS_STATUS_SUCCESS) fail(); } while (0)\n");
  scratch.write("a.cu",
                "#include <ATen/cuda/Exceptions.h>\nvoid f(cublasHandle_t h) { cublasSetStream(h, 0); }\n");
  EXPECT_EQ(scratch.run({"--fix", "--extra-arg=-I../site-packages/torch/include"}).status, 0);
  EXPECT_THAT(scratch.read("a.cu"), HasSubstr("TORCH_CUDABLAS_CHECK(cublasSetStream(h, 0))"));
}

TEST_F(FixSafety, LeavesAFileThatDidNotCompileAlone) {
  const std::string source = must + "Missing value;\nvoid f(void* p) { cudaFree(p); }\nvoid g() {}\n";
  scratch.write("a.cu", source);
  EXPECT_THAT(scratch.run({"--fix"}).out, HasSubstr("unchecked-call"));
  EXPECT_EQ(scratch.read("a.cu"), source);
}

} // namespace
} // namespace cuda_tidy

// What --fix writes for unchecked calls and launches.

#include "tests/support/scratch.h"

#include <gmock/gmock.h>
#include <llvm/ADT/StringRef.h>

namespace cuda_tidy {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

constexpr const char* exiting = "#define MUST(x) do { if ((x) != cudaSuccess) abort(); } while (0)\n";
constexpr const char* throwing = "#define RAISE(x) do { if ((x) != cudaSuccess) throw 1; } while (0)\n";
constexpr const char* kernel = "__global__ void k();\n";

class StatusFixes : public testing::Test {
protected:
  /// Fixes the whole folder. It must still parse, and a second run must find nothing to do.
  std::string fixed(const std::string& source, const std::string& name = "a.cu") {
    scratch.write(name, source);
    const Outcome outcome = scratch.run({"--fix", "--checks=-*,unchecked-*"});
    EXPECT_THAT(outcome.out, Not(HasSubstr("incomplete-analysis")));
    EXPECT_THAT(outcome.err, Not(HasSubstr("left out")));
    EXPECT_THAT(scratch.run({"--diff", "--checks=-*,unchecked-*"}).out, IsEmpty());
    return scratch.read(name);
  }

  /// The body of a function after the fix.
  std::string fixedBody(const std::string& body) {
    const std::string head = std::string(exiting) + kernel + "void f(int n, void* p) {\n";
    return llvm::StringRef(fixed(head + body + "}\n")).drop_front(head.size()).drop_back(2).str();
  }

  Scratch scratch;
};

TEST_F(StatusFixes, JudgesMacrosByTheirBodies) {
  const std::string source = "#include <cassert>\n#include <cublas_v2.h>\n"
                             "#define CUDA_CHECK(x) (void)(cudaError_t)(x)\n"
                             "#define A_INVERTED(x) if ((x) == cudaSuccess) abort()\n"
                             "#define A_ASSERTS(x) assert((x) == cudaSuccess)\n"
                             "#define A_TWICE(x) if ((x) != cudaSuccess) exit(x)\n"
                             "#define A_SYNCS(x) if ((x) != cudaSuccess || cudaDeviceSynchronize()) abort()\n"
                             "#define A_BLAS(x) if ((x) != CUBLAS_STATUS_SUCCESS) abort()\n"
                             "#define banana(x) if ((x) != cudaSuccess) abort()\n"
                             "void f(void* p, cublasHandle_t h) { cudaFree(p); cublasDestroy(h); }\n";
  EXPECT_THAT(fixed(source), HasSubstr("{ banana(cudaFree(p)); A_BLAS(cublasDestroy(h)); }"));
}

TEST_F(StatusFixes, SurvivesMacrosThatAreNoStatements) {
  EXPECT_THAT(fixed(std::string(exiting) + "#define OPEN(x) if ((cudaError_t)x) { {\n"
                                           "#define OVER(x) cudaSuccess } } }\n"
                                           "#define PASTE(x) cudaError_t x##_y; namespace {\n"
                                           "#define PRAGMA(x) cudaError_t e; _Pragma(\"once\")\n"
                                           "void f(void* p) { cudaFree(p); }\n"),
              HasSubstr("MUST(cudaFree(p))"));
}

TEST_F(StatusFixes, UsesFunctionsTemplatesAndNamespaces) {
  const std::string result = fixed("namespace gpu {\n"
                                   "template <class T> void test(T status, int) { if (status) abort(); }\n"
                                   "#define TEST(x) test((x), __LINE__)\n"
                                   "void inside(void* p) { cudaFree(p); }\n"
                                   "void demand(cudaError_t status) { if (status) abort(); }\n"
                                   "}\n"
                                   "void outside(void* p) { cudaFree(p); }\n");
  EXPECT_THAT(result, HasSubstr("inside(void* p) { TEST(cudaFree(p)); }"));
  EXPECT_THAT(result, HasSubstr("outside(void* p) { gpu::demand(cudaFree(p)); }"));
}

TEST_F(StatusFixes, FollowsACheckerIntoAnotherFile) {
  const std::string head = "void look(cudaError_t);\n#define LOOK(x) look(x)\n";
  scratch.write("look.cu", head + "void look(cudaError_t status) { if (status) abort(); }\n");
  EXPECT_THAT(fixed(head + "void f(void* p) { cudaFree(p); }\n"), HasSubstr("LOOK(cudaFree(p))"));
}

TEST_F(StatusFixes, PrefersTheCheckerInTheSettings) {
  scratch.write(".cuda-tidy", "checkers: RAISE\n");
  EXPECT_THAT(
      fixed(std::string(exiting) + throwing + "void f(void* p) { MUST(cudaFree(0)); cudaFree(p); }\n"),
      HasSubstr("RAISE(cudaFree(p))"));
}

TEST_F(StatusFixes, NeverThrowsFromADestructorOrNoexcept) {
  const std::string result =
      fixed(std::string(throwing) + "struct S { void* a; ~S() { cudaFree(a); } };\n"
                                    "void f(void* b) noexcept { cudaFree(b); }\n"
                                    "void g(void* c) { cudaFree(c); }\nint main() {}\n");
  EXPECT_THAT(result, HasSubstr("CUDA_WARN(cudaFree(a))"));
  EXPECT_THAT(result, HasSubstr("CUDA_CHECK(cudaFree(b))"));
  EXPECT_THAT(result, HasSubstr("RAISE(cudaFree(c))"));
}

TEST_F(StatusFixes, ReturnsOnlyWhereTheResultFitsAndFixesTheCallersToo) {
  const std::string result = fixed("#define TRY(x) do { cudaError_t e = (x); if (e) return e; } while (0)\n"
                                   "cudaError_t f(void* a) { cudaFree(a); return cudaSuccess; }\n"
                                   "bool g(void* b) { f(b); return true; }\n");
  EXPECT_THAT(result, HasSubstr("TRY(cudaFree(a))"));
  EXPECT_THAT(result, HasSubstr("CUDA_CHECK(f(b))"));
}

TEST_F(StatusFixes, JumpsOnlyWhereTheFunctionAlreadyDoes) {
  const std::string result = fixed("#define JUMP(x) if ((x) != cudaSuccess) goto failed\n"
                                   "void f(void* a) { JUMP(cudaFree(0)); cudaFree(a); failed:; }\n"
                                   "void g(void* b) { cudaFree(b); }\n");
  EXPECT_THAT(result, HasSubstr("JUMP(cudaFree(a))"));
  EXPECT_THAT(result, HasSubstr("CUDA_CHECK(cudaFree(b))"));
}

TEST_F(StatusFixes, MindsWhereAMacroIsDefined) {
  const std::string result = fixed("void f(void* a) { cudaFree(a); }\n"
                                   "#define CUDA_CHECK(x) if ((x) != cudaSuccess) abort()\n"
                                   "void g(void* b) { cudaFree(b); }\n"
                                   "#undef CUDA_CHECK\n"
                                   "void h(void* c) { cudaFree(c); }\n");
  EXPECT_THAT(result, HasSubstr("CUDA_CHECK_OR_THROW(cudaFree(a))"));
  EXPECT_THAT(result, HasSubstr(" CUDA_CHECK(cudaFree(b))"));
  EXPECT_THAT(result, HasSubstr("CUDA_CHECK_OR_THROW(cudaFree(c))"));
}

TEST_F(StatusFixes, AvoidsAMacroThatWouldCaptureAVariable) {
  EXPECT_THAT(fixed("#define MUST(x) do { cudaError_t e = (x); if (e) abort(); } while (0)\n"
                    "void f(cudaEvent_t e) { cudaEventDestroy(e); }\n"),
              HasSubstr("CUDA_CHECK(cudaEventDestroy(e))"));
}

TEST_F(StatusFixes, AHeaderDoesNotLeanOnOneIncluder) {
  scratch.write("release.cuh",
                "#ifndef RELEASE\n#define RELEASE\ninline void release(void* p) { cudaFree(p); }\n#endif\n");
  scratch.write("a.cu", std::string(exiting) + "#include \"release.cuh\"\n");
  const std::string other = fixed("#include \"release.cuh\"\nvoid f(void* p) { cudaFree(p); }\n", "b.cu");
  EXPECT_EQ(other, "#include \"release.cuh\"\nvoid f(void* p) { CUDA_CHECK(cudaFree(p)); }\n");
  const std::string header = scratch.read("release.cuh");
  EXPECT_THAT(header,
              StartsWith("#ifndef RELEASE\n#define RELEASE\n#include <stdexcept>\n#include <string>\n\n"));
  EXPECT_EQ(llvm::StringRef(header).count("CUDA_CHECK"), 2U);
}

TEST_F(StatusFixes, AHeaderUsesWhatItIncludes) {
  scratch.write("must.h", std::string("#pragma once\n") + exiting);
  scratch.write("a.cu", "#include \"must.h\"\n#include \"b.cuh\"\n");
  EXPECT_THAT(fixed("#include \"must.h\"\ninline void f(void* p) { cudaFree(p); }\n", "b.cuh"),
              HasSubstr("MUST(cudaFree(p))"));
}

TEST_F(StatusFixes, DefinesOneMacroInC) {
  const std::string result =
      fixed("/* Licence */\n\n#include <cuda_runtime.h>\n#ifdef X\n#include <stdio.h>\n#endif\n"
            "int main(void) {\n\tcudaFree(0);\n\tcudaDeviceReset();\n}\n",
            "a.c");
  EXPECT_THAT(
      result,
      HasSubstr("#endif\n#include <stdio.h>\n#include <stdlib.h>\n\n#define CUDA_CHECK(call) \\\n\tdo"));
  EXPECT_EQ(llvm::StringRef(result).count("CUDA_CHECK"), 3U);
}

TEST_F(StatusFixes, UsesTheProjectsCheckForLaunches) {
  EXPECT_THAT(fixed(std::string(exiting) + kernel +
                    "#define LAUNCHED() MUST(cudaGetLastError())\nvoid f() { k<<<1, 1>>>(); }\n"),
              HasSubstr("{ k<<<1, 1>>>(); LAUNCHED(); }"));
}

TEST_F(StatusFixes, GivesAMessageOnlyToAMacroThatTakesOne) {
  EXPECT_THAT(fixed(std::string(kernel) +
                    "#define AROUND(launch) do { launch; if (cudaGetLastError()) abort(); } while (0)\n"
                    "#define SAY(text) if (cudaGetLastError()) throw text\n"
                    "void f() { AROUND((k<<<1, 1>>>())); k<<<2, 2>>>(); }\n"),
              HasSubstr("k<<<2, 2>>>(); SAY(\"kernel launch failed\");"));
}

TEST_F(StatusFixes, AddsBracesAndKeepsComments) {
  EXPECT_EQ(fixedBody("  if (n) // why\n    k<<<1, 1>>>(); // go\n  else\n    cudaFree(p);\n"
                      "  while (rand()) k<<<1, 1>>>();\n"),
            "  if (n) { // why\n    k<<<1, 1>>>(); // go\n    MUST(cudaGetLastError());\n  } else {\n"
            "    MUST(cudaFree(p));\n  }\n  while (rand()) { k<<<1, 1>>>(); MUST(cudaGetLastError()); }\n");
}

TEST_F(StatusFixes, BreaksBeforeBracesWhereTheFileDoes) {
  EXPECT_EQ(fixedBody("  if (n)\n  {\n    n = 0;\n  }\n  if (p)\n    cudaFree(p);\n"),
            "  if (n)\n  {\n    n = 0;\n  }\n  if (p)\n  {\n    MUST(cudaFree(p));\n  }\n");
}

TEST_F(StatusFixes, KeepsArgumentsAlignedAndProtectsCommas) {
  EXPECT_THAT(fixed(std::string(exiting) + "template <int, int> cudaError_t g() { return cudaFree(0); }\n"
                                           "void f() { g<1, 2>(); }\n"),
              HasSubstr("{ MUST((g<1, 2>())); }"));
  EXPECT_EQ(fixedBody("  cudaMemset(p,\n             0, n);\n"),
            "  MUST(cudaMemset(p,\n                  0, n));\n");
}

TEST_F(StatusFixes, ChecksStoredAndAssertedStatuses) {
  EXPECT_THAT(
      fixed(std::string("#include <cassert>\n") + exiting +
            "void f(void* p) {\n  assert(cudaFree(p) == cudaSuccess);\n"
            "  const cudaError_t status = cudaDeviceReset();\n}\n"),
      HasSubstr("  MUST(cudaFree(p));\n  const cudaError_t status = cudaDeviceReset();\n  MUST(status);\n"));
}

TEST_F(StatusFixes, LeavesWhatItCannotFixSafely) {
  const std::string source = "#define RELEASE(p) cudaFree(p)\n"
                             "void inMacro(void* p) { RELEASE(p); }\n"
                             "__host__ __device__ void onBothSides(void* p) { cudaFree(p); }\n"
                             "void inLoopHead(void* p) { for (cudaFree(p); p;) p = 0; }\n"
                             "void polls(cudaStream_t s) { cudaStreamQuery(s); }\n"
                             "void split(void* p) { cudaFree(\n#if 1\np\n#endif\n); }\n";
  EXPECT_EQ(fixed(source), source);
  EXPECT_EQ(scratch.findings({"--checks=-*,unchecked-*"}).size(), 5U);
}

} // namespace
} // namespace cuda_tidy

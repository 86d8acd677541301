#include "tests/support/marks.h"
#include "tests/support/scratch.h"

#include <gmock/gmock.h>

#include <csignal>
#include <sys/stat.h>

namespace cuda_tidy {
namespace {

using namespace std::string_literals;
using testing::AllOf;
using testing::HasSubstr;
using testing::UnorderedElementsAreArray;

/// `pattern` for each number from 0, which {0} stands for; {1} is the next number.
std::string repeated(const std::string& pattern, int count) {
  std::string result;
  for (int number = 0; number < count; ++number)
    result += llvm::formatv(/*Validate=*/false, pattern.c_str(), number, number + 1).str();
  return result;
}

const std::string fault = "void fault(void* p) { cudaFree(p); } // expect: unchecked-call\n";
const std::string macroExplosion =
    repeated("#define M{0} M{1} M{1}\n", 60) + "#define M60 1,\nint all[] = {M0};\n";

class BadInput : public testing::Test {
protected:
  void expectMarkedFindings(const std::string& source) {
    scratch.write("a.cu", source);
    EXPECT_THAT(scratch.findings({"a.cu"}), UnorderedElementsAreArray(markedFindings("a.cu", source)));
  }

  /// The cause is named, and a sound file beside it is still reported.
  void expectNotice(const std::string& source, int status, const std::string& cause,
                    const std::string& option = "-j2") {
    scratch.write("a.cu", source);
    scratch.write("sound.cu", fault);
    const Outcome outcome = scratch.run({"a.cu", "sound.cu", option});
    EXPECT_EQ(outcome.status, status) << outcome.err;
    EXPECT_THAT(outcome.out,
                AllOf(HasSubstr(cause), HasSubstr("[incomplete-analysis]"), HasSubstr("sound.cu:1:")));
  }

  Scratch scratch;
};

TEST_F(BadInput, BinaryFile) { expectNotice("\177ELF\2\1\1\0\0\0\xff\xfe"s, 2, "binary"); }
TEST_F(BadInput, Utf16) { expectNotice("\xff\xfei\0n\0t\0 \0x\0;\0"s, 2, "UTF-16"); }
TEST_F(BadInput, TypographicQuotes) { expectNotice("const char* s = “text”;\n", 1, "typographic quotes"); }
TEST_F(BadInput, NoBreakSpaces) { expectMarkedFindings("\u00a0int\u00a0x;\n\u00a0\u00a0" + fault); }

TEST_F(BadInput, OtherEncodingsAndLineEnds) {
  expectMarkedFindings("\xEF\xBB\xBF// caf\xE9\r\nconst char* s = \"\xE9\";\r\n" + fault);
}

TEST_F(BadInput, NestedParentheses) {
  expectNotice("int x = " + std::string(10000, '(') + "1" + std::string(10000, ')') + ";\n", 1, "nesting");
}

TEST_F(BadInput, LongChainsOfOperators) {
  expectMarkedFindings("int sum(int x) { return x" + repeated(" + x", 10000) + "; }\n" +
                       "bool any(int x) { return x" + repeated(" || x == {0}", 10000) + "; }\n" +
                       "int pick(int x) { return " + repeated("x == {0} ? {1} : ", 2000) + "0; }\n" + fault);
}

TEST_F(BadInput, EndlessClassTemplate) {
  expectNotice("template <int N> struct T : T<N + 1> {};\nT<0> t;\n", 1, "recursive template instantiation");
}

TEST_F(BadInput, EndlessFunctionTemplate) {
  expectMarkedFindings("template <long N> void grow() { grow<2 * N>(); grow<2 * N + 1>(); }\n"
                       "void start() { grow<1>(); }\n" +
                       fault);
}

TEST_F(BadInput, PastTheTimeLimit) {
  expectNotice(repeated("#define M{0} M{1} M{1}\n", 60) + "#define M60\nM0\n", 2, "time limit",
               "--time-limit=5");
}

TEST_F(BadInput, PastTheMemoryLimit) {
  expectNotice(macroExplosion, 2, "memory limit", "--memory-limit=400");
}

TEST_F(BadInput, ACrashOfClang) {
  expectNotice("bool deep(bool x) { return " + std::string(1000000, '!') + "x; }\n", 2, "parsing crashed");
}

TEST_F(BadInput, AnAnalysisPastItsLimitFailsAlone) {
  // The facts are small, and each of the many roots spends its whole budget.
  scratch.write("slow.cu",
                "void f0(void* p) { (void)cudaFree(p); }\n" +
                    repeated("void f{1}(void* p) {{ f{0}(p); f{0}(p); }\n", 20) +
                    repeated("void root{0}(void* p) {{ void* q; (void)cudaMalloc(&q, 4); f20(q); }\n", 1500));
  scratch.write("quick.cu", fault);
  ASSERT_EQ(scratch.run({"--checks=-*"}).status, 0);
  const Outcome outcome = scratch.run({"--time-limit=1"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.out,
              AllOf(HasSubstr("slow.cu:1:1: error: not analysed: the analysis took more than the time limit"),
                    HasSubstr("quick.cu:1:23: warning")));
}

TEST_F(BadInput, APipeOrADeviceAsAnInclude) {
  ASSERT_EQ(mkfifo(scratch.path("pipe.h").c_str(), S_IRWXU), 0);
  expectNotice("#include \"pipe.h\"\n", 1, "pipe.h");
  expectNotice("#include \"/dev/zero\"\n", 1, "/dev/zero");
}

TEST_F(BadInput, APipeAmongTheSources) {
  ASSERT_EQ(mkfifo(scratch.path("pipe.cu").c_str(), S_IRWXU), 0);
  scratch.write("sound.cu", fault);
  EXPECT_THAT(scratch.run({}).out, HasSubstr("sound.cu:1:"));
  const Outcome named = scratch.run({"pipe.cu"});
  EXPECT_EQ(named.status, 2);
  EXPECT_THAT(named.err, HasSubstr("pipe.cu"));
}

TEST_F(BadInput, DeepCallChains) {
  constexpr int depth = 20000;
  expectMarkedFindings(
      "__global__ void work() {}\n"
      "cudaError_t f0(void* p) { work<<<1, 1>>>(); return cudaFree(p); } // expect: unchecked-launch\n" +
      repeated("cudaError_t f{1}(void* p) {{ return f{0}(p); }\n", depth) +
      text("int main() {{ f{0}(nullptr); } // expect: unchecked-call\n", depth));
}

TEST_F(BadInput, Recursion) {
  expectMarkedFindings(R"(__global__ void work() {}
cudaError_t odd(float* p, int n);
cudaError_t even(float* p, int n) { return n ? odd(p, n - 1) : cudaMemset(p, 0, 4); }
cudaError_t odd(float* p, int n) { work<<<1, 1>>>(); return even(p, n); } // expect: unchecked-launch
struct Node { Node* next; };
int main(int count, char**) {
  Node ring{&ring};
  while (ring.next->next) ring = *ring.next;
  odd(nullptr, count); // expect: unchecked-call
}
)");
}

TEST_F(BadInput, CtrlCEndsTheRunAndItsWorkers) {
  scratch.write("a.cu", repeated("#define M{0} M{1} M{1}\n", 60) + "#define M60\nM0\n");
  // Only the parent is signalled, and `cat` waits for every process that holds the pipe.
  const Outcome outcome = scratch.execute(
      {"bash", "-c", "set -o pipefail; timeout --foreground --preserve-status -s INT 1 \"$0\" a.cu | cat",
       CUDA_TIDY_BINARY});
  EXPECT_EQ(outcome.status, 128 + SIGINT);
  EXPECT_EQ(outcome.out, "");
}

TEST_F(BadInput, AClosedPipeEndsTheRunQuietly) {
  scratch.write("a.cu", "void f(void* p) {\n" + repeated("cudaFree(p);\n", 2000) + "}\n");
  const Outcome outcome =
      scratch.execute({"bash", "-c", "set -o pipefail; \"$0\" a.cu | head -1", CUDA_TIDY_BINARY});
  EXPECT_EQ(outcome.status, 128 + SIGPIPE);
  EXPECT_THAT(outcome.out, HasSubstr("a.cu:2:1"));
  EXPECT_EQ(outcome.err, "");
}

struct Statement {
  const char* name;
  const char* pattern;
  /// How many findings each one is.
  size_t findings;
};

class LongFunction : public testing::TestWithParam<Statement> {};

TEST_P(LongFunction, GetsEveryFinding) {
  constexpr int count = 50000;
  const Scratch scratch;
  scratch.write("a.cu", R"(#define CHECK(call) if (cudaError_t status = call) return status
__global__ void work() {}
cudaError_t all(void* p, int n) {
)" + repeated(GetParam().pattern + "\n"s, count) +
                            "  return cudaSuccess;\n}\n" + fault);
  const Outcome outcome = scratch.run({"a.cu", "--no-cache", "--format=github"});
  EXPECT_EQ(outcome.status, 1) << outcome.err;
  EXPECT_EQ(llvm::StringRef(outcome.out).count('\n'), 1 + (count * GetParam().findings));
}

INSTANTIATE_TEST_SUITE_P(
    BadInput, LongFunction,
    testing::Values(Statement{"DroppedCalls", "cudaMemset(p, 0, 4);", 1},
                    Statement{"Launches", "if (n > {0}) work<<<1, 1>>>();", 1},
                    Statement{"CheckedCalls", "CHECK(cudaMemset(p, 0, 4));", 0},
                    Statement{"Allocations",
                              "void* a{0}; CHECK(cudaMalloc(&a{0}, 4)); ((void**)p)[{0}] = a{0};", 0},
                    Statement{"Variables", "cudaError_t status{0} = cudaMemset(p, 0, 4);", 1}),
    [](const auto& info) { return info.param.name; });

} // namespace
} // namespace cuda_tidy

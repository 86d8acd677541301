// Exit status 0 means that the code was read: each way for code to escape analysis is closed, or is said.

#include "engine/support/text.h"
#include "tests/support/builds.h"

#include <gmock/gmock.h>

#include <filesystem>

namespace cuda_tidy {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

constexpr const char* fault = "inline void drop(void* p) { cudaFree(p); }\n";

class Coverage : public testing::Test {
protected:
  void writeDatabase(const std::string& file, const std::string& command) {
    scratch.write("compile_commands.json",
                  text(R"([{{"directory": "{0}", "file": "{1}", "command": "{2} -c {1}"}])", scratch.path(),
                       file, command));
  }

  /// The reason given for the one function of `source` that is analysed only in part.
  void expectPartial(const std::string& source, const std::string& function, const std::string& reason) {
    scratch.write("a.cu", source);
    const Outcome outcome = scratch.run({"--format=json"});
    EXPECT_THAT(outcome.err, HasSubstr("'" + function + "' was analysed only in part: " + reason));
    EXPECT_THAT(outcome.err, HasSubstr("1 function analysed only in part."));
    EXPECT_THAT(llvm::StringRef(outcome.out).split("partialFunctions").second.str(), HasSubstr(reason));
  }

  Scratch scratch;
};

std::string repeated(const char* pattern, int count) {
  std::string result;
  for (int number = 0; number < count; ++number)
    result += llvm::formatv(/*Validate=*/false, pattern, number, number + 1).str();
  return result;
}

TEST_F(Coverage, AFileThatIsIncludedOnlyUnderAFalseConditionIsParsedAlone) {
  scratch.write("a.cu", "#ifdef UNITY\n#include \"b.cu\"\n#include \"c.cuh\"\n#endif\nint main() {}\n");
  scratch.write("b.cu", fault);
  scratch.write("c.cuh", fault);
  EXPECT_THAT(scratch.findings({"b.cu"}), ElementsAre("b.cu:1 unchecked-call"));
  EXPECT_THAT(scratch.findings({"c.cuh"}), ElementsAre("c.cuh:1 unchecked-call"));
  EXPECT_THAT(scratch.findings(), ElementsAre("b.cu:1 unchecked-call", "c.cuh:1 unchecked-call"));
  writeDatabase("a.cu", "nvcc");
  EXPECT_THAT(scratch.run({}).err, HasSubstr("only under an #if that this build does not take"));
  EXPECT_THAT(scratch.findings({"c.cuh"}), ElementsAre("c.cuh:1 unchecked-call"));
}

TEST_F(Coverage, TheProjectsHeadersAreItsOwnWhicheverFlagNamesThem) {
  scratch.write("include/own.h", fault);
  scratch.write("include/Eigen/Core", "inline void theirs(void* p) { cudaFree(p); }\n");
  scratch.write("third_party/lib/theirs.h", "inline void others(void* p) { cudaFree(p); }\n");
  scratch.write("src/a.cu", "#include <own.h>\n#include <Eigen/Core>\n#include <theirs.h>\n");
  for (const char* flags : {"-Iinclude", "-isystem include", "-Iinclude -isystem include"}) {
    writeDatabase("src/a.cu", text("nvcc {0} -isystem third_party/lib", flags));
    EXPECT_THAT(scratch.findings(), ElementsAre("include/own.h:1 unchecked-call")) << flags;
    EXPECT_THAT(scratch.findings({"include/own.h"}), ElementsAre("include/own.h:1 unchecked-call")) << flags;
  }
}

TEST_F(Coverage, ACheckoutMayLieInAFolderNamedLikePythons) {
  for (const char* root : {"ros-packages/a", "site-packages/a"}) {
    scratch.write(text("{0}/inc/own.h", root), fault);
    scratch.write(text("{0}/src/a.cu", root), "#include <own.h>\n");
    EXPECT_THAT(scratch.findings({text("{0}/src/a.cu", root), "--", text("-I{0}/inc", root)}),
                ElementsAre(text("{0}/inc/own.h:1 unchecked-call", root)));
  }
}

TEST_F(Coverage, SourcesAreFollowedThroughLinks) {
  for (const char* name : {"../elsewhere/a.cu", "../folder/b.cu", "../excluded/c.cu"})
    scratch.write(name, fault);
  scratch.write(".cuda-tidy", "exclude: skipped\n");
  fs::create_symlink("../elsewhere/a.cu", scratch.path("a.cu"));
  fs::create_directory_symlink("../folder", scratch.path("src"));
  fs::create_directory_symlink("../excluded", scratch.path("skipped"));
  fs::create_directory_symlink("../project", scratch.path("../folder/back"));
  const auto both =
      ElementsAre(testing::EndsWith("/a.cu:1 unchecked-call"), testing::EndsWith("/b.cu:1 unchecked-call"));
  EXPECT_THAT(scratch.findings(), both);
  scratch.write("main.cu", "int main() {}\n");
  scratch.write("compile_commands.json", "[" + databaseEntry(scratch, "main.cu", "nvcc") + "," +
                                             databaseEntry(scratch, "a.cu", "nvcc") + "," +
                                             databaseEntry(scratch, "src/b.cu", "nvcc") + "]");
  EXPECT_THAT(scratch.findings(), both);
}

TEST_F(Coverage, AnErrorInAnExcludedHeaderIsReportedOnItsIncluder) {
  scratch.write(".cuda-tidy", "exclude: vendor\n");
  scratch.write("vendor/broken.h", "Unknown value;\n");
  scratch.write("a.cu", "#include \"vendor/broken.h\"\n");
  EXPECT_THAT(scratch.findings(), ElementsAre("a.cu:1 incomplete-analysis"));
}

TEST_F(Coverage, TheProjectSeesItsHostCompilersMacros) {
  scratch.write(
      "a.cu",
      "#include <cmath>\n#if __GNUC__ >= 5 && !defined(__clang__)\nvoid gcc(void* p) { cudaFree(p); }\n#endif\n"
      "#include <vector>\n#ifdef __clang__\nvoid clang(void* p) { cudaFree(p); }\n#endif\n");
  EXPECT_THAT(scratch.findings(), ElementsAre("a.cu:3 unchecked-call"));
  EXPECT_THAT(scratch.findings({"a.cu", "--", "-ccbin", "clang++"}), ElementsAre("a.cu:7 unchecked-call"));
}

TEST_F(Coverage, ACompilerThatIsNotUnderstoodIsNamed) {
  scratch.write("a.cu", "__global__ void k() {}\n");
  for (const char* command : {"nvc++ -cuda -gpu=cc80", "hipcc -arch=sm_80"}) {
    writeDatabase("a.cu", command);
    EXPECT_THAT(scratch.run({"--gpu=T4"}).err, HasSubstr("are not understood")) << command;
  }
  writeDatabase("a.cu", "sh libtool --mode=compile nvcc -arch=sm_80");
  EXPECT_THAT(scratch.run({"--gpu=T4"}).out, HasSubstr("arch-mismatch"));
}

TEST_F(Coverage, NinjasOwnDatabaseIsRead) {
  scratch.write("a.cu", fault);
  scratch.write("build.ninja",
                "rule cu\n  command = nvcc -c $in -o $out\nrule link\n  command = nvcc $in -o $out\n"
                "build a.o: cu a.cu\nbuild a: link a.o\nbuild all: phony a\n");
  scratch.write("compile_commands.json", scratch.execute({"ninja", "-t", "compdb"}).out);
  EXPECT_THAT(scratch.findings(), ElementsAre("a.cu:1 unchecked-call"));
  EXPECT_THAT(scratch.run({}).err, Not(HasSubstr("gone")));
}

TEST_F(Coverage, TooManyInstancesAreSaid) {
  expectPartial(
      "template <int N> __global__ void k() { if (N == 9 && threadIdx.x < 16) __syncthreads(); else __syncthreads(); }\ncudaError_t f() {" +
          repeated("k<{0}><<<1, 64>>>();", 5) + " return cudaGetLastError(); }\n",
      "k", "the threads of only");
}

TEST_F(Coverage, AKernelTemplateWithoutInstancesIsSaid) {
  expectPartial("template <int N> __global__ void k() {}\n", "k", "it is a kernel template");
}

TEST_F(Coverage, ALongKernelIsSaid) {
  expectPartial("__global__ void k(float* p) { float a = 0;\n" +
                    repeated("a = a * p[{0}] + {0}.f;\n", 20000) + "__syncthreads(); p[0] = a; }\n",
                "k", "it is too long");
}

TEST_F(Coverage, DeepCallsAreSaid) {
  expectPartial("void f0(void* d) { (void)cudaFree(d); }\n" +
                    repeated("void f{1}(void* d) {{ f{0}(d); }\n", 30) +
                    "int main() { void* d; (void)cudaMalloc(&d, 4); f30(d); }\n",
                "main", "memory is not followed");
}

TEST_F(Coverage, ALongHostFunctionIsSaid) {
  expectPartial("static void fill(float* p) {\n" + repeated("(void)cudaMemset(p, 0, {0});\n", 400) +
                    "}\nint main() {\nfloat* p = nullptr;\n" + repeated("fill(p + {0});\n", 400) + "}\n",
                "main", "it is too long");
}

TEST_F(Coverage, AnOrdinaryFileHasNoPartialFunction) {
  scratch.write(
      "a.cu",
      "template <int N> __global__ void k() { __syncthreads(); }\ncudaError_t f() { k<1><<<1, 64>>>(); return cudaGetLastError(); }\n");
  EXPECT_THAT(scratch.run({}).err, HasSubstr("Checked 1 file: no findings.\n"));
  EXPECT_THAT(scratch.findings(), IsEmpty());
}

} // namespace
} // namespace cuda_tidy

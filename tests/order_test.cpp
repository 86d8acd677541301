// Findings do not depend on the order of functions or files, on names, or on -j. --gtest_random_seed=N tries
// other programs.

#include "engine/support/text.h"
#include "tests/support/scratch.h"

#include <gtest/gtest.h>
#include <llvm/ADT/StringExtras.h>

#include <random>
#include <set>

namespace cuda_tidy {
namespace {

constexpr size_t functionCount = 9;
constexpr size_t fileCount = 3;

/// {0} is a pointer parameter, {1} a number, {2} another function, {3} a local pointer and {4} the kernel.
constexpr std::array statements{
    "cudaMalloc(&{3}, 64);",
    "if (cudaMalloc(&{3}, 64)) return cudaErrorUnknown;",
    "if ({1} > 2) return {2}({3}, {1} - 1);",
    "if ({1} > 0) {2}({0}, {1} - 1);",
    "if (cudaError_t s = {2}({3}, 1)) return s;",
    "if ({1} == 7) {{ float local[4]; (void){2}(local, 0); }",
    "{4}<<<1, 32>>>({0});",
    "{4}<<<1, {1} * 512>>>({3});",
    "if ({1} == 3) return cudaGetLastError();",
    "if (cudaGetLastError()) abort();",
    "(void)cudaFree({3});",
    "if ({1} == 1) (void)cudaFree({0});",
    "if ({1} == 1) *{0} = 0;",
    "(void)cudaMemcpy({0}, {3}, 16, cudaMemcpyHostToDevice);",
};

struct Statement {
  size_t form;
  size_t callee;
};
using Bodies = std::vector<std::vector<Statement>>;

/// Each finding as "function.statement check".
std::set<std::string> findingsOf(const Bodies& bodies, std::mt19937& random, bool isShuffled) {
  const auto nameOf = [salt = isShuffled ? random() : 0](const char* plain, size_t number = 0) {
    return salt == 0
               ? text("{0}{1}", plain, number)
               : text("x{0:x-}", static_cast<size_t>(llvm::hash_combine(salt, std::string(plain), number)));
  };
  std::string header = text("#include <cstdlib>\n__global__ void {0}(float*);\n", nameOf("kernel"));
  std::vector<size_t> order;
  for (size_t function = 0; function < bodies.size(); ++function) {
    header += text("cudaError_t {0}(float*, int);\n", nameOf("f", function));
    order.push_back(function);
  }
  if (isShuffled) std::ranges::shuffle(order, random);
  std::array<std::string, fileCount> files{
      text("__global__ void {0}(float* p) {{ p[threadIdx.x] = 0; }\n", nameOf("kernel"))};
  for (const size_t function : order) {
    std::string& file = files[isShuffled ? random() % fileCount : 0];
    file += text("cudaError_t {0}(float* {1}, int {2}) {{\n  float* {3} = {1};\n", nameOf("f", function),
                 nameOf("given"), nameOf("n"), nameOf("own"));
    for (const auto [index, each] : llvm::enumerate(bodies[function]))
      file += llvm::formatv(/*Validate=*/false, statements[each.form], nameOf("given"), nameOf("n"),
                            nameOf("f", each.callee), nameOf("own"), nameOf("kernel"))
                  .str() +
              text(" // {0}.{1}\n", function, index);
    file += "  return cudaSuccess;\n}\n";
  }
  const Scratch scratch;
  scratch.write("all.h", header);
  for (const auto [index, file] : llvm::enumerate(files))
    scratch.write(text("{0}.cu", index), "#include \"all.h\"\n" + file);
  std::set<std::string> found;
  for (const llvm::StringRef finding : scratch.findings({isShuffled ? "-j3" : "-j1"})) {
    auto [file, rest] = finding.split(':');
    size_t line = 0;
    rest.consumeInteger(10, line);
    const std::string source = scratch.read(file.str());
    found.insert((llvm::to_vector(llvm::split(source, '\n'))[line - 1].split("// ").second + rest).str());
  }
  return found;
}

TEST(RecursivePrograms, GetTheSameFindingsHoweverTheyAreWritten) {
  std::set<std::string> checks;
  for (unsigned round = 0; round < 20; ++round) {
    std::mt19937 random((GTEST_FLAG_GET(random_seed) * 100) + round);
    Bodies bodies(functionCount);
    for (std::vector<Statement>& body : bodies)
      for (size_t count = 2 + (random() % 4); count > 0; --count)
        body.push_back({random() % statements.size(), random() % functionCount});
    const std::set<std::string> plain = findingsOf(bodies, random, /*isShuffled=*/false);
    for (int variant = 0; variant < 2; ++variant)
      EXPECT_EQ(findingsOf(bodies, random, /*isShuffled=*/true), plain) << "round " << round;
    for (const llvm::StringRef finding : plain) checks.insert(finding.split(' ').second.str());
  }
  EXPECT_GE(checks.size(), 5U);
}

TEST(SystemHeaders, ACommentChangesNothing) {
  const auto findingsWith = [](const std::string& comment) {
    const Scratch scratch;
    scratch.write("../system/library.h", comment + "inline void wipe(float* p) { *p = 0; }\n");
    scratch.write("a.cu", "#include <library.h>\nvoid f(float*& p) {\n  cudaMalloc(&p, 4);\n  wipe(p);\n}\n");
    return scratch.findings({"a.cu", "--", "-isystem", scratch.path("../system")});
  };
  EXPECT_EQ(findingsWith("// See cudaGetLastError.\n"), std::vector<std::string>{"a.cu:3 unchecked-call"});
  EXPECT_EQ(findingsWith(""), std::vector<std::string>{"a.cu:3 unchecked-call"});
}

} // namespace
} // namespace cuda_tidy

#include "tests/support/builds.h"
#include "tests/support/marks.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <map>

namespace cuda_tidy {
namespace {

using testing::IsEmpty;
using testing::UnorderedElementsAreArray;

enum class Database : uint8_t { CMake, Bear, None };

/// Sources mark their findings with `// expect: CHECK`.
class WholeProgram : public testing::TestWithParam<Database> {
protected:
  void add(const std::string& file, const std::string& source, const std::string& target = "app") {
    scratch.write(file, source);
    expected[file] = markedFindings(file, source);
    if (file.ends_with(".h")) return;
    const std::string compiler = file.ends_with(".cu") ? "nvcc" : file.ends_with(".c") ? "gcc" : "g++";
    const std::string folder = GetParam() == Database::CMake ? "CMakeFiles/" + target + ".dir/" : "";
    entries.push_back(databaseEntry(scratch, file, text("{0} -c {1} -o {2}{1}.o", compiler, file, folder)));
    if (GetParam() != Database::None)
      scratch.write("compile_commands.json", "[" + llvm::join(entries, ",") + "]");
  }

  void expectMarkedFindings() {
    std::vector<std::string> all;
    for (const auto& [file, findings] : expected) llvm::append_range(all, findings);
    EXPECT_THAT(scratch.findings(), UnorderedElementsAreArray(all));
    // Without a database, the named files are all that there is.
    if (GetParam() == Database::None) return;
    for (const auto& [file, findings] : expected)
      EXPECT_THAT(scratch.findings({file}), UnorderedElementsAreArray(findings)) << file << " alone";
  }

  Scratch scratch;
  std::map<std::string, std::vector<std::string>> expected;
  std::vector<std::string> entries;
};

TEST_P(WholeProgram, FollowsAllocatorsAndCheckHelpers) {
  add("memory.cpp", R"(#include <cuda_runtime.h>
#include <stdlib.h>
void require(cudaError_t status) { if (status != cudaSuccess) abort(); }
void ignore(cudaError_t) {}
float* obtain() { void* p; require(cudaMalloc(&p, 64)); return (float*)p; }
void obtainInto(float** p) { *p = obtain(); }
void release(float* p) { require(cudaFree(p)); }
)");
  add("plain.c", "#include <stdlib.h>\nfloat* plain(void) { return malloc(64); }\n");
  add("main.cu", R"(void require(cudaError_t), ignore(cudaError_t), obtainInto(float**), release(float*);
float* obtain();
extern "C" float* plain(void);
int main() {
  float *a = obtain(), *b, *c = plain();
  obtainInto(&b);
  require(cudaMemcpy(a, c, 64, cudaMemcpyHostToDevice));
  require(cudaMemcpy(b, c, 64, cudaMemcpyDeviceToDevice)); // expect: memcpy-direction
  a[0] = 1; // expect: device-pointer-on-host
  release(b);
  require(cudaMemset(b, 0, 64)); // expect: use-after-free
  ignore(cudaDeviceSynchronize()); // expect: unchecked-call
}
)");
  expectMarkedFindings();
}

TEST_P(WholeProgram, ALaunchMayBeCheckedByCallersInOtherFiles) {
  add("kernels.cu", R"(__global__ void work() {}
void covered() { work<<<1, 1>>>(); }
void forgotten() { work<<<1, 1>>>(); } // expect: unchecked-launch
)");
  add("dispatch.cpp", "void covered();\nvoid dispatch() { covered(); }\n");
  add("check.c", R"(#include <cuda_runtime_api.h>
#include <stdlib.h>
void checkLast(void) { if (cudaGetLastError() != cudaSuccess) exit(1); }
)");
  add("main.cu", R"(void dispatch(), forgotten();
extern "C" void checkLast(void);
int main() { dispatch(); checkLast(); forgotten(); }
)");
  expectMarkedFindings();
}

TEST_P(WholeProgram, ACFileWithoutCudaHeadersHandsOverHostMemory) {
  add("launch.cu", R"(__global__ void clear(float* p) { p[threadIdx.x] = 0; }
extern "C" int launch(float* p) {
  clear<<<1, 16>>>(p); // expect: host-pointer-to-kernel
  return cudaGetLastError();
}
)");
  add("main.c", "#include <stdlib.h>\nint launch(float*);\nint main(void) { return launch(malloc(64)); }\n");
  expectMarkedFindings();
}

TEST_P(WholeProgram, APlainFileIsHandedDeviceMemory) {
  add("sum.cpp", "float first(const float* p) { return p[0]; } // expect: device-pointer-on-host\n");
  add("main.cu", R"(float first(const float*);
int main() { float* p; return cudaMalloc(&p, 64) || first(p) > 0; }
)");
  expectMarkedFindings();
}

TEST_P(WholeProgram, MembersAndGlobalsKeepTheirOriginWithoutACommonCaller) {
  add("buffer.h", R"(#pragma once
#include <cuda_runtime.h>
class Buffer {
public:
  cudaError_t open();
  cudaError_t fetch();
private:
  float* data;
};
extern float *table, *either;
)");
  add("open.cpp", "#include \"buffer.h\"\ncudaError_t Buffer::open() { return cudaMalloc(&data, 64); }\n");
  add("table.cu", R"(#include "buffer.h"
float *table, *either;
cudaError_t makeTable() { return cudaMalloc(&table, 64); }
void useHost() { either = new float[16]; }
)");
  add("fetch.cu", R"(#include "buffer.h"
cudaError_t Buffer::fetch() {
  float out[16];
  return cudaMemcpy(out, data, 64, cudaMemcpyHostToHost); // expect: memcpy-direction
}
)");
  add("read.cu", R"(#include "buffer.h"
float first() { return table[0]; } // expect: device-pointer-on-host
cudaError_t useDevice() { return cudaMalloc(&either, 64); }
float unsure() { return either[0]; }
)");
  expectMarkedFindings();
}

TEST_P(WholeProgram, ProgramsWithTheSameNamesAreNotMixed) {
  const std::string launcher = "__global__ void work() {}\nvoid start() { work<<<1, 1>>>(); }";
  const std::string declarations = "float* obtain();\nvoid start();\nint main() {\n  start();\n";
  add("one/lib.cu", launcher + "\nfloat* obtain() { return new float[4]; }\n", "one");
  add("one/main.cu", declarations + "  obtain()[0] = 1;\n  return cudaGetLastError();\n}\n", "one");
  add("two/lib.cu", launcher + R"( // expect: unchecked-launch
float* obtain() { float* p; if (cudaMalloc(&p, 16)) abort(); return p; }
)",
      "two");
  add("two/main.cu", declarations + "  obtain()[0] = 1; // expect: device-pointer-on-host\n}\n", "two");
  expectMarkedFindings();
}

TEST_P(WholeProgram, MainFilesInOneFolderAreNotMixed) {
  add("a.cu", "float* data;\nvoid fill() { data[0] = 1; }\nint main() { data = new float[4]; fill(); }\n",
      "a");
  add("b.cu", R"(float* data;
void fill() { data[0] = 1; } // expect: device-pointer-on-host
int main() { if (cudaMalloc(&data, 16)) return 1; fill(); }
)",
      "b");
  expectMarkedFindings();
}

TEST_P(WholeProgram, UnrelatedFilesAreNotParsed) {
  add("main.cu", "int helper();\nint main() { return helper(); }\n");
  add("helper.cu", "int helper() { return 0; }\n");
  const auto cacheEntries = [&](const std::string& folder) {
    EXPECT_THAT(scratch.findings({"main.cu", "--cache-dir=../" + folder}), IsEmpty());
    return std::ranges::distance(std::filesystem::directory_iterator(scratch.path("../" + folder)));
  };
  const ptrdiff_t before = cacheEntries("before");
  add("unrelated.cu", "cudaError_t unrelated(void** p) { return cudaMalloc(p, 4); }\n");
  add("other/main.cu", "int helper() { return 1; }\nint main() { return helper(); }\n", "other");
  EXPECT_EQ(cacheEntries("after"), before);
}

std::string nameOf(const testing::TestParamInfo<Database>& info) {
  return std::array{"CMake", "Bear", "None"}.at(info.index);
}

INSTANTIATE_TEST_SUITE_P(Databases, WholeProgram,
                         testing::Values(Database::CMake, Database::Bear, Database::None), nameOf);

} // namespace
} // namespace cuda_tidy

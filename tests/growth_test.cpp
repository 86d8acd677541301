// Ten times the input may cost ten times the work. A quadratic step costs a hundred, so a wide margin on the
// processor time tells them apart on any machine.

#include "engine/support/text.h"
#include "tests/support/scratch.h"

#include <gmock/gmock.h>

#include <sys/resource.h>

namespace cuda_tidy {
namespace {

rusage childUsage() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return usage;
}

class Growth : public testing::Test {
protected:
  /// Microseconds of processor time for `count` copies of `pattern` between `head` and `tail`.
  long cost(const char* head, const char* pattern, const char* tail, int count, const char* option = "-q") {
    std::string source = head;
    for (int number = 1; number <= count; ++number) source += text(pattern, number);
    scratch.write("a.cu", source + tail);
    const auto used = [] {
      const rusage usage = childUsage();
      return ((usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1'000'000) + usage.ru_utime.tv_usec +
             usage.ru_stime.tv_usec;
    };
    const long before = used();
    EXPECT_NE(scratch.run({"--no-cache", option, "a.cu"}).status, 2);
    return used() - before;
  }

  Scratch scratch;
};

TEST_F(Growth, Suppressions) {
  const char* line = "void f{0}(void* p) {{\n cudaFree(p); // NOLINT(unchecked-call)\n}\n";
  EXPECT_LT(cost("", line, "", 20'000, "--checks=unused-suppression"),
            20 * cost("", line, "", 2000, "--checks=unused-suppression"));
}

TEST_F(Growth, TheCasesOfASwitch) {
  const char* head =
      "__global__ void k(float* p) { p[threadIdx.x] = 1; }\ncudaError_t f(float* p, int c) { switch (c) {\n";
  const char* line = "case {0}: k<<<{0}, 64>>>(p); break;\n";
  const char* tail = "} return cudaGetLastError(); }\n";
  EXPECT_LT(cost(head, line, tail, 8000), 20 * cost(head, line, tail, 800));
}

TEST_F(Growth, SarifIsWrittenAsItGoes) {
  cost("", "void f{0}(void* p) {{ cudaFree(p); }\n", "", 10'000, "--format=sarif");
  EXPECT_LT(childUsage().ru_maxrss / 1024, 500);
}

} // namespace
} // namespace cuda_tidy

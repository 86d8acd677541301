#include "engine/ir/verifier.h"
#include "tests/support/scratch.h"

#include <gmock/gmock.h>
#include <llvm/Support/JSON.h>

namespace cuda_tidy {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Dumps : public testing::Test {
protected:
  void SetUp() override {
    scratch.write("a.cu", R"(__global__ void clear(float* values, int count) {
  for (int i = threadIdx.x; i < count; i += 32) values[i] = 0;
}
cudaError_t reset(float* values, int n) {
  if (n < 1) return cudaSuccess;
  clear<<<n / 32, 32>>>(values, n);
  return cudaGetLastError();
}
)");
  }
  Scratch scratch;
};

TEST_F(Dumps, FactsAreInSsaForm) {
  EXPECT_THAT(
      scratch.run({"--dump=facts"}).err,
      AllOf(HasSubstr("kernel clear\n b0:\n  %0 = parameter values : ptr\n"), HasSubstr(" = phi i %")));
}

TEST_F(Dumps, EventsShowTermsAndPaths) {
  EXPECT_THAT(
      scratch.run({"--dump=events"}).err,
      AllOf(
          HasSubstr("host reset\n  reads reset\n"),
          HasSubstr(
              "a.cu:6: launch clear<<<(u32((n / 32)), 1, 1), (32, 1, 1), 0>>>(values, n) when !(n < 1)"),
          HasSubstr(
              "a.cu:2: write 4 bytes at (values + (i64(loop0(i32(threadIdx.x))) * 4)) when (loop0(i32(threadIdx.x)) < count)")));
}

TEST_F(Dumps, TheTimeTraceHasEveryWorker) {
  EXPECT_NE(scratch.run({"--no-cache", "--time-trace=times.json"}).status, 2);
  llvm::json::Value trace = llvm::cantFail(llvm::json::parse(scratch.read("times.json")));
  std::vector<std::string> names;
  for (const llvm::json::Value& event : *trace.getAsArray())
    names.push_back(event.getAsObject()->getString("name")->str());
  EXPECT_THAT(names, Contains("parse"));
  EXPECT_THAT(scratch.run({"--time-trace=no/such/folder"}).err, HasSubstr("cannot write no/such/folder"));
}

TEST(Verifier, NamesWhatIsWrong) {
  Function function{.blocks = {{.begin = 0, .end = 2}},
                    .ops = {{.kind = OpKind::Constant}, {.kind = OpKind::Return, .operandCount = 1}},
                    .operands = {0}};
  EXPECT_THAT(verify({}, function), IsEmpty());
  function.operands = {1};
  EXPECT_THAT(verify({}, function), ElementsAre("%1 uses %1, which is not computed on every path to it"));
  function.ops[0].kind = OpKind::Global;
  EXPECT_THAT(verify({}, function), ElementsAre("%0 names something that does not exist"));
  function.ops[0].kind = OpKind::Jump;
  EXPECT_THAT(verify({}, function), ElementsAre("%0: a block ends with its only terminator"));
}

} // namespace
} // namespace cuda_tidy

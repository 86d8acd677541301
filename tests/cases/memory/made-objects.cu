#include <cstdlib>
#define OK(call) do { cudaError_t status_ = (call); if (status_ != cudaSuccess) std::abort(); } while (0)
#include <memory>
#include <thread>
#include <vector>

__global__ void clear(float* p) { *p = 0; }
struct Buffer {
  float* values;
  explicit Buffer(size_t bytes) {
    OK(cudaMalloc(&values, bytes));
    clear<<<1, 1>>>(values);
  }
  ~Buffer() { OK(cudaFree(values)); }
};
struct Step {
  explicit Step(float* values) { clear<<<1, 1>>>(values); }
};

void usesMadeObject() {
  auto buffer = std::make_unique<Buffer>(64);
  std::vector<Step> steps;
  steps.emplace_back(nullptr);
  OK(cudaGetLastError());
  float* values = buffer->values;
  OK(cudaMemset(values, 0, 128)); // expect: copy-size
  buffer.reset();
  OK(cudaMemset(values, 0, 64)); // expect: use-after-free
}

struct Shape {
  int threads;
  explicit Shape(int count) : threads(count) {}
};
static void widen(int& threads) { threads = 32; }

void changedThroughAnAlias(float* values) {
  const auto shape = std::make_shared<Shape>(0);
  const std::weak_ptr<Shape> alias = shape;
  alias.lock()->threads = 32;
  clear<<<1, shape->threads>>>(values);
  int threads = 0;
  std::thread(widen, std::ref(threads)).join();
  clear<<<1, threads>>>(values);
  OK(cudaGetLastError());
}

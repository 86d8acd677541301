#include <cstdlib>
#define OK(call) do { cudaError_t status_ = (call); if (status_ != cudaSuccess) std::abort(); } while (0)
// settings: checks: -device-leak

struct Buffer {
  float* data = nullptr;
  void resize() { OK(cudaFree(data)); OK(cudaMalloc(&data, 4)); }
  void clear() { OK(cudaMemset(data, 0, 4)); }
};

void replacedThroughAnyOfThem(int count) {
  Buffer* chosen = new Buffer;
  for (int i = 0; i < count; ++i)
    if (rand()) chosen = new Buffer;
  chosen->resize();
  chosen->clear();
}

void plainHostMemory(int* unknown) {
  OK(cudaDeviceSynchronize());
  delete unknown;
  *unknown = 0;
}

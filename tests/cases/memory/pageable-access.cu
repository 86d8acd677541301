#include <cstdio>
#include <cstdlib>
#define OK(call) do { cudaError_t status_ = (call); if (status_ != cudaSuccess) std::abort(); } while (0)
// settings: pageable-memory-access: true
__global__ void clear(float* p) { *p = 0; }

void run() {
  static float value;
  clear<<<1, 1>>>(&value);
  OK(cudaGetLastError());
}

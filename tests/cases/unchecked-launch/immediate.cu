#include <cstdio>
#include <cstdlib>
#define OK(call) do { cudaError_t status_ = (call); if (status_ != cudaSuccess) std::abort(); } while (0)
// settings: launch-check: immediate
__global__ void kernel() {}
static void check() { OK(cudaGetLastError()); }
static void enqueue() { kernel<<<1, 1>>>(); } // expect: unchecked-launch

void run() {
  kernel<<<1, 1>>>(); // expect: unchecked-launch
  kernel<<<1, 1>>>();
  check();
  kernel<<<1, 1>>>(); // expect: unchecked-launch
  OK(cudaDeviceSynchronize());
  enqueue();
  check();
}

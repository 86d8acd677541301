#include <algorithm>
#include <cstdlib>
#include <thread>
#define MUST(call) if ((call) != cudaSuccess) std::abort()
__global__ void kernel() {}
void logProgress();

void beforeADeclaredFunction(void* p) {
  cudaFree(p); // expect: unchecked-call
  logProgress();
  kernel<<<1, 1>>>(); // expect: unchecked-launch
  logProgress();
}

// Each thread has its own last error.
void onAnotherThread() {
  std::thread worker([] { kernel<<<1, 1>>>(); }); // expect: unchecked-launch
  worker.join();
  MUST(cudaGetLastError());
}

void inAnAlgorithm(int* items) {
  std::for_each(items, items + 2, [](auto) { kernel<<<1, 1>>>(); });
  MUST(cudaGetLastError());
}

// It runs inside code that is not in sight, which may check it.
void supervise(void (*work)());
void handedOn() { supervise([] { kernel<<<1, 1>>>(); }); }

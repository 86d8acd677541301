// Correct: both pointers come from CUDA allocators and go back to the matching free; 'real' comes from a -D that was not given.
#include <cstdio>
#include <cstdlib>
#define OK(x) do { cudaError_t s_ = (x); if (s_ != cudaSuccess) { std::fprintf(stderr, "%s\n", cudaGetErrorString(s_)); std::exit(1); } } while (0)
int main() {
  real* pinned; // expect: incomplete-analysis
  OK(cudaMallocHost(&pinned, 8 * sizeof(real)));
  float* onGpu;
  float values[16] = {};
  const auto bytes = 8 * sizeof(real);
  OK(cudaMalloc(&onGpu, bytes));
  OK(cudaMemcpy(onGpu, values, bytes, cudaMemcpyHostToDevice));
  OK(cudaFree(onGpu));
  OK(cudaFreeHost(pinned));
}

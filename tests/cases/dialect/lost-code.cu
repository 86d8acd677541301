// Each function is correct once the missing names are declared. Only what does not depend on them is judged.
#include <cstdio>
#include <cstdlib>
#define OK(call) do { if ((call) != cudaSuccess) std::abort(); } while (0)
typedef Precision real; // expect: incomplete-analysis
struct Particle { real position[3]; };
__global__ void kernel(float* values) { values[threadIdx.x] = 0; }

void aTypeThatClangTakesForInt(float* host) {
  char* device;
  OK(cudaMalloc(&device, sizeof(Particle)));
  OK(cudaMemcpy(device, host, 24, cudaMemcpyHostToDevice));
  OK(cudaFree(device));
}

void anArgumentOfTheWrongType(float value) {
  float* device;
  OK(cudaMalloc(&device, 4));
  OK(cudaMemcpy(device, value, 4, cudaMemcpyHostToDevice));
  OK(cudaFree(device));
}

static float* chosen(bool onHost) {
  static float host[32];
  if (onHost) return host;
  return DEVICE_BUFFER;
}
void aResultThatWasLost(bool onHost) {
  kernel<<<1, 32>>>(chosen(onHost));
  OK(cudaGetLastError());
}

static cudaError_t checked(cudaError_t status) {
  if (status != cudaSuccess) FATAL();
  return status;
}
void aCheckerThatWasLost(void* device) { checked(cudaFree(device)); }

void launcher(float* device) { kernel<<<1, 32>>>(device); }
void aCallerThatWasLost(Tensor tensor) {
  launcher(tensor.data());
  OK(cudaGetLastError());
}

__global__ void anExitThatWasLost() {
  if (threadIdx.x >= LIMIT) return;
  if (threadIdx.x < 32) __syncthreads();
}

void besideLostCode(float* device) {
  int count = COUNT;
  float* staging;
  OK(cudaMallocHost(&staging, count));
  OK(cudaFree(staging)); // expect: mismatched-free
}
void last() {}

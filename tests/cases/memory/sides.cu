#include <cstdio>
#include <cstdlib>
#define OK(call) do { cudaError_t status_ = (call); if (status_ != cudaSuccess) std::abort(); } while (0)
// settings: checks: -device-leak
// flags: --extended-lambda
#include <algorithm>
#include <cstring>
#include <vector>

struct View { float* data; int n; };
__device__ float deviceTable[4];
__managed__ int counter;
__device__ float at(const float* p) { return p[threadIdx.x]; }
__global__ void reads(const float* in, float* out) { *out = at(in); } // expect: global-race
__global__ void readsIf(const float* in, float* out, bool wanted) { if (wanted) *out = *in; }
__global__ void compares(const float* in, float* out) { *out = in != nullptr; }
__global__ void adds(float* total) { atomicAdd(total, 1.f); }
__global__ void byValue(View view) { view.data[0] = view.n; }
__global__ void byPointer(const View* view) { view->data[0] = view->n; }
__global__ void onlyOnDevice(float* p) {
#if __CUDA_ARCH__ >= 700
  *p = 0;
#endif
}
__global__ void either(float* a, float* b) { (threadIdx.x < 4 ? a : b)[0] = 0; }
template <class F> __global__ void each(F f) { f(threadIdx.x); }

void kernels() {
  float stack[32], *device, *pinned;
  std::vector<float> vector(32);
  OK(cudaMalloc(&device, 128));
  OK(cudaMallocHost(&pinned, 128));
  reads<<<1, 32>>>(vector.data(), device); // expect: host-pointer-to-kernel
  reads<<<1, 32>>>(pinned, device);
  reads<<<1, 4>>>(deviceTable, device); // expect: device-symbol
  readsIf<<<1, 1>>>(stack, device, false);
  compares<<<1, 1>>>(stack, device);
  adds<<<1, 1>>>(stack); // expect: host-pointer-to-kernel
  onlyOnDevice<<<1, 1>>>(stack); // expect: host-pointer-to-kernel
  either<<<1, 8>>>(device, stack); // expect: host-pointer-to-kernel
  either<<<1, 8>>>(device, rand() ? device : stack);
  byValue<<<1, 1>>>({rand() ? device : stack, 1});
  byValue<<<1, 1>>>({device, 1});
  byValue<<<1, 1>>>({stack, 1}); // expect: host-pointer-to-kernel
  each<<<1, 1>>>([=] __device__(int i) { device[i] = stack[i]; });
  float* heap = new float[32];
  each<<<1, 1>>>([=] __device__(int i) { device[i] = heap[i]; }); // expect: host-pointer-to-kernel
  OK(cudaHostRegister(heap, 128, 0));
  reads<<<1, 32>>>(heap, device);

  View view{stack, 1}, *remote;
  OK(cudaMalloc(&remote, sizeof view));
  OK(cudaMemcpy(remote, &view, sizeof view, cudaMemcpyHostToDevice));
  byPointer<<<1, 1>>>(remote); // expect: host-pointer-to-kernel
  OK(cudaMemcpy(remote, &view, sizeof view, cudaMemcpyHostToDevice));
  OK(cudaMemcpy(&remote->data, &device, sizeof device, cudaMemcpyHostToDevice));
  byPointer<<<1, 1>>>(remote);
  OK(cudaGetLastError());
}

float* host(float* other) {
  float *device, *address;
  OK(cudaMalloc(&device, 128));
  std::printf("%f", device[0]); // expect: device-pointer-on-host
  std::memset(device, 0, 128); // expect: device-pointer-on-host
  std::memcpy(other, device, 128); // expect: device-pointer-on-host
  std::fill(device, device + 32, 0.f); // expect: device-pointer-on-host
  std::printf("%p %zu", (void*)&device[4], sizeof *device);
  OK(cudaMemset(deviceTable, 0, 16)); // expect: device-symbol
  deviceTable[0] = 1; // expect: device-symbol
  counter = 1;
  size_t size;
  OK(cudaGetSymbolSize(&size, deviceTable));
  OK(cudaGetSymbolAddress((void**)&address, deviceTable));
  OK(cudaMemset(address, 0, 16));
  return &device[1];
}

__global__ void storeAfterIntrinsicLoop(int* counts, int* last, int n) {
  for (int i = 0; i < n; ++i) atomicAdd(counts + i, 1);
  *last = n;
}

void pastALoopOfIntrinsics() {
  int last[1], *counts;
  OK(cudaMalloc(&counts, 4096 * sizeof(int)));
  storeAfterIntrinsicLoop<<<1, 1>>>(counts, last, 4096); // expect: host-pointer-to-kernel, uninitialized-memory
  OK(cudaGetLastError());
}

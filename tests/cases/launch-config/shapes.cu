#include <cstdio>
#include <cstdlib>
#define OK(call) do { cudaError_t status_ = (call); if (status_ != cudaSuccess) std::abort(); } while (0)
// settings: checks: -device-leak, -unchecked-launch, -shared-race
// settings: gpus: [H100]
#include <algorithm>

__global__ void plain() {}
__global__ void __launch_bounds__(128) bounded() {}
__global__ void tiled(float* out) { extern __shared__ float tile[]; *out = tile[0]; }
__global__ void optedIn(float* out) { extern __shared__ float tile[]; *out = tile[0]; }
__global__ void maybeTiled(float* out, bool wanted) { extern __shared__ float tile[]; if (wanted) *out = tile[0]; }
__global__ void unguarded(float* p) { p[blockIdx.x * blockDim.x + threadIdx.x] = 0; } // expect: out-of-bounds
__global__ void guarded(float* p, int n) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) p[i] = 0; }
__global__ void leaves(float* p, int n) { int i = threadIdx.x; if (i >= n) return; p[i] = 0; }
__global__ void strided(float* p, int n) { for (int i = threadIdx.x; i < n; i += blockDim.x) p[i] = 0; }
__global__ void pairs(float* p, int n) { int i = threadIdx.x; if (i < n) p[2 * i] = p[2 * i + 1] = 0; }
const dim3 square(64, 64);
static int blocksFor(int n) { return n / 256; }

void limits(int n, bool wide) {
  plain<<<1, 1024>>>();
  plain<<<1, 1025>>>(); // expect: launch-config
  plain<<<1, square>>>(); // expect: launch-config
  plain<<<dim3(1, 65536), 1>>>(); // expect: launch-config
  plain<<<dim3(65536, 65535), dim3(1, 1, 64)>>>();
  plain<<<blocksFor(100), 256>>>(); // expect: launch-config
  plain<<<blocksFor(n), 256>>>();
  plain<<<1, std::max(n, 2048)>>>(); // expect: launch-config
  plain<<<1, std::min(n, 2048)>>>(); // expect: launch-config
  plain<<<256, (n + 255) / 256>>>(); // expect: launch-config
  plain<<<256, n / 256>>>();
  if (n > 1024) plain<<<1, n>>>(); // expect: launch-config
  int threads = 0;
  if (wide) threads = 256;
  plain<<<1, threads>>>();
  bounded<<<1, 128>>>();
  bounded<<<1, 256>>>(); // expect: launch-config
  OK(cudaLaunchKernel((void*)plain, 1, 2048, nullptr, 0, nullptr)); // expect: launch-config
}

void shared(float* out) {
  tiled<<<1, 1>>>(out); // expect: launch-config
  maybeTiled<<<1, 1>>>(out, false);
  tiled<<<1, 1, 49152>>>(out);
  tiled<<<1, 1, 49153>>>(out); // expect: launch-config
  OK(cudaFuncSetAttribute(optedIn, cudaFuncAttributeMaxDynamicSharedMemorySize, 100000));
  optedIn<<<1, 1, 100000>>>(out);
  optedIn<<<1, 1, 240000>>>(out); // expect: launch-config
}

void coverage() {
  float* p;
  OK(cudaMalloc(&p, 1000 * sizeof(float)));
  unguarded<<<4, 256>>>(p);
  unguarded<<<4, 250>>>(p);
  guarded<<<4, 256>>>(p, 1000);
  guarded<<<3, 256>>>(p, 1000); // expect: launch-config
  leaves<<<1, 1>>>(p, 1000); // expect: launch-config
  strided<<<1, 1>>>(p, 1000);
  pairs<<<1, 500>>>(p, 1000);
  for (int done = 0; done < 1000; done += 250) guarded<<<1, 250>>>(p + done, 1000 - done);
}

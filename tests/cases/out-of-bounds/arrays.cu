// settings: checks: -unchecked-*, -device-leak
#include <cassert>

__device__ int place() { return blockIdx.x * blockDim.x + threadIdx.x; }
__global__ void unguarded(float* p) { p[place()] = 0; } // expect: out-of-bounds "the grid is rounded up"
__global__ void wholeBlocks(float* p) { p[place()] = 0; }
__global__ void guarded(float* p, int n) { if (place() < n) p[place()] = 0; }
__global__ void readsFirst(const float* in, float* out, int n) {
  const float value = in[place()]; // expect: out-of-bounds "reads"
  if (place() < n) out[place()] = value;
}
void roundedUp(float* p, float* q, int n) {
  unguarded<<<(n + 255) / 256, 256>>>(p);
  guarded<<<(n + 255) / 256, 256>>>(p, n);
  readsFirst<<<(n + 255) / 256, 256>>>(p, q, n);
  assert(n % 256 == 0);
  wholeBlocks<<<(n + 255) / 256, 256>>>(p);
}

__global__ void offByOne(float* p, int n) { if (place() <= n) p[place()] = 0; } // expect: out-of-bounds "with n = "
__global__ void stencil(const float* in, float* out, int n) {
  if (place() < n) out[place()] = in[place() - 1]; // expect: out-of-bounds "element -1"
}
__global__ void inner(const float* in, float* out, int n) {
  if (place() > 0 && place() < n - 1) out[place()] = in[place() - 1] + in[place() + 1];
}
void allocated(int n) {
  float *p, *q;
  cudaMalloc(&p, n * sizeof(float));
  cudaMalloc(&q, n * sizeof(float));
  offByOne<<<n / 256 + 1, 256>>>(p, n);
  stencil<<<(n + 255) / 256, 256>>>(p, q, n);
  inner<<<(n + 255) / 256, 256>>>(p, q, n);
}

__constant__ float weights[8];
template <int size> __device__ void stage(float* out) {
  __shared__ float tile[size];
  tile[threadIdx.x] = 1; // expect: out-of-bounds "thread 128 of block 0"
  out[threadIdx.x] = tile[threadIdx.x];
}
__global__ void smallTile(float* out) { stage<128>(out); }
__global__ void constants(float* out) {
  out[threadIdx.x] = weights[threadIdx.x % 8];
  out[threadIdx.x] += weights[threadIdx.x % 9]; // expect: out-of-bounds "'weights', which holds 8"
}
__global__ void locals(float* out, const float* in, int count) {
  float few[4], some[100];
  for (int i = 0; i <= 4; ++i) few[i] = in[i]; // expect: out-of-bounds "element 4"
  for (int i = 0; i < count; ++i) some[i] = in[i];
  out[threadIdx.x] = few[threadIdx.x % 4] + some[threadIdx.x % 100];
}
__global__ void dynamicTile(float* out) {
  extern __shared__ float tile[];
  tile[threadIdx.x] = 1; // expect: out-of-bounds "which holds 64"
  out[threadIdx.x] = tile[threadIdx.x];
}
void fixed(float* p, const float* in, int count) {
  smallTile<<<1, 256>>>(p);
  constants<<<1, 256>>>(p);
  locals<<<1, 256>>>(p, in, count);
  dynamicTile<<<1, 256, 256>>>(p);
}

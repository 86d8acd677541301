// settings: checks: -unchecked-*, -device-leak
#include <algorithm>
#include <cassert>

__global__ void fill(float* p, int n) { const int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) p[i] = 0; }
__global__ void offsets(int* p, int n) { const int i = blockIdx.x * blockDim.x + threadIdx.x; if (i <= n) p[i] = i; }
__global__ void quads(float* p, int n) { const int i = (blockIdx.x * blockDim.x + threadIdx.x) * 4; if (i < n) p[i] = 0; }
__global__ void row(float* p, int n) { if (threadIdx.x < n) p[blockIdx.x * n + threadIdx.x] = 0; }

void roundedDown(float* p, int n) { fill<<<n / 256, 256>>>(p, n); } // expect: launch-config "with n = "
void roundedUp(float* p, int n) { fill<<<(n + 255) / 256, 256>>>(p, n); }
void wholeBlocks(float* p, int n) { assert(n % 256 == 0); fill<<<n / 256, 256>>>(p, n); }
void otherBlock(float* p, int n) { fill<<<(n + 255) / 256, 128>>>(p, n); } // expect: launch-config "covers"
void oneMore(int* p, int n) {
  static const int block = 256;
  const dim3 grid((n + block - 1) / block);
  offsets<<<grid, block>>>(p, n); // expect: launch-config "covers 256 of 257"
  offsets<<<(n + block) / block, block>>>(p, n);
}
void wholeQuads(float* p, int n) { quads<<<(n / 4 + 63) / 64, 64>>>(p, n); }
void cappedRow(float* p, int n) { row<<<8, std::min(n, 1024)>>>(p, n); } // expect: launch-config "covers 1024 of 1025"
void rest(float* p) { fill<<<3, 256>>>(p + 256, 1024); }

template <int size> __global__ void tiled(float* out) {
  __shared__ float own[size];
  extern __shared__ float more[];
  own[threadIdx.x] = more[0] = 1;
  __syncthreads();
  *out = own[0];
}
template <int size> void optInForDynamicOnly(float* out, int count) {
  const size_t bytes = count * sizeof(float);
  auto kernel = tiled<size>;
  if (bytes >= 48 * 1024) cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
  kernel<<<1, 1, bytes>>>(out); // expect: launch-config "besides the kernel's own"
}
void twoSizes(float* out, int count) { optInForDynamicOnly<256>(out, count); optInForDynamicOnly<512>(out, count); }
void optInAlways(float* out, int count) {
  cudaFuncSetAttribute(tiled<128>, cudaFuncAttributeMaxDynamicSharedMemorySize, count * sizeof(float));
  tiled<128><<<1, 1, count * sizeof(float)>>>(out);
}

__global__ void __cluster_dims__(2) paired() {}
void clusters() {
  paired<<<4, 32>>>();
  paired<<<3, 32>>>(); // expect: launch-config "cluster"
}

__global__ void shortStride(float* p, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x) p[i] = 0; // expect: launch-config "steps by less"
}
__global__ void leavesEarly(float* p, const int* keep, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) {
    if (keep[i] == 0) return; // expect: launch-config "this return"
    p[i] = 0;
  }
}
__global__ void movesPointer(float* p, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) {
    p += 3 * i; // expect: launch-config "moves the pointer"
    *p = 0;
  }
}
__global__ void onePass(float* p, const int* keep, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) {
    if (keep[i] == 0) return;
    p[i] = 0;
  }
}
void loops(float* p, const int* keep, int n) {
  shortStride<<<4, 64>>>(p, n);
  leavesEarly<<<4, 64>>>(p, keep, n);
  movesPointer<<<4, 64>>>(p, n);
  onePass<<<(n + 63) / 64, 64>>>(p, keep, n);
}

struct Table;
long rowsOf(const Table* table);
void sizeFromAnotherFile(float* p, const Table* table) {
  fill<<<rowsOf(table) / 256, 256>>>(p, rowsOf(table)); // expect: launch-config "with rowsOf(table) = "
  fill<<<(rowsOf(table) + 255) / 256, 256>>>(p, rowsOf(table));
}

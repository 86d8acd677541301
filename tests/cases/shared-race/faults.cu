__global__ void reverse(int* values) {
  __shared__ int tile[256];
  tile[threadIdx.x] = values[threadIdx.x];
  values[threadIdx.x] = tile[255 - threadIdx.x]; // expect: shared-race
}

__global__ void dynamicReverse(int* values, int n) {
  extern __shared__ int tile[];
  tile[threadIdx.x] = values[threadIdx.x];
  values[threadIdx.x] = tile[n - 1 - threadIdx.x]; // expect: shared-race
}

__global__ void broadcast(float* values) {
  __shared__ float scale;
  if (threadIdx.x == 0) scale = values[0];
  values[threadIdx.x] *= scale; // expect: shared-race
}

__global__ void tiles(const float* a, const float* b, float* c, int n) {
  __shared__ float left[16][16], right[16][16];
  float sum = 0;
  for (int t = 0; t < n; t += 16) {
    left[threadIdx.y][threadIdx.x] = a[t + threadIdx.x]; // expect: shared-race
    right[threadIdx.y][threadIdx.x] = b[t + threadIdx.y];
    __syncthreads();
    for (int k = 0; k < 16; ++k) sum += left[threadIdx.y][k] * right[k][threadIdx.x];
  }
  c[threadIdx.y * n + threadIdx.x] = sum;
}

__global__ void reduction(int* values) {
  extern __shared__ int parts[];
  parts[threadIdx.x] = values[threadIdx.x];
  __syncthreads();
  for (int step = blockDim.x / 2; step > 0; step >>= 1)
    if (threadIdx.x < step) parts[threadIdx.x] += parts[threadIdx.x + step]; // expect: shared-race
}

__global__ void scan(int* values) {
  __shared__ int sums[64];
  sums[threadIdx.x] = values[threadIdx.x];
  for (int step = 1; step < 64; step *= 2) {
    __syncthreads();
    if (threadIdx.x >= step) sums[threadIdx.x] += sums[threadIdx.x - step]; // expect: shared-race
  }
}

__global__ void afterLastStep(int* values) {
  __shared__ int parts[64];
  parts[threadIdx.x] = values[threadIdx.x];
  for (int step = 32; step > 0; step /= 2) {
    __syncthreads();
    if (threadIdx.x < step) parts[threadIdx.x] += parts[threadIdx.x + step];
  }
  values[threadIdx.x] = parts[0]; // expect: shared-race
}

__device__ void lockstep(volatile int* parts, int lane) {
  parts[lane] += parts[lane + 32];
  parts[lane] += parts[lane + 16]; // expect: shared-race
}
__global__ void warpTail(int* values) {
  __shared__ int parts[64];
  parts[threadIdx.x] = values[threadIdx.x];
  __syncthreads();
  if (threadIdx.x < 32) lockstep(parts, threadIdx.x);
}

__global__ void histogram(const unsigned char* data, int* out) {
  __shared__ int bins[256];
  bins[threadIdx.x] = 0;
  atomicAdd(&bins[data[threadIdx.x]], 1); // expect: shared-race
  __syncthreads();
  out[threadIdx.x] = bins[threadIdx.x];
}

__global__ void plainSum(const int* in, int* out) {
  __shared__ int total;
  if (threadIdx.x == 0) total = 0;
  __syncthreads();
  total += in[threadIdx.x]; // expect: shared-race
}

__global__ void acrossWarps(int* values) {
  __shared__ int tile[64];
  tile[threadIdx.x] = values[threadIdx.x];
  __syncwarp();
  values[threadIdx.x] = tile[threadIdx.x ^ 32]; // expect: shared-race
}
cudaError_t launch(int* values) {
  acrossWarps<<<1, 64>>>(values);
  return cudaGetLastError();
}

__global__ void warpTotals(float* values) {
  __shared__ float totals[32];
  if (threadIdx.x % 32 == 0) totals[threadIdx.x / 32] = values[threadIdx.x];
  if (threadIdx.x < blockDim.x / 32) values[threadIdx.x] = totals[threadIdx.x]; // expect: shared-race
}

__global__ void neverCleared(const float* in, float* out) {
  __shared__ float sums[64];
  sums[threadIdx.x] += in[threadIdx.x]; // expect: shared-race
  out[threadIdx.x] = sums[threadIdx.x];
}

__global__ void counterNeverCleared(int* out) {
  __shared__ int count;
  out[atomicAdd(&count, 1)] = 1; // expect: shared-race
}

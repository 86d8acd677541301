// settings: checks: -unchecked-*, -device-leak
__global__ void everyThird(float* p) { *reinterpret_cast<float4*>(p + 3 * threadIdx.x) = {}; } // expect: misaligned-access
__global__ void everyFourth(float* p) { *reinterpret_cast<float4*>(p + 4 * threadIdx.x) = {}; }
__global__ void shifted(float4* p) { p[threadIdx.x] = {}; } // expect: misaligned-access
__global__ void rows(float* p, int columns) { *reinterpret_cast<float4*>(p + threadIdx.x * columns) = {}; }

void launches(float* other, int columns) {
  float* p;
  cudaMalloc(&p, 4096);
  everyThird<<<1, 32>>>(p);
  everyFourth<<<1, 32>>>(p + 4);
  shifted<<<1, 32>>>(reinterpret_cast<float4*>(p + 1));
  rows<<<1, 32>>>(other, columns);
}

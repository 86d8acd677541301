// settings: checks: -unchecked-*, -device-leak
__global__ void sum(const float* in, float* total) { *total += in[threadIdx.x]; } // expect: global-race "thread 0 of block 0 and thread 1"
__global__ void sumAlone(const float* in, float* total) { *total += in[threadIdx.x]; }
__global__ void sumAtomically(const float* in, float* total) { atomicAdd(total, in[threadIdx.x]); }
__global__ void sumBlocks(const float* in, float* total) {
  if (threadIdx.x == 0) *total += in[blockIdx.x]; // expect: global-race "thread 0 of block 1"
}
__global__ void sumInFirst(const float* in, float* total) { if (threadIdx.x == 0 && blockIdx.x == 0) *total += *in; }
__global__ void flag(const float* in, int* found) { if (in[threadIdx.x] < 0) *found = 1; }
__global__ void histogram(const int* keys, int* counts) { ++counts[keys[threadIdx.x]]; } // expect: global-race "one counter"
__global__ void permute(const int* order, const float* in, float* out) { out[order[threadIdx.x]] += in[threadIdx.x]; }
__global__ void smooth(const float* in, float* out) { out[threadIdx.x] = in[threadIdx.x + 1]; } // expect: global-race "reads in the same launch"
__global__ void smoothInto(const float* in, float* out) { out[threadIdx.x] = in[threadIdx.x + 1]; }

void launches(float* in, float* out, int* keys, int* counts) {
  sum<<<1, 64>>>(in, out);
  sumAlone<<<1, 1>>>(in, out);
  sumAtomically<<<4, 64>>>(in, out);
  sumBlocks<<<4, 64>>>(in, out);
  sumInFirst<<<4, 64>>>(in, out);
  flag<<<1, 64>>>(in, counts);
  histogram<<<1, 64>>>(keys, counts);
  permute<<<1, 64>>>(keys, in, out);
  smooth<<<1, 64>>>(in, in);
  smoothInto<<<1, 64>>>(in, out);
}

__global__ void nextBlock(float* a) {
  a[blockIdx.x * blockDim.x + threadIdx.x] += a[(blockIdx.x + 1) * blockDim.x + threadIdx.x]; // expect: global-race "of block 1"
}
__global__ void mirror(float* a) { a[threadIdx.x] = a[63 - threadIdx.x]; } // expect: global-race
__global__ void foldHalves(float* a) { if (threadIdx.x < 32) a[threadIdx.x] += a[63 - threadIdx.x]; }
__global__ void foldPairs(float* a) { a[2 * threadIdx.x] += a[2 * threadIdx.x + 1]; }
__global__ void foldAt(float* a, int half) { a[threadIdx.x] += a[threadIdx.x + half]; }

void inPlace(float* a, int half) {
  nextBlock<<<4, 64>>>(a);
  mirror<<<1, 64>>>(a);
  foldHalves<<<1, 64>>>(a);
  foldPairs<<<1, 64>>>(a);
  foldAt<<<1, 64>>>(a, half);
}

// settings: checks: any-size, -unchecked-*
__global__ void work() {}
__global__ void gather(float* out, const float* in, int count) {
  float some[100];
  for (int i = 0; i < count; ++i) some[i] = in[i]; // expect: any-size "element 100"
  *out = some[threadIdx.x];
}

void rowsInY(unsigned rows) { if (rows > 0) work<<<dim3(1, rows), 32>>>(); } // expect: any-size "with rows = 65536"
void rowsTested(unsigned rows) { if (rows > 0 && rows <= 65535) work<<<dim3(1, rows), 32>>>(); }
void empty(int n) { work<<<(n + 31) / 32, 32>>>(); } // expect: any-size "with n = 0"
void notEmpty(int n) { if (n > 0) work<<<(n + 31) / 32, 32>>>(); }
void wideBlock(int n) { if (n > 0) work<<<1, n * 2>>>(); } // expect: any-size "threads in a block"
void growingTile(int n) { work<<<1, 32, n * sizeof(float)>>>(); } // expect: any-size "shared memory"
void many(float* out, const float* in, int count) { gather<<<1, 1>>>(out, in, count); }

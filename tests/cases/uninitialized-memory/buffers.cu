// settings: checks: -unchecked-*, -device-leak
__global__ void add(float* p, int n) { if (threadIdx.x < n) p[threadIdx.x] += 1; }
__global__ void set(float* p) { p[threadIdx.x] = 1; }
__global__ void addLater(float* p, bool isFirst) { p[threadIdx.x] = isFirst ? 1 : p[threadIdx.x] + 1; }
void prepare(float* p);

static float* fresh() {
  float* p;
  cudaMalloc(&p, 32 * sizeof(float));
  return p;
}

void neverSet() { add<<<1, 32>>>(fresh(), 32); } // expect: uninitialized-memory "updates"
void noWork() { add<<<1, 32>>>(fresh(), 0); }
void notRead() { addLater<<<1, 32>>>(fresh(), true); }
void cleared() { float* p = fresh(); cudaMemset(p, 0, 32 * sizeof(float)); add<<<1, 32>>>(p, 32); }
void setByKernel() { float* p = fresh(); set<<<1, 32>>>(p); add<<<1, 32>>>(p, 32); }
void setOutOfSight() { float* p = fresh(); prepare(p); add<<<1, 32>>>(p, 32); }
void setBeforeTheGraphRuns(cudaStream_t stream, cudaGraph_t* graph) {
  float* p = fresh();
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  add<<<1, 32, 0, stream>>>(p, 32);
  cudaStreamEndCapture(stream, graph);
  prepare(p);
}

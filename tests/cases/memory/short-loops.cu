#include <cstdlib>
#define OK(call) do { cudaError_t status_ = (call); if (status_ != cudaSuccess) std::abort(); } while (0)
#include <initializer_list>

__global__ void idle() {}

void lastChunkOverruns(float* device) {
  float host[1000] = {};
  for (int at = 0; at < 1000; at += 256)
    OK(cudaMemcpy(device + at, host + at, 256 * sizeof(float), cudaMemcpyHostToDevice)); // expect: copy-size
}

void chunkBytesEqualTheCount(float* device) {
  float host[256] = {};
  for (int i = 0; i < 4; ++i) OK(cudaMemcpy(device + i * 64, host + i * 64, 256, cudaMemcpyHostToDevice));
}

void sweeps() {
  for (int threads = 32; threads <= 2048; threads *= 2) idle<<<1, threads>>>(); // expect: launch-config
  for (int threads : {256, 1024, 2048}) idle<<<1, threads>>>(); // expect: launch-config
  for (int threads = 32; threads <= 1024; threads *= 2) idle<<<1, threads>>>();
  OK(cudaGetLastError());
}

void freesInAnotherLoop(int count) {
  float *all[4], *allButFirst[4];
  for (float*& each : all) OK(cudaMalloc(&each, 4));
  for (float*& each : allButFirst) OK(cudaMalloc(&each, 4)); // expect: device-leak
  for (int i = 0; i < count; ++i) OK(cudaFree(all[i]));
  for (int i = 1; i < 4; ++i) OK(cudaFree(allButFirst[i]));
}

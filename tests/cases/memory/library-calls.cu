#include <cstdlib>
#define OK(call) do { cudaError_t status_ = (call); if (status_ != cudaSuccess) std::abort(); } while (0)
#include <algorithm>
#include <ostream>
#include <tuple>
#include <vector>

__constant__ float gain;
__global__ void clear(float* p) { *p = 0; }
__global__ void clearRows(float** rows) { *rows[threadIdx.x] = 0; }
static float* device;

void walksDeviceMemory(std::ostream& out) {
  OK(cudaMalloc(&device, 256));
  float* values = device;
  const std::vector<float> host(values, values + 64); // expect: device-pointer-on-host
  std::reverse(values, values + 64); // expect: device-pointer-on-host
  out.write(reinterpret_cast<char*>(values), 256); // expect: device-pointer-on-host
  const std::vector<float*> pointers(4, values);
}

void callbackCounts() {
  int count = 0;
  float host[64];
  std::generate(host, host + 64, [&] { return count++; });
  clear<<<1, count>>>(device);
  OK(cudaGetLastError());
}

void sizesAndSymbols(float value) {
  const std::vector<float> host(64);
  OK(cudaMemcpy(device, host.data(), sizeof host, cudaMemcpyHostToDevice)); // expect: copy-size
  OK(cudaMemcpyToSymbol(&gain, &value, 4)); // expect: device-symbol
  OK(cudaMemcpyToSymbol(static_cast<const void*>(&gain), &value, 4));
}

void passesHostPointers() {
  static float first, second, **table;
  float* rows[] = {&first, &second};
  void* arguments[] = {&rows[0]};
  OK(cudaLaunchKernel(clear, dim3(1), dim3(1), arguments)); // expect: host-pointer-to-kernel
  OK(cudaMalloc(&table, sizeof rows));
  OK(cudaMemcpy(table, rows, sizeof rows, cudaMemcpyHostToDevice));
  clearRows<<<1, 2>>>(table); // expect: host-pointer-to-kernel
  OK(cudaGetLastError());
}

void shapeFromTuple() {
  const auto [grid, block] = std::make_tuple(dim3(1), dim3(64, 32));
  clear<<<grid, block>>>(device); // expect: launch-config
  OK(cudaGetLastError());
}

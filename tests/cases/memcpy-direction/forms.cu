#include <cstdio>
#include <cstdlib>
#define OK(call) do { cudaError_t status_ = (call); if (status_ != cudaSuccess) std::abort(); } while (0)
// settings: checks: -device-leak,-default-stream
// settings: functions: {poolAllocate: cudaMalloc}
#include <cuda.h>

__constant__ float table[4];
int poolAllocate(void**, size_t);

void run(cudaArray_t array, cudaStream_t stream) {
  float host[16], *device, *pinned;
  size_t pitch;
  OK(cudaMallocPitch(&device, &pitch, 16, 4));
  OK(cudaMallocHost(&pinned, 64));
  OK(cudaMemcpy2D(device, pitch, host, 16, 16, 4, cudaMemcpyHostToDevice));
  OK(cudaMemcpy2DAsync(device, pitch, host, 16, 16, 4, cudaMemcpyDeviceToHost, stream)); // expect: memcpy-direction
  OK(cudaMemcpy(pinned, device, 4, cudaMemcpyDeviceToDevice)); // expect: memcpy-direction
  OK(cudaMemcpyPeer(device, 0, host, 1, 4)); // expect: memcpy-direction
  OK(cudaMemcpyToSymbol(table, host, 16));
  OK(cudaMemcpyToSymbol(table, device, 16)); // expect: memcpy-direction
  OK(cudaMemcpyFromSymbol(host, table, 16, 0, cudaMemcpyHostToDevice)); // expect: memcpy-direction
  OK(cudaMemcpy2DToArray(array, 0, 0, device, pitch, 16, 4, cudaMemcpyDeviceToDevice));
  OK(cudaMemcpy2DToArray(array, 0, 0, host, 16, 16, 4, cudaMemcpyDeviceToHost)); // expect: memcpy-direction

  cudaMemcpy3DParms parameters = {};
  parameters.srcPtr = make_cudaPitchedPtr(host, 16, 4, 4);
  OK(cudaMalloc3D(&parameters.dstPtr, make_cudaExtent(16, 4, 1)));
  parameters.kind = cudaMemcpyHostToDevice;
  OK(cudaMemcpy3D(&parameters));
  parameters.kind = cudaMemcpyDeviceToHost;
  OK(cudaMemcpy3D(&parameters)); // expect: memcpy-direction

  CUdeviceptr raw;
  if (cuMemAlloc(&raw, 64) || cuMemcpyHtoD(raw + 4, host, 4)) return;
  if (cuMemcpyDtoH((void*)raw, (CUdeviceptr)host, 4)) return; // expect: memcpy-direction

  void* pooled;
  poolAllocate(&pooled, 4);
  OK(cudaMemcpy(host, pooled, 4, cudaMemcpyHostToDevice)); // expect: memcpy-direction
}

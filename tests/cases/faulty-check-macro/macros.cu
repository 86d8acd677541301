// settings: checks: -unchecked-*
#include <cstdio>
#include <cstdlib>
#include <cuda.h>

#define TWICE(call) \
  if ((call) != cudaSuccess) std::puts(cudaGetErrorString(call))
#define RETURNS_IT(call) \
  if (call) return call
#define KEEPS_THEN_REPEATS(call) \
  do { const cudaError_t status = (call); if (status != cudaSuccess) std::printf("%d", (call)); } while (0)
#define ONCE(call) \
  do { const auto status = (call); if (status != cudaSuccess) std::exit(1); } while (0)
#define AS_NUMBER(call) \
  do { const int status = (call); if (status != cudaSuccess) std::exit(1); } while (0)
#define AS_RUNTIME(call) \
  do { const cudaError_t status = cudaError_t(call); if (status != cudaSuccess) std::exit(1); } while (0)
#define RETRIES(call) \
  do { cudaError_t status = (call); if (status != cudaSuccess) status = (call); if (status) std::exit(1); } while (0)
#define EITHER(flag, call) \
  do { if (flag) ONCE(call); else (void)(call); } while (0)
#define ANY_LIBRARY(call) \
  do { if ((call) != 0) std::exit(1); } while (0)

cudaError_t faults(void** memory) {
  TWICE(cudaGetLastError());                  // expect: faulty-check-macro
  RETURNS_IT(cudaMalloc(memory, 64));         // expect: faulty-check-macro
  KEEPS_THEN_REPEATS(cudaDeviceSynchronize()); // expect: faulty-check-macro
  ONCE(cuInit(0));                            // expect: faulty-check-macro
  AS_NUMBER(cuInit(0));                       // expect: faulty-check-macro
  AS_RUNTIME(cuInit(0));                      // expect: faulty-check-macro
  return cudaSuccess;
}

void quiet(bool flag) {
  const cudaError_t status = cudaDeviceSynchronize();
  TWICE(status);
  ONCE(cudaDeviceSynchronize());
  AS_NUMBER(cudaDeviceSynchronize());
  RETRIES(cudaDeviceSynchronize());
  EITHER(flag, cudaDeviceSynchronize());
  ANY_LIBRARY(cuInit(0));
}

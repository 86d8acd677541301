// Faults that projects have shipped, each before and after its fix. The code is our own.
#include <cstdio>
#include <stdexcept>

#define FIXED(call)                                                          \
  do {                                                                       \
    const cudaError_t status = (call);                                       \
    if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status)); \
  } while (0)

// github.com/NVIDIA/MatX/pull/957: the message for the last error reads "no error".
#define LOGS(call) \
  if (call != cudaSuccess) { std::fprintf(stderr, "%s\n", cudaGetErrorString(call)); throw 1; }
void lastErrorBefore() { LOGS(cudaGetLastError()); } // expect: faulty-check-macro
void lastErrorAfter() { FIXED(cudaGetLastError()); }

// github.com/taichi-dev/taichi/pull/401: the call runs three times, tested as a number.
#define AS_NUMBER(call) \
  if (int(call)) std::printf("%s %s\n", cudaGetErrorName(call), cudaGetErrorString(call))
void allocateBefore(void** memory) { AS_NUMBER(cudaMalloc(memory, 64)); } // expect: faulty-check-macro
void allocateAfter(void** memory) { FIXED(cudaMalloc(memory, 64)); }

// github.com/pytorch/pytorch/pull/10834: the second call is inside another macro.
#define RAISE(text) throw std::runtime_error(text)
#define RAISES(call) \
  if ((call) != cudaSuccess) RAISE(cudaGetErrorString(call))
void waitBefore(cudaEvent_t event) { RAISES(cudaEventSynchronize(event)); } // expect: faulty-check-macro
void waitAfter(cudaEvent_t event) { FIXED(cudaEventSynchronize(event)); }

#include <cstdio>
#include <cstdlib>
#define OK(call) do { cudaError_t status_ = (call); if (status_ != cudaSuccess) std::abort(); } while (0)
#include <cassert>
#include <cuda.h>
#include <tuple>

__global__ void kernel() {}
void report(cudaError_t);
cudaError_t shared;
struct Context { cudaError_t last; };

static cudaError_t forwards(void** p) { return cudaMalloc(p, 4); }
static cudaError_t handles(void** p) { OK(cudaMalloc(p, 4)); return cudaSuccess; }
static cudaError_t logs(cudaError_t status) { if (status != cudaSuccess) std::puts("failed"); return status; }
static cudaError_t passes(cudaError_t status) { return status; }
static void ignores(cudaError_t) {}

void dropped(void** p) {
  cudaMalloc(p, 4); // expect: unchecked-call
  forwards(p); // expect: unchecked-call
  passes(cudaMalloc(p, 4)); // expect: unchecked-call
  ignores(cudaMalloc(p, 4)); // expect: unchecked-call
  cuInit(0); // expect: unchecked-call
  assert(cudaMalloc(p, 4) == cudaSuccess); // expect: unchecked-call
}

void stored(void** p, int n, bool more) {
  cudaError_t unread = cudaMalloc(p, 4); // expect: unchecked-call
  cudaError_t status = cudaMalloc(p, 4); // expect: unchecked-call
  if (more) status = cudaMemset(*p, 0, 4);
  OK(status);
  for (int i = 0; i < n; ++i) status = cudaMalloc(p + i, 4); // expect: unchecked-call
  OK(status);
  status = cudaMalloc(p, 4); // expect: unchecked-call
  assert(status == cudaSuccess);
  (void)status;
}

template <class T> void neverInstantiated(T** p) {
  cudaMalloc(p, sizeof(T)); // expect: unchecked-call
}

void quiet(void** p, Context& context, int mode) {
  (void)cudaMalloc(p, 4);
  std::ignore = cudaMalloc(p, 4);
  shared = cudaMalloc(p, 4);
  context.last = cudaMalloc(p, 4);
  report(cudaMalloc(p, 4));
  handles(p);
  logs(cudaMalloc(p, 4));
  OK(passes(cudaMalloc(p, 4)));
  cudaGetLastError();
  cudaError_t status = cudaSuccess;
  if (mode == 1) status = cudaMalloc(p, 4);
  if (mode == 2) status = cudaMallocHost(p, 4);
  OK(status);
  int any = cudaMalloc(p, 4);
  any |= cudaMalloc(p, 4);
  if (any) std::abort();
  while ((status = cudaStreamQuery(nullptr)) == cudaErrorNotReady) {}
  switch (cudaMalloc(p, 4)) { case cudaSuccess: break; default: std::abort(); }
}

cudaError_t cleansUpAfterFailure(void** a, void** b) {
  OK(cudaMalloc(a, 4));
  if (cudaError_t status = cudaMalloc(b, 4)) {
    cudaFree(*a);
    return status;
  }
  return cudaSuccess;
}

cudaError_t cleansUpAtTheEnd(void** p) {
  const cudaError_t status = cudaMemset(*p, 0, 4);
  if (status != cudaSuccess) cudaFree(*p);
  return status;
}

void cleansUpInALoop(void** p, int n, bool isBroken) {
  if (!isBroken) return;
  for (int i = 0; i < n; ++i) cudaFree(p[i]);
  std::exit(1);
}

void fallsBack(void** p) {
  if (cudaMalloc(p, 4) != cudaSuccess) cudaMallocHost(p, 4); // expect: unchecked-call
  std::puts("allocated");
}

void coveredByLastError(void** p) {
  cudaMalloc(p, 4);
  cudaMemset(*p, 0, 4);
  OK(cudaGetLastError());
  cuInit(0); // expect: unchecked-call
  OK(cudaGetLastError());
  cudaMalloc(p, 4); // expect: unchecked-call
  kernel<<<1, 1>>>();
  OK(cudaGetLastError());
}

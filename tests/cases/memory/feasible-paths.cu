// Each pair differs only in whether the path to the fault can be taken.
#include <cstdlib>
#define OK(call) if ((call) != cudaSuccess) std::abort()
bool isOnDevice(const void* pointer);
void touch(int* flag);

void flagAgrees(bool onDevice) {
  static float* data;
  if (onDevice) { OK(cudaMalloc(&data, 4)); } else { data = (float*)malloc(4); }
  if (!onDevice) *data = 0;
  if (onDevice) *data = 0; // expect: device-pointer-on-host
}

void rangesAgree(int mode) {
  static float* data;
  if (mode < 2) { OK(cudaMallocManaged(&data, 4)); } else { OK(cudaMalloc(&data, 4)); }
  if (mode == 1) *data = 0;
  if (mode > 5) *data = 0; // expect: device-pointer-on-host
}

struct Owner {
  int isLive;
  float* data;
  void release() {
    if (isLive) OK(cudaFree(data));
    isLive = 0;
  }
  void releaseAndKeepFlag() {
    if (isLive) OK(cudaFree(data)); // expect: use-after-free
  }
};
void twice(Owner& a, Owner& b) {
  a.release();
  a.release();
  if (!b.isLive) return;
  b.releaseAndKeepFlag();
  b.releaseAndKeepFlag();
}

void flagIsLost(float* data) {
  int isLive = 1;
  OK(cudaFree(data));
  touch(&isLive);
  if (isLive) OK(cudaFree(data));
}

void unseenQuery(float* to) {
  float from[4] = {};
  OK(cudaMemcpy(to, from, 16, isOnDevice(from) ? cudaMemcpyDeviceToDevice : cudaMemcpyHostToDevice));
  if (isOnDevice(from)) OK(cudaMemcpy(to, from, 16, cudaMemcpyDeviceToDevice));
}

bool succeeded(cudaError_t status);
bool unseenChecker() {
  void* scratch;
  if (!succeeded(cudaMalloc(&scratch, 4))) return false;
  return succeeded(cudaFree(scratch));
}

bool failureFetchedLater() {
  void* scratch;
  cudaMalloc(&scratch, 4);
  if (cudaGetLastError() != cudaSuccess) return false;
  return cudaFree(scratch) == cudaSuccess;
}

void freedInALaterIteration(int count) {
  void* scratch;
  OK(cudaMalloc(&scratch, 4));
  for (int i = 0; i < count; ++i)
    if (i == 5) OK(cudaFree(scratch));
}

void freedOnOnePath(float* data, bool early) {
  if (early) OK(cudaFree(data));
  OK(cudaFree(data)); // known-miss: use-after-free
}

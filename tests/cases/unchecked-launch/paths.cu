#include <cstdio>
#include <cstdlib>
#define OK(call) do { cudaError_t status_ = (call); if (status_ != cudaSuccess) std::abort(); } while (0)
#include <algorithm>
#include <functional>
#include <stdexcept>

__global__ void kernel() {}
void notInSight();

static void checkIf(bool wanted) { if (wanted) OK(cudaGetLastError()); }
struct Guard { ~Guard() { OK(cudaPeekAtLastError()); } };
static void timed(const std::function<void(float)>& work) { work(1); OK(cudaGetLastError()); }
struct Stage { virtual void run() = 0; };
struct Launching : Stage { void run() override { kernel<<<1, 1>>>(); } };
void drive(Stage& stage) { stage.run(); OK(cudaGetLastError()); }

void onlySynchronized() {
  kernel<<<1, 1>>>(); // expect: unchecked-launch
  OK(cudaDeviceSynchronize());
}
void onOnePath(bool debug) {
  kernel<<<1, 1>>>(); // expect: unchecked-launch
  if (debug) OK(cudaGetLastError());
}
void clearedFirst() {
  kernel<<<1, 1>>>(); // expect: unchecked-launch
  (void)cudaGetLastError();
  OK(cudaGetLastError());
}
void toldNotTo() {
  kernel<<<1, 1>>>(); // expect: unchecked-launch
  checkIf(false);
}
void afterTheConditionChanges(int n) {
  if (n) kernel<<<1, 1>>>(); // expect: unchecked-launch
  while (n--) std::puts("waiting");
}
static void byTwoCallers() { kernel<<<1, 1>>>(); } // expect: unchecked-launch
void careful() { byTwoCallers(); OK(cudaGetLastError()); }
void careless() { byTwoCallers(); }

void toldTo() { kernel<<<1, 1>>>(); checkIf(true); }
void byDestructor() { Guard guard; kernel<<<1, 1>>>(); }
void byWrapper() { timed([](float) { kernel<<<1, 1>>>(); }); }
void byAlgorithm(int* p) { std::for_each(p, p + 2, [](int) { kernel<<<1, 1>>>(); }); OK(cudaGetLastError()); }
void byUnknownCode() { kernel<<<1, 1>>>(); notInSight(); } // expect: unchecked-launch
void underTheSameCondition(int n) {
  if (n > 0) kernel<<<n, 1>>>();
  if (n > 0) OK(cudaGetLastError());
}
void byFlag(int n) {
  bool launched = false;
  if (n > 3) { kernel<<<n, 1>>>(); launched = true; }
  if (launched) OK(cudaGetLastError());
}
void inALaterLoop(int n) {
  for (int i = 0; i < n; ++i) kernel<<<1, 1>>>();
  for (int i = 0; i < n; ++i) OK(cudaGetLastError());
}
bool failsFirst(FILE* file) {
  kernel<<<1, 1>>>();
  if (!file) return false;
  if (std::ferror(file)) throw std::runtime_error("bad file");
  return cudaGetLastError() == cudaSuccess;
}
cudaError_t jumpsOnFailure() {
  kernel<<<1, 1>>>();
  cudaError_t status = cudaDeviceSynchronize();
  if (status != cudaSuccess) goto done;
  status = cudaGetLastError();
done:
  return status;
}

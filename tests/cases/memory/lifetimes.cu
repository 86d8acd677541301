#include <cstdio>
#include <cstdlib>
#define OK(call) do { cudaError_t status_ = (call); if (status_ != cudaSuccess) std::abort(); } while (0)
#include <memory>
#include <utility>
#include <vector>

__global__ void clear(float* p) { *p = 0; }
void adopt(float*);
bool decide();
static float* allocate() { float* p; OK(cudaMalloc(&p, 4)); return p; }

void frees() {
  float *device = allocate(), *pinned, *async, stack[1];
  OK(cudaMallocHost(&pinned, 4));
  OK(cudaMallocAsync(&async, 4, nullptr));
  std::free(device); // expect: mismatched-free
  OK(cudaFree(pinned)); // expect: mismatched-free
  OK(cudaFree(stack)); // expect: mismatched-free
  OK(cudaFreeHost(std::malloc(4))); // expect: mismatched-free
  delete allocate(); // expect: mismatched-free
  OK(cudaFree(async));
  OK(cudaFree(nullptr));
}

void afterFree(float* given, bool early) {
  float *p = allocate(), *alias = p;
  OK(cudaFree(p));
  OK(cudaMemset(alias, 0, 4)); // expect: use-after-free
  OK(cudaFree(alias)); // expect: use-after-free
  p = nullptr;
  OK(cudaFree(p));
  p = allocate();
  if (early) OK(cudaFree(p));
  if (!early) OK(cudaMemset(p, 0, 4));
  if (!early) OK(cudaFree(p));
  OK(cudaFree(given));
  clear<<<1, 1>>>(given); // expect: use-after-free
  cudaStream_t stream;
  OK(cudaStreamCreate(&stream));
  OK(cudaStreamDestroy(stream));
  OK(cudaStreamSynchronize(stream)); // expect: use-after-free
  OK(cudaGetLastError());
}

void loops(int n) {
  std::vector<float*> all(n);
  for (auto& p : all) p = allocate();
  for (int i = 0; i < n; ++i) OK(cudaFree(all[i]));
  float *current = allocate(), *once = allocate();
  for (int i = 0; i < n; ++i) {
    float* next = allocate();
    std::swap(current, next);
    OK(cudaFree(next));
    if (i == 0) OK(cudaFree(once));
  }
  OK(cudaFree(current));
  for (int i = 0; i < n; ++i) OK(cudaMemset(allocate(), 0, 4)); // expect: device-leak
}

class Owner {
public:
  Owner() : p_(allocate()) {}
  Owner(Owner&& other) : p_(std::exchange(other.p_, nullptr)) {}
  ~Owner() { OK(cudaFree(p_)); }
private:
  float* p_;
};
static Owner make() { Owner owner; return owner; }
struct Forgetful { float* p = allocate(); };

float* kept;
float* quiet(float** out, bool wanted) {
  Owner first = make(), second = std::move(first);
  adopt(allocate());
  kept = allocate();
  *out = allocate();
  std::unique_ptr<float, decltype(&cudaFree)> owned(allocate(), cudaFree);
  float* maybe = nullptr;
  if (wanted) maybe = allocate();
  if (maybe) OK(cudaFree(maybe));
  return allocate();
}

cudaError_t leaks(int n) {
  float *first, *second;
  if (cudaError_t status = cudaMalloc(&first, 4)) return status; // expect: device-leak
  if (cudaError_t status = cudaMalloc(&second, 4)) return status; // expect: device-leak
  OK(cudaMalloc(&second, 8));
  Forgetful forgetful; // expect: device-leak
  cudaEvent_t event;
  OK(cudaEventCreate(&event)); // expect: device-leak
  OK(cudaFree(first));
  return cudaFree(second);
}

static bool givesUp() {
  float *first, *second;
  if (cudaMalloc(&first, 4) != cudaSuccess || cudaMalloc(&second, 4) != cudaSuccess) return false;
  return (cudaFree(first) | cudaFree(second)) == 0;
}

int main() {
  float* forever = allocate();
  return givesUp() && forever ? 0 : 1;
}

#include <cstdio>
#include <cstdlib>
#define OK(call) do { cudaError_t status_ = (call); if (status_ != cudaSuccess) std::abort(); } while (0)
// settings: checks: -device-leak
#include <cstring>
#include <vector>

void change(float**);
bool decide();
template <class T> struct Custom {
  using value_type = T;
  T* allocate(size_t);
  void deallocate(T*, size_t);
};

// One struct for both sides, of which only the device's is allocated in sight.
struct Matrix { float* elements; };
void multiply(Matrix given) {
  Matrix remote;
  OK(cudaMalloc(&remote.elements, 64));
  OK(cudaMemcpy(remote.elements, given.elements, 64, cudaMemcpyHostToDevice));
}

static void copyAnywhere(void* to, const void* from) {
  cudaPointerAttributes attributes;
  OK(cudaPointerGetAttributes(&attributes, to));
  if (attributes.type == cudaMemoryTypeDevice) OK(cudaMemcpy(to, from, 4, cudaMemcpyHostToDevice));
  else std::memcpy(to, from, 4);
}

static float* either;
void onHost() { either = new float[4]; }
void onDevice() { OK(cudaMalloc(&either, 16)); }
void useEither(float* p) { OK(cudaMemcpy(either, p, 4, cudaMemcpyHostToDevice)); }

void run(int n) {
  float host[4], *device, *managed;
  OK(cudaMalloc(&device, 16));
  OK(cudaMallocManaged(&managed, 16));
  OK(cudaMemcpy(managed, host, 4, cudaMemcpyHostToDevice));
  OK(cudaMemcpy(managed, device, 4, cudaMemcpyDeviceToHost));
  OK(cudaMemcpy(host, device, 4, cudaMemcpyDefault));

  float* p = host;
  change(&p);
  OK(cudaMemcpy(p, host, 4, cudaMemcpyHostToDevice));
  p = decide() ? host : device;
  if (decide()) OK(cudaMemcpy(p, host, 4, cudaMemcpyHostToDevice));
  p = host;
  p = device;
  OK(cudaMemcpy(p, host, 4, cudaMemcpyHostToDevice));

  float* mixed[2] = {host, device};
  OK(cudaMemcpy(mixed[1], mixed[0], 4, cudaMemcpyHostToDevice));
  OK(cudaMemcpy(mixed[n], host, 4, cudaMemcpyHostToDevice));
  std::vector<float, Custom<float>> custom(4);
  OK(cudaMemcpy(custom.data(), host, 4, cudaMemcpyHostToDevice));
  copyAnywhere(host, host + 1);
  copyAnywhere(device, host);
}

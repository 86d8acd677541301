#include <cstdio>
#include <cstdlib>
#define OK(call) do { cudaError_t status_ = (call); if (status_ != cudaSuccess) std::abort(); } while (0)
// settings: checks: -device-leak
#include <array>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

static float* onDevice() { float* p; OK(cudaMalloc(&p, 64)); return p; }
static void into(float*& p) { OK(cudaMalloc(&p, 64)); }
static void into(float** p) { OK(cudaMalloc(p, 64)); }
#define UPLOAD(to, from) OK(cudaMemcpy(to, from, 4, cudaMemcpyHostToDevice))
struct Free { void operator()(float* p) const { OK(cudaFree(p)); } };
struct Pair { float *host, *device; };

void flows(float* unknown, int n) {
  UPLOAD(unknown, onDevice() + n); // expect: memcpy-direction
  float *a, *b, *many[4];
  into(a);
  into(&b);
  UPLOAD(unknown, (char*)a + 4); // expect: memcpy-direction
  UPLOAD(unknown, &b[2]); // expect: memcpy-direction
  for (int i = 0; i < n; ++i) into(many[i]);
  UPLOAD(unknown, many[n - 1]); // expect: memcpy-direction
  [=] { UPLOAD(unknown, a); }(); // expect: memcpy-direction
  [&](auto* p) { UPLOAD(unknown, p); }(b); // expect: memcpy-direction
  Pair pair{new float[16], a}, copy = pair;
  UPLOAD(copy.device, copy.host);
  std::swap(copy.host, copy.device);
  UPLOAD(copy.device, copy.host); // expect: memcpy-direction
  auto [host, device] = pair;
  UPLOAD(host, device); // expect: memcpy-direction
}

void containers(float* unknown, int n) {
  std::vector<float> vector(n);
  std::array<float, 4> array;
  std::string string(n, ' ');
  auto owned = std::make_unique<float[]>(n);
  UPLOAD(vector.data(), unknown); // expect: memcpy-direction
  UPLOAD(&vector[0], unknown); // expect: memcpy-direction
  UPLOAD(array.data(), unknown); // expect: memcpy-direction
  UPLOAD(&string[0], unknown); // expect: memcpy-direction
  UPLOAD(owned.get(), unknown); // expect: memcpy-direction
  std::unique_ptr<float, Free> unique(onDevice());
  std::shared_ptr<float> shared(onDevice(), Free());
  UPLOAD(unknown, unique.get()); // expect: memcpy-direction
  UPLOAD(unknown, shared.get()); // expect: memcpy-direction
  std::vector<float*> pushed, sized(n);
  for (int i = 0; i < n; ++i) pushed.push_back(onDevice());
  for (float*& each : sized) into(each);
  for (float* each : pushed) UPLOAD(unknown, each); // expect: memcpy-direction
  UPLOAD(unknown, sized[n / 2]); // expect: memcpy-direction
  std::map<int, float*> byKey;
  byKey[n] = onDevice();
  UPLOAD(unknown, byKey[n]); // expect: memcpy-direction
}

static float* global;
void setUp() { into(global); }
void later(float* unknown) { UPLOAD(unknown, global); } // expect: memcpy-direction

class Buffer {
public:
  void open();
  void read(float* out) const;
private:
  float* data_ = nullptr;
};
void Buffer::open() { into(&data_); }
void Buffer::read(float* out) const { UPLOAD(out, data_); } // expect: memcpy-direction

void sameFlag(bool gpu, float* unknown) {
  float host[4];
  float* p = gpu ? onDevice() : host;
  OK(cudaMemcpy(host, p, 4, gpu ? cudaMemcpyDeviceToHost : cudaMemcpyHostToHost));
  OK(cudaMemcpy(host, p, 4, gpu ? cudaMemcpyHostToHost : cudaMemcpyDeviceToHost)); // expect: memcpy-direction
  if (gpu) OK(cudaMemcpy(host, p, 4, cudaMemcpyDeviceToHost));
  if (gpu) UPLOAD(unknown, p); // expect: memcpy-direction
}

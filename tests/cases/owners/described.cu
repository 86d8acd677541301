// settings: functions:
// settings:   Pool::take: allocate(bytes) device
// settings:   Pool::give: free(pointer) device
// settings:   Pool::upload: cudaMemcpy
// settings:   Handle::raw: elements() device
// settings:   start: launch(kernel, grid, block, stream, arguments) async
// settings:   finish: wait(stream)
// settings: types:
// settings:   Buffer: container() device exact
#include <cstdlib>
#define OK(call) if ((call) != cudaSuccess) std::abort()

struct Pool {
  void* take(size_t bytes);
  void give(void* pointer);
  void upload(void* to, const void* from, size_t bytes, cudaMemcpyKind kind);
};
struct Handle { float* raw() const; };
template <class T> struct Buffer {
  explicit Buffer(size_t count);
  T* data();
};
template <class Kernel, class... Arguments> void start(Kernel kernel, dim3 grid, int block, cudaStream_t stream, Arguments&&... arguments);
void finish(cudaStream_t stream);

__global__ void clear(float* values) { values[threadIdx.x] = 0; }

void allocators(Pool& pool) {
  float host[32] = {};
  float* kept = (float*)pool.take(64);
  *kept = 1; // expect: device-pointer-on-host
  pool.upload(kept, host, sizeof host, cudaMemcpyHostToDevice); // expect: copy-size "128 bytes, but its destination has only 64"
  pool.upload(kept, host, 64, cudaMemcpyDeviceToHost); // expect: memcpy-direction "'kept' is allocated on the device here"
  pool.give(kept);
  pool.give(kept); // expect: use-after-free
  pool.take(16); // expect: device-leak
}

void owners(const Handle& handle, const float* host) {
  *handle.raw() = 1; // expect: device-pointer-on-host
  Buffer<float> buffer(8);
  OK(cudaMemcpy(buffer.data(), host, 32, cudaMemcpyHostToDevice));
  OK(cudaMemcpy(buffer.data(), host, 36, cudaMemcpyHostToDevice)); // expect: copy-size
}

float launches(cudaStream_t stream) {
  static float* managed;
  OK(cudaMallocManaged(&managed, 128));
  float local[32];
  float* host = local;
  start(clear, 1, 2048, stream, managed); // expect: launch-config "2048 threads"
  start(clear, 1, 32, stream, host); // expect: host-pointer-to-kernel
  finish(stream);
  const float waited = *managed;
  start(clear, 1, 32, stream, managed);
  return waited + *managed; // expect: async-read
}

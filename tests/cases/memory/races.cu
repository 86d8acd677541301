#include <cstdio>
#include <cstdlib>
#define OK(call) do { cudaError_t status_ = (call); if (status_ != cudaSuccess) std::abort(); } while (0)
// settings: checks: -device-leak
__global__ void fill(int* p) { p[threadIdx.x] = 1; }
__global__ void sum(const int* in, int* out) { *out = in[0]; }
__global__ void await(volatile int* flag) { while (!*flag) {} }
void notInSight();

int copies(int* device, int n) {
  int *pinned, total = 0;
  cudaStream_t first, second;
  OK(cudaMallocHost(&pinned, 64 * sizeof(int)));
  OK(cudaStreamCreate(&first));
  OK(cudaStreamCreate(&second));
  OK(cudaMemcpyAsync(pinned, device, 128, cudaMemcpyDeviceToHost, first));
  total += pinned[40];
  OK(cudaStreamSynchronize(second));
  total += pinned[3]; // expect: async-read
  OK(cudaMemcpyAsync(pinned, device, 128, cudaMemcpyDeviceToHost, first));
  OK(cudaStreamSynchronize(first));
  total += pinned[3];
  OK(cudaMemcpyAsync(device, pinned, 128, cudaMemcpyHostToDevice, first));
  total += pinned[3];
  pinned[3] = 0; // expect: async-read
  for (int i = 0; i < n; ++i) {
    pinned[i] = i;
    OK(cudaMemcpyAsync(device + i, pinned + i, sizeof(int), cudaMemcpyHostToDevice, first));
  }
  OK(cudaMemcpyAsync(pinned, device, 128, cudaMemcpyDeviceToHost, first));
  notInSight();
  return total + pinned[0];
}

int kernels(int* device) {
  int *managed, *flag, total = 0;
  OK(cudaMallocManaged(&managed, 128));
  OK(cudaMallocHost(&flag, 4));
  fill<<<1, 32>>>(managed);
  total += managed[31]; // expect: async-read
  sum<<<1, 1>>>(managed, device);
  total += managed[0];
  fill<<<1, 32>>>(managed);
  OK(cudaMemcpy(&total, device, 4, cudaMemcpyDeviceToHost));
  total += managed[0];
  await<<<1, 1>>>(flag);
  *flag = 1;
  fill<<<1, 1>>>(flag);
  while (!*(volatile int*)flag) {}
  OK(cudaGetLastError());
  return total;
}

void scopes(int* device, cudaStream_t stream) {
  int sent = 1;
  OK(cudaMemcpyAsync(device, &sent, 4, cudaMemcpyHostToDevice, stream));
  {
    int received;
    OK(cudaMemcpyAsync(&received, device, 4, cudaMemcpyDeviceToHost, stream));
  } // expect: async-read
  int* heap = new int;
  OK(cudaMemcpyAsync(heap, device, 4, cudaMemcpyDeviceToHost, stream));
  delete heap; // expect: async-read
}

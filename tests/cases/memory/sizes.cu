#include <cstdio>
#include <cstdlib>
#define OK(call) do { cudaError_t status_ = (call); if (status_ != cudaSuccess) std::abort(); } while (0)
// settings: checks: -device-leak, -index-overflow
#include <vector>

__constant__ float table[4];

void run(size_t n, int width, int height, float* unknown) {
  float *device, *image, stack[16], one;
  std::vector<float> vector(n);
  OK(cudaMalloc(&device, n * sizeof(float)));
  OK(cudaMalloc(&image, sizeof(float) * width * height));
  OK(cudaMemcpy(device, vector.data(), n, cudaMemcpyHostToDevice)); // expect: copy-size
  OK(cudaMemcpy(device, vector.data(), vector.size() * sizeof(double), cudaMemcpyHostToDevice)); // expect: copy-size
  OK(cudaMemcpy(device + 1, unknown, n * sizeof(float), cudaMemcpyHostToDevice)); // expect: copy-size
  OK(cudaMemset(device, 0, (n + 1) * sizeof(float))); // expect: copy-size
  OK(cudaMemset(image, 0, width * height)); // expect: copy-size
  OK(cudaMemcpy(stack, device, 16, cudaMemcpyDeviceToHost)); // expect: copy-size
  OK(cudaMemcpy(&one, device, 8, cudaMemcpyDeviceToHost)); // expect: copy-size
  OK(cudaMemcpy(device, unknown, sizeof(unknown), cudaMemcpyHostToDevice)); // expect: copy-size
  OK(cudaMemcpyToSymbol(table, stack, sizeof stack)); // expect: copy-size

  OK(cudaMemcpy(device, vector.data(), n * sizeof(float), cudaMemcpyHostToDevice));
  OK(cudaMemcpy(device + 1, unknown, (n - 1) * sizeof(float), cudaMemcpyHostToDevice));
  OK(cudaMemset(image, 0, width * sizeof(float) * height));
  OK(cudaMemset(image, 0, width * sizeof(float)));
  constexpr size_t quarter = 4 * sizeof(float);
  OK(cudaMemcpy(stack, device, quarter, cudaMemcpyDeviceToHost));
  OK(cudaMemcpy(&one, device, 4, cudaMemcpyDeviceToHost));
  OK(cudaMemcpyToSymbol(table, stack, sizeof table));
  vector.resize(2 * n);
  OK(cudaMemcpy(unknown, vector.data(), 2 * n * sizeof(float), cudaMemcpyHostToDevice));
  vector.insert(vector.end(), n, 0.f);
  OK(cudaMemcpy(unknown, vector.data(), 3 * n * sizeof(float), cudaMemcpyHostToDevice));
}

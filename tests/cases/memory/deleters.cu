#include <cstdlib>
#define OK(call) do { cudaError_t status_ = (call); if (status_ != cudaSuccess) std::abort(); } while (0)
#include <memory>
#include <tuple>
#include <vector>

static float* allocate() { float* p; OK(cudaMalloc(&p, 4)); return p; }
static float* pin() { float* p; OK(cudaMallocHost(&p, 4)); return p; }
struct Free { void operator()(float* p) const { OK(cudaFree(p)); } };
using Owner = std::unique_ptr<float, Free>;
static Owner own() { return Owner(allocate()); }

void wrongDeleters() {
  std::unique_ptr<float[]> plain(allocate()); // expect: mismatched-free
  std::shared_ptr<float> shared(allocate()); // expect: mismatched-free
  std::shared_ptr<float> named(pin(), cudaFree); // expect: mismatched-free
  std::shared_ptr<float> written(pin(), [](float* p) { OK(cudaFree(p)); }); // expect: mismatched-free
}

void rightDeleters() {
  std::shared_ptr<float> pinned(pin(), cudaFreeHost);
  std::shared_ptr<float> alias(pinned, pinned.get());
  std::unique_ptr<float, decltype(&cudaFree)> device(nullptr, &cudaFree);
  device.reset(allocate());
  std::shared_ptr<float> view(device.get(), [](float*) {});
}

void outlivesItsOwner() {
  float* ofTemporary = own().get();
  OK(cudaMemset(ofTemporary, 0, 4)); // expect: use-after-free
  Owner owner = own();
  float* replaced = owner.get();
  owner = own();
  OK(cudaMemset(replaced, 0, 4)); // expect: use-after-free
}

void changesOwner(std::vector<Owner>& all) {
  Owner kept;
  float *stored, *swapped;
  { Owner owner = own(); stored = owner.get(); all.push_back(std::move(owner)); }
  { Owner owner = own(); swapped = owner.get(); kept.swap(owner); }
  OK(cudaMemcpy(stored, swapped, 4, cudaMemcpyDeviceToDevice));
  auto [moved, count] = std::make_tuple(std::move(kept), 1);
  OK(cudaMemset(swapped, 0, 4));
}

double* takenBack() {
  double* device;
  OK(cudaMalloc(&device, 8));
  std::unique_ptr<double[]> holder(device);
  return holder.release();
}

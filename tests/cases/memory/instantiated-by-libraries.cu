#include <algorithm>
#include <memory>
#include <thread>
#include <vector>

void each(void** pointers) {
  std::for_each(pointers, pointers + 2, [](auto pointer) { cudaFree(pointer); }); // expect: unchecked-call
}

void inThread() {
  std::thread worker([](auto) {
    void* device = nullptr;
    (void)cudaMalloc(&device, 4);
    (void)cudaFree(device);
    (void)cudaFree(device); // expect: use-after-free
  }, 1);
  worker.join();
}

template <class T> struct Unique {
  Unique() {
    T* device = nullptr;
    (void)cudaMalloc(&device, 4);
    (void)cudaFreeHost(device); // expect: mismatched-free
  }
};
template <class T> struct Shared {
  T* data;
  ~Shared() {
    T* device = nullptr;
    (void)cudaMalloc(&device, 4); // expect: device-leak
  }
};
template <class T> struct Item {
  explicit Item(int) {
    T* device = nullptr;
    (void)cudaMalloc(&device, 4);
    *device = 0; // expect: device-pointer-on-host
    (void)cudaFree(device);
  }
};
void make(std::vector<Item<int>>& items) {
  const auto unique = std::make_unique<Unique<int>>();
  const auto shared = std::make_shared<Shared<int>>();
  items.emplace_back(1);
}

// What depends on the parameter may replace the pointer.
template <class Allocator> void neverInstantiated(Allocator& allocator) {
  void* device = nullptr;
  (void)cudaMalloc(&device, 4);
  (void)cudaFree(device);
  allocator.allocate(&device);
  (void)cudaFree(device);
}

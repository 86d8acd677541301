#pragma once
namespace pool {
cudaError_t allocate(void** pointer, size_t bytes);
}
#define RELEASE(p) cudaFree(p)
template <class T> struct Buffer {
  T* data;
  ~Buffer() { cudaFree(data); }
};

// A stand-in with the shape of RMM's declarations.
#pragma once
#include <stddef.h>

namespace rmm {
struct cuda_stream_view {};

class device_buffer {
public:
  device_buffer(size_t bytes, cuda_stream_view stream);
  ~device_buffer();
  void* data();
  size_t size() const;
};

template <class T> class device_uvector {
public:
  device_uvector(size_t size, cuda_stream_view stream);
  ~device_uvector();
  T* data();
  T* begin();
  T element(size_t index, cuda_stream_view stream) const;
  void resize(size_t size, cuda_stream_view stream);
};

template <class T> class device_scalar {
public:
  explicit device_scalar(cuda_stream_view stream);
  T* data();
};
} // namespace rmm

#pragma once

namespace c10::cuda {
struct CUDAStream {
  operator cudaStream_t() const;
};
CUDAStream getCurrentCUDAStream();
} // namespace c10::cuda

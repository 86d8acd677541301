// A stand-in for the few declarations of PyTorch that the tests use.
#pragma once

#include <cstdint>
#include <torch/types.h>

namespace torch {
struct Library {
  template <class Function> Library& def(const char* name, Function&& function);
};
} // namespace torch

namespace pybind11 {
struct module_ {
  template <class Function> module_& def(const char* name, Function&& function);
};
} // namespace pybind11

#define PYBIND11_MODULE(name, module) static void pybind11_init_##name(pybind11::module_& module)
#define TORCH_LIBRARY(name, library) static void library_init_##name(torch::Library& library)

#define AT_DISPATCH_FLOATING_TYPES(type, name, ...)                                                          \
  [&] {                                                                                                      \
    if (type == 0) {                                                                                         \
      using scalar_t = float;                                                                                \
      return __VA_ARGS__();                                                                                  \
    }                                                                                                        \
    using scalar_t = double;                                                                                 \
    return __VA_ARGS__();                                                                                    \
  }()

#include <c10/cuda/CUDAStream.h>

namespace c10::cuda {
struct CUDAGuard {
  explicit CUDAGuard(Device device);
  ~CUDAGuard();
};
} // namespace c10::cuda

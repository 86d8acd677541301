// A stand-in with the shape of PyTorch's declarations.
#pragma once

namespace c10 {
enum class DeviceType : signed char { CPU = 0, CUDA = 1 };
enum class ScalarType : signed char { Float = 6 };
constexpr DeviceType kCPU = DeviceType::CPU, kCUDA = DeviceType::CUDA;
constexpr ScalarType kFloat = ScalarType::Float;

struct IntArrayRef {
  IntArrayRef(long size);
};

struct Device {
  Device(DeviceType type, signed char index = -1);
  DeviceType type() const;
  bool is_cuda() const;
  DeviceType type_;
};

struct TensorOptions {
  TensorOptions();
  TensorOptions(ScalarType type);
  TensorOptions(Device device);
  TensorOptions(const DeviceType& type);
  template <class... Arguments> TensorOptions device(Arguments&&... arguments) const;
  TensorOptions dtype(ScalarType type) const;
  TensorOptions pinned_memory(bool pinned) const;
  Device device_;
};

TensorOptions device(Device device);
TensorOptions dtype(ScalarType type);
[[noreturn]] void fail();
} // namespace c10

namespace at {
using namespace c10;

class TensorBase {
public:
  TensorBase();
  TensorBase(const TensorBase&);
  ~TensorBase();
  bool is_cuda() const;
  bool is_cpu() const;
  Device device() const;
  TensorOptions options() const;
  long numel() const;
  void* data_ptr() const;
  template <class T> T* data_ptr() const;
};

class Tensor : public TensorBase {
public:
  Tensor() = default;
  Tensor(const Tensor&) = default;
  Tensor& operator=(const Tensor&);
  Tensor cpu() const;
  Tensor cuda() const;
  Tensor contiguous() const;
  Tensor pin_memory() const;
  Tensor to(TensorOptions options = {}, bool non_blocking = false) const;
  Tensor to(ScalarType type, bool non_blocking = false) const;
};

Tensor unknown_op(const Tensor& self);
} // namespace at

namespace torch {
using namespace at;
Tensor zeros(IntArrayRef size, TensorOptions options = {});
Tensor empty_like(const Tensor& self, TensorOptions options = {});
} // namespace torch

#define TORCH_CHECK(condition)                                                                               \
  if (__builtin_expect(static_cast<bool>(!(condition)), 0)) c10::fail()

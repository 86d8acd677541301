#pragma once

#include "engine/analysis/device/trace.h"

namespace cuda_tidy::device {

/// How a value is spread over the threads of a block.
enum class Spread : uint8_t { Uniform, Varying, Unknown };

/// What a value rests on. The sets are hashed into 64 bits.
struct Dependence {
  Spread spread = Spread::Uniform;
  /// It differs with the data in memory.
  bool hasData = false;
  uint64_t inputs = 0;
  uint64_t loops = 0;

  Dependence& operator|=(const Dependence& other);
  bool operator==(const Dependence&) const = default;
};

constexpr uint64_t bitOf(uint64_t index) { return uint64_t{1} << (index % 64); }

/// Which of a kernel's values and conditions are the same for all threads of a block.
class Uniformity {
public:
  explicit Uniformity(const Trace& trace);

  [[nodiscard]] const Dependence& of(TermId term) const { return terms_[term]; }
  Dependence of(Predicate predicate);
  /// The tests in `predicate` that are known to depend on the thread.
  [[nodiscard]] llvm::SmallVector<TermId> varyingTests(Predicate predicate) const;
  /// Whether the kernel looks at that axis of threadIdx.
  [[nodiscard]] bool usesAxis(size_t axis) const { return usesAxis_[axis]; }

private:
  Dependence derive(TermId id);

  const Trace& trace_;
  std::vector<Dependence> terms_;
  llvm::DenseMap<Predicate, Dependence> predicates_;
  std::array<bool, 3> usesAxis_{};
};

} // namespace cuda_tidy::device

#pragma once

#include "engine/analysis/core/budget.h"
#include "engine/ir/program.h"

#include <memory>
#include <unordered_map>

namespace cuda_tidy {

/// The program, and whatever has been worked out from it so far. Checks share each result.
class Analyses {
public:
  explicit Analyses(const Program& program) : program_(program) {}
  [[nodiscard]] const Program& program() const { return program_; }

  /// An analysis of the whole program, made on first use as `T(analyses)`.
  template <class T> T& get() {
    std::shared_ptr<void>& slot = results_[keyOf<T>(none)];
    if (!slot) slot = std::make_shared<T>(*this);
    return *static_cast<T*>(slot.get());
  }

  /// An analysis of one function alone, made on first use as `T(function)`.
  template <class T> const T& of(const Routine& routine) {
    std::shared_ptr<void>& slot = results_[keyOf<T>(routine.id)];
    if (!slot) slot = std::make_shared<T>(*routine.function);
    return *static_cast<const T*>(slot.get());
  }

  PartialFunctions partial;

private:
  template <class T> static uint64_t keyOf(uint32_t routine) {
    static const uint64_t type = typeCount++;
    return (type << 32) | routine;
  }

  static inline uint64_t typeCount = 0;
  const Program& program_;
  std::unordered_map<uint64_t, std::shared_ptr<void>> results_;
};

} // namespace cuda_tidy

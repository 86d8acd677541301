#pragma once

#include <llvm/Support/Chrono.h>

#include <cstdint>
#include <map>
#include <string>

namespace cuda_tidy {

/// Notices that files were written, created or removed. It polls, since editors differ in what they watch.
class FileWatch {
public:
  /// A file that was written since `readAt` counts as changed already.
  void add(const std::string& path, llvm::sys::TimePoint<> readAt);
  [[nodiscard]] bool contains(const std::string& path) const { return stamps_.contains(path); }
  [[nodiscard]] bool hasChanged() const;

private:
  using Stamp = std::pair<llvm::sys::TimePoint<>, uint64_t>;
  static Stamp stampOf(const std::string& path);

  std::map<std::string, Stamp> stamps_;
};

} // namespace cuda_tidy

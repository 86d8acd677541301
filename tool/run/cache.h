#pragma once

#include "tool/run/serialization.h"

#include <llvm/Support/MemoryBuffer.h>

namespace cuda_tidy {

/// Bytes by key, in a folder that any number of runs may use at once. What cannot be written is left out,
/// and what is damaged is absent.
class Cache {
public:
  struct Entry {
    std::shared_ptr<llvm::MemoryBuffer> owner;
    llvm::StringRef bytes;
  };

  /// With an empty `folder`, nothing is kept.
  explicit Cache(std::string folder);
  /// The user's cache folder; empty if there is none.
  static std::string defaultFolder();

  [[nodiscard]] bool isEnabled() const { return !folder_.empty(); }
  [[nodiscard]] std::optional<Entry> read(llvm::StringRef key) const;
  /// Does not check the entry.
  [[nodiscard]] bool contains(llvm::StringRef key) const;
  void write(llvm::StringRef key, llvm::StringRef bytes);
  /// Removes the entries used longest ago, down to the size limit.
  void prune();

  template <class T> [[nodiscard]] std::optional<T> load(llvm::StringRef key) const {
    const std::optional<Entry> entry = read(key);
    return entry ? deserialize<T>(entry->bytes) : std::nullopt;
  }

private:
  [[nodiscard]] std::string pathOf(llvm::StringRef key) const;

  std::string folder_;
  std::string toolIdentity_;
  size_t bytesWritten_ = 0;
};

} // namespace cuda_tidy

#include "tool/lsp/file_watch.h"

#include <llvm/Support/FileSystem.h>

#include <algorithm>

namespace cuda_tidy {

FileWatch::Stamp FileWatch::stampOf(const std::string& path) {
  llvm::sys::fs::file_status status;
  if (llvm::sys::fs::status(path, status)) return {};
  return {status.getLastModificationTime(), status.getSize()};
}

void FileWatch::add(const std::string& path, llvm::sys::TimePoint<> readAt) {
  const Stamp stamp = stampOf(path);
  const bool writtenSince = readAt < stamp.first && stamp.first <= std::chrono::system_clock::now();
  stamps_[path] = writtenSince ? Stamp() : stamp;
}

bool FileWatch::hasChanged() const {
  return std::ranges::any_of(stamps_, [](const auto& entry) { return stampOf(entry.first) != entry.second; });
}

} // namespace cuda_tidy

#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace cuda_tidy {

/// A temporary folder, removed with all that it holds.
class TemporaryFolder {
public:
  /// Throws UserError.
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  /// Canonical.
  [[nodiscard]] const std::string& path() const { return path_; }

private:
  std::string path_;
};

/// Creates the parent folders too. Throws UserError.
void writeFile(const std::string& path, llvm::StringRef contents);

} // namespace cuda_tidy

#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <ctime>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace cuda_tidy {

/// Editor buffers that stand in for files, by canonical path.
using UnsavedFiles = std::map<std::string, std::string, std::less<>>;

/// Both start at 1. A column counts bytes, not counting a byte order mark.
struct Position {
  uint32_t line = 1;
  uint32_t column = 1;
};

/// The text of files as one run sees them: each is read once, so offsets into it stay right.
class Sources {
public:
  explicit Sources(UnsavedFiles unsaved = {}) : unsaved_(std::move(unsaved)) {}

  /// Nothing if the file cannot be read. A NUL follows the text.
  std::optional<llvm::StringRef> read(llvm::StringRef path);
  Position position(llvm::StringRef path, uint32_t offset);
  /// One line without its line end; empty past the end of the file.
  llvm::StringRef line(llvm::StringRef path, uint32_t number);
  [[nodiscard]] const UnsavedFiles& unsaved() const { return unsaved_; }
  /// No file was read before this time.
  [[nodiscard]] std::time_t creationTime() const { return creationTime_; }

private:
  struct File {
    std::optional<std::string> text;
    std::vector<uint32_t> lineStarts;
  };
  File& load(llvm::StringRef path);
  const std::vector<uint32_t>& lineStarts(llvm::StringRef path);

  UnsavedFiles unsaved_;
  std::time_t creationTime_ = std::time(nullptr);
  llvm::StringMap<File> files_;
};

} // namespace cuda_tidy

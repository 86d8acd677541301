#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Allocator.h>

#include <string>
#include <vector>

namespace cuda_tidy {

/// An entry as it is written. It has `command` or `arguments`.
struct DatabaseEntry {
  llvm::StringRef directory;
  llvm::StringRef file;
  llvm::StringRef command;
  std::vector<llvm::StringRef> arguments;

  [[nodiscard]] std::vector<std::string> words() const;
};

/// A compile_commands.json. Clang's own reader would guess at flags that it does not know.
class Database {
public:
  /// Throws UserError if the file is not a compilation database.
  explicit Database(std::string path);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const std::vector<DatabaseEntry>& entries() const { return entries_; }
  /// Absolute. A relative directory is taken from the database's folder.
  [[nodiscard]] std::string directoryOf(const DatabaseEntry& entry) const;

private:
  std::string path_;
  llvm::BumpPtrAllocator strings_;
  std::vector<DatabaseEntry> entries_;
};

/// The database that -p names. Throws UserError if there is none.
std::string namedDatabase(llvm::StringRef fileOrFolder);

/// The nearest database in `folder` (which may be a file), its build/ and build/*/, or those of a parent.
/// Empty if there is none.
std::string findDatabase(llvm::StringRef folder);

} // namespace cuda_tidy

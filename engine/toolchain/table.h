#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <optional>
#include <stdexcept>

namespace cuda_tidy {

/// One line of a tab-separated table whose first line names the columns.
struct TableRow {
  llvm::SmallVector<llvm::StringRef, 16> columns;
  llvm::SmallVector<llvm::StringRef, 16> cells;

  [[nodiscard]] llvm::StringRef operator[](llvm::StringRef column) const;
  /// 0 where the cell holds no number.
  [[nodiscard]] int64_t number(llvm::StringRef column) const;
};

void forEachRow(llvm::StringRef table, llvm::function_ref<void(const TableRow&)> visit);

/// The text of a .tsv file in this folder.
llvm::StringRef cudaTable(llvm::StringRef name);

/// A parsed cell. A table that lacks it is a defect, which the tests find.
template <class T> T required(const std::optional<T>& cell) {
  if (!cell) throw std::logic_error("a built-in table has a malformed cell");
  return *cell;
}

} // namespace cuda_tidy

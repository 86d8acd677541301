#include "engine/toolchain/table.h"

#include "engine/support/embedded.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace cuda_tidy {

EmbeddedFiles cudaTables();

llvm::StringRef TableRow::operator[](llvm::StringRef column) const {
  const size_t index = std::ranges::find(columns, column) - columns.begin();
  return index < cells.size() ? cells[index] : "";
}

int64_t TableRow::number(llvm::StringRef column) const {
  int64_t value = 0;
  return (*this)[column].getAsInteger(10, value) ? 0 : value;
}

void forEachRow(llvm::StringRef table, llvm::function_ref<void(const TableRow&)> visit) {
  const auto [header, body] = table.split('\n');
  TableRow row;
  header.rtrim('\r').split(row.columns, '\t');
  for (const llvm::StringRef line : llvm::split(body, '\n')) {
    row.cells.clear();
    line.rtrim('\r').split(row.cells, '\t');
    if (row.cells.size() > 1) visit(row);
  }
}

llvm::StringRef cudaTable(llvm::StringRef name) {
  return std::ranges::find(cudaTables(), std::string_view(name), &EmbeddedFile::name)->text;
}

} // namespace cuda_tidy

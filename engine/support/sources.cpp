#include "engine/support/sources.h"

#include <llvm/Support/MemoryBuffer.h>

#include <algorithm>

namespace cuda_tidy {

Sources::File& Sources::load(llvm::StringRef path) {
  auto [entry, isNew] = files_.try_emplace(path);
  File& file = entry->second;
  if (!isNew) return file;
  if (auto buffer = unsaved_.find(std::string_view(path)); buffer != unsaved_.end())
    file.text = buffer->second;
  else if (auto contents = llvm::MemoryBuffer::getFile(path))
    file.text = (*contents)->getBuffer().str();
  return file;
}

std::optional<llvm::StringRef> Sources::read(llvm::StringRef path) {
  const File& file = load(path);
  if (!file.text) return std::nullopt;
  return *file.text;
}

const std::vector<uint32_t>& Sources::lineStarts(llvm::StringRef path) {
  std::vector<uint32_t>& starts = load(path).lineStarts;
  if (!starts.empty()) return starts;
  const llvm::StringRef text = read(path).value_or("");
  starts.push_back(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
  for (uint32_t i = 0; i < text.size(); ++i)
    if (text[i] == '\n' || (text[i] == '\r' && !text.substr(i).starts_with("\r\n"))) starts.push_back(i + 1);
  return starts;
}

Position Sources::position(llvm::StringRef path, uint32_t offset) {
  const std::vector<uint32_t>& starts = lineStarts(path);
  const auto next = std::ranges::upper_bound(starts, offset);
  if (next == starts.begin()) return {};
  return {.line = static_cast<uint32_t>(next - starts.begin()), .column = offset - *(next - 1) + 1};
}

llvm::StringRef Sources::line(llvm::StringRef path, uint32_t number) {
  const std::vector<uint32_t>& starts = lineStarts(path);
  if (number == 0 || number > starts.size()) return {};
  const llvm::StringRef rest = read(path).value_or("").substr(starts[number - 1]);
  return rest.take_front(rest.find_first_of("\r\n"));
}

} // namespace cuda_tidy

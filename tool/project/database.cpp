#include "tool/project/database.h"

#include "engine/support/encoding.h"
#include "engine/support/error.h"
#include "engine/support/path.h"
#include "engine/support/text.h"
#include "engine/toolchain/nvcc_options.h"
#include "tool/project/files.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

namespace cuda_tidy {
namespace {

constexpr const char* databaseName = "/compile_commands.json";

constexpr int maxNesting = 64;

/// Past the closing quote of the string that opens at `start`.
size_t endOfString(llvm::StringRef json, size_t start) {
  size_t quote = start;
  while ((quote = json.find('"', quote + 1)) != llvm::StringRef::npos)
    if ((quote - json.take_front(quote).rtrim('\\').size()) % 2 == 0) return quote + 1;
  return json.size();
}

/// The text of a list's next element, up to its comma or the list's end; all of `rest` if there is neither.
/// Elements are parsed one by one, because LLVM's objects take 4 KB each and its parser has no depth limit.
llvm::StringRef nextElement(llvm::StringRef rest) {
  int depth = 0;
  for (size_t i = 0; i < rest.size(); i = rest[i] == '"' ? endOfString(rest, i) : i + 1) {
    if (depth == 0 && (rest[i] == ',' || rest[i] == ']')) return rest.take_front(i);
    depth += (rest[i] == '[' || rest[i] == '{') - (rest[i] == ']' || rest[i] == '}');
    if (depth > maxNesting) break;
  }
  return rest;
}

llvm::Expected<llvm::json::Value> parseElement(llvm::StringRef json) {
  llvm::Expected<llvm::json::Value> value = llvm::json::parse(json);
  if (value || llvm::json::isUTF8(json)) return value;
  llvm::consumeError(value.takeError()); // A Latin-1 macro value is no reason to stop.
  return llvm::json::parse(toUtf8(json));
}

/// Returns what is wrong with the entry, if anything.
const char* readEntry(const llvm::json::Value& value, llvm::BumpPtrAllocator& strings, DatabaseEntry& entry) {
  const llvm::json::Object* object = value.getAsObject();
  if (!object) return "is not an object";
  entry.directory = object->getString("directory").value_or("").copy(strings);
  entry.file = object->getString("file").value_or("").copy(strings);
  if (!object->getString("file")) return "has no \"file\" string";
  if (entry.directory.empty()) return "has no \"directory\" string";
  if (const llvm::json::Array* arguments = object->getArray("arguments"); arguments && !arguments->empty()) {
    entry.arguments.reserve(arguments->size());
    for (const llvm::json::Value& argument : *arguments) {
      const std::optional<llvm::StringRef> word = argument.getAsString();
      if (!word) return "has an argument that is not a string";
      entry.arguments.push_back(word->copy(strings));
    }
    return nullptr;
  }
  entry.command = object->getString("command").value_or("").trim().copy(strings);
  return object->getString("command") ? nullptr : R"(has neither a "command" string nor an "arguments" list)";
}

std::string databaseBeside(const std::string& folder) {
  for (const std::string& candidate : {folder + databaseName, folder + "/build" + databaseName})
    if (llvm::sys::fs::is_regular_file(candidate)) return candidate;
  for (const std::string& child : childrenOf(folder + "/build"))
    if (llvm::sys::fs::is_regular_file(child + databaseName)) return child + databaseName;
  return {};
}

} // namespace

std::vector<std::string> DatabaseEntry::words() const {
  return arguments.empty() ? splitCommandLine(command)
                           : std::vector<std::string>(arguments.begin(), arguments.end());
}

Database::Database(std::string path) : path_(std::move(path)) {
  const auto refuse = [&](const std::string& why) {
    return UserError(text("{0} is not a usable compilation database: {1}; generate it again", path_, why));
  };
  const auto buffer = llvm::MemoryBuffer::getFile(path_);
  if (!buffer) throw UserError(text("cannot read {0}: {1}", path_, buffer.getError().message()));
  llvm::StringRef json = (*buffer)->getBuffer();
  json.consume_front("\xEF\xBB\xBF");
  json = json.trim();
  if (json.empty()) throw refuse("the file is empty");
  if (!json.consume_front("[")) throw refuse("it does not hold a JSON list of entries");
  if (json.ltrim() == "]") return;
  size_t number = 0;
  do {
    const llvm::StringRef element = nextElement(json);
    ++number;
    json = json.drop_front(element.size());
    if (json.empty()) throw refuse(text("it is truncated or malformed from entry {0} on", number));
    llvm::Expected<llvm::json::Value> value = parseElement(element);
    if (!value) throw refuse(text("entry {0} is not JSON {1}", number, llvm::toString(value.takeError())));
    if (const char* fault = readEntry(*value, strings_, entries_.emplace_back()))
      throw refuse(text("entry {0} {1}", number, fault));
    // Ninja also lists its phony targets, and steps that have no input.
    if (const DatabaseEntry& entry = entries_.back();
        entry.file.empty() || (entry.command.empty() && entry.arguments.empty()))
      entries_.pop_back();
  } while (json.consume_front(","));
  if (json != "]") throw refuse("more text follows the list of entries");
}

std::string Database::directoryOf(const DatabaseEntry& entry) const {
  return entry.directory.starts_with("/") ? entry.directory.str()
                                          : canonicalPath(entry.directory, parentOf(path_));
}

std::string namedDatabase(llvm::StringRef fileOrFolder) {
  std::string path = canonicalPath(fileOrFolder);
  if (llvm::sys::fs::is_regular_file(path)) return path;
  path = databaseBeside(path);
  if (path.empty())
    throw UserError(text("no compile_commands.json at '{0}'; CMake writes one with "
                         "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON, and 'bear -- make' records one",
                         fileOrFolder));
  return canonicalPath(path);
}

std::string findDatabase(llvm::StringRef folder) {
  for (; !folder.empty(); folder = parentOf(folder))
    if (const std::string path = databaseBeside(folder.str()); !path.empty()) return canonicalPath(path);
  return {};
}

} // namespace cuda_tidy

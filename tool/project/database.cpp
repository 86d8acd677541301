#include "tool/project/database.h"

#include "checks/build/nvcc_options.h"
#include "support/error.h"
#include "support/path.h"
#include "support/text.h"
#include "tool/project/files.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

namespace cuda_tidy {
namespace {

constexpr const char* databaseName = "/compile_commands.json";

/// LLVM's parser recurses once for each bracket.
bool opensTooDeep(llvm::StringRef json) {
  return json.take_front(4096).take_until([](char c) { return c == ']' || c == '}'; }).count('[') > 64;
}

/// Returns what is wrong with the entry, if anything.
const char* readEntry(const llvm::json::Value& value, DatabaseEntry& entry) {
  const llvm::json::Object* object = value.getAsObject();
  if (!object) return "is not an object";
  entry.directory = object->getString("directory").value_or("");
  entry.file = object->getString("file").value_or("");
  if (entry.file.empty()) return "has no \"file\" string";
  if (entry.directory.empty()) return "has no \"directory\" string";
  if (const llvm::json::Array* arguments = object->getArray("arguments"); arguments && !arguments->empty()) {
    entry.arguments.reserve(arguments->size());
    for (const llvm::json::Value& argument : *arguments) {
      const std::optional<llvm::StringRef> word = argument.getAsString();
      if (!word) return "has an argument that is not a string";
      entry.arguments.push_back(*word);
    }
    return nullptr;
  }
  entry.command = object->getString("command").value_or("").trim();
  return entry.command.empty() ? R"(has neither a "command" string nor an "arguments" list)" : nullptr;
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
  if (json.trim().empty()) throw refuse("the file is empty");
  if (opensTooDeep(json)) throw refuse("its lists are nested");
  llvm::Expected<llvm::json::Value> parsed = llvm::json::parse(json);
  if (!parsed && !llvm::json::isUTF8(json)) { // A Latin-1 macro value is no reason to stop.
    llvm::consumeError(parsed.takeError());
    parsed = llvm::json::parse(llvm::json::fixUTF8(json));
  }
  if (!parsed) throw refuse("it is truncated or not JSON " + llvm::toString(parsed.takeError()));
  json_ = std::make_shared<llvm::json::Value>(std::move(*parsed));
  const llvm::json::Array* list = json_->getAsArray();
  if (!list) throw refuse("it does not hold a list of entries");
  entries_.reserve(list->size());
  for (const llvm::json::Value& value : *list)
    if (const char* fault = readEntry(value, entries_.emplace_back()))
      throw refuse(text("entry {0} {1}", entries_.size(), fault));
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

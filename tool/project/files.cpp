#include "tool/project/files.h"

#include "engine/support/path.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <climits>
#include <deque>

namespace cuda_tidy {
namespace {

namespace fs = llvm::sys::fs;
using llvm::sys::path::filename;

std::vector<fs::directory_entry> entriesOf(const std::string& folder) {
  std::vector<fs::directory_entry> entries;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error))
    entries.push_back(*entry);
  return entries;
}

bool isSkippedFolder(llvm::StringRef name) {
  return name.starts_with("cmake-build-") ||
         llvm::is_contained({"build", "_build", "CMakeFiles", "node_modules", "site-packages", "__pycache__"},
                            name);
}

bool marksGeneratedFolder(const fs::directory_entry& entry) {
  return llvm::is_contained({"CMakeCache.txt", "pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"},
                            filename(entry.path()));
}

bool holdsAny(llvm::StringRef folder, std::initializer_list<const char*> names) {
  return llvm::any_of(names, [&](const char* name) { return fs::exists(folder + "/" + name); });
}

llvm::SmallString<256> absolute(llvm::StringRef path, llvm::StringRef directory) {
  if (path.starts_with("/")) return path;
  return {directory, "/", path};
}

} // namespace

bool isHeader(llvm::StringRef file) {
  return llvm::is_contained(
      {".h", ".cuh", ".hpp", ".hh", ".hxx", ".h++", ".inl", ".inc", ".tpp", ".ipp", ".def"},
      llvm::sys::path::extension(file));
}

bool isSharedFolder(llvm::StringRef folder) {
  llvm::SmallString<128> home;
  llvm::sys::path::home_directory(home);
  return isWithin(canonicalPath(home), folder) ||
         llvm::is_contained({"/tmp", "/var/tmp", "/usr", "/opt"}, folder);
}

llvm::StringRef parentOf(llvm::StringRef path) {
  const size_t slash = path.rfind('/');
  if (slash == llvm::StringRef::npos || path == "/") return {};
  return path.take_front(std::max<size_t>(slash, 1));
}

llvm::StringRef commonFolder(llvm::StringRef first, llvm::StringRef second) {
  while (!first.empty() && !isWithin(second, first)) first = parentOf(first);
  return first;
}

std::vector<std::string> childrenOf(const std::string& folder) {
  std::vector<std::string> paths;
  for (const fs::directory_entry& entry : entriesOf(folder)) paths.push_back(entry.path());
  llvm::sort(paths);
  return paths;
}

std::optional<Language> sourceLanguage(llvm::StringRef file) {
  return llvm::StringSwitch<std::optional<Language>>(llvm::sys::path::extension(file))
      .Case(".cu", Language::Cuda)
      .Case(".c", Language::C)
      .Cases({".cpp", ".cc", ".cxx", ".c++", ".C"}, Language::Cxx)
      .Default(std::nullopt);
}

std::vector<std::string> sourcesBelow(const std::string& folder, size_t maxEntries,
                                      std::vector<std::string>* links, bool* isWhole) {
  std::vector<std::string> files;
  std::deque<std::string> pending{folder};
  for (size_t seen = 0; !pending.empty() && seen < maxEntries; pending.pop_front()) {
    const std::vector<fs::directory_entry> entries = entriesOf(pending.front());
    seen += entries.size();
    if (pending.front() != folder && llvm::any_of(entries, marksGeneratedFolder)) continue;
    for (const fs::directory_entry& entry : entries) {
      const llvm::StringRef name = filename(entry.path());
      if (name.starts_with(".")) continue;

      const fs::file_type type = entry.type() == fs::file_type::type_unknown
                                     ? fs::get_file_type(entry.path(), /*Follow=*/false)
                                     : entry.type();
      if (type == fs::file_type::directory_file) {
        if (!isSkippedFolder(name)) pending.push_back(entry.path());
      } else if (sourceLanguage(name) || isHeader(name)) {
        if (type == fs::file_type::regular_file || fs::is_regular_file(entry.path()))
          files.push_back(entry.path());
      } else if (links && type == fs::file_type::symlink_file && !isSkippedFolder(name) &&
                 fs::is_directory(entry.path())) {
        links->push_back(entry.path());
      }
    }
  }
  if (isWhole) *isWhole = pending.empty();
  llvm::sort(files);
  return files;
}

std::string projectRoot(llvm::StringRef folder) {
  const std::string workingDirectory = canonicalPath(".");
  llvm::StringRef root;
  for (llvm::StringRef level = folder; !level.empty() && !isSharedFolder(level); level = parentOf(level)) {
    if (holdsAny(level, {".git", ".hg"})) return level.str();
    const bool holdsSourceFolder = parentOf(root) == level && filename(root) == "src";
    if (root.empty() || level == workingDirectory || holdsSourceFolder ||
        holdsAny(level, {"CMakeLists.txt", "Makefile", "setup.py", "pyproject.toml", ".cuda-tidy"}))
      root = level;
  }
  return root.str();
}

const std::string& PathCache::folder(llvm::StringRef path, llvm::StringRef directory) {
  const auto [entry, isNew] = folders_.try_emplace(absolute(path, directory));
  std::string& canonical = entry->second;
  if (!isNew) return canonical;
  const llvm::StringRef spelled = entry->first();
  const llvm::StringRef name = spelled.rsplit('/').second;
  if (spelled == "/" || spelled.size() > PATH_MAX || fs::is_symlink_file(spelled))
    return canonical = canonicalPath(spelled);
  if (name.empty() || name == ".") return canonical = folder(parentOf(spelled), "");
  if (name == "..")
    return canonical = std::max(parentOf(folder(parentOf(spelled), "")), llvm::StringRef("/"));
  return canonical = inCanonicalParent(spelled);
}

std::string PathCache::inCanonicalParent(llvm::StringRef path) {
  return (llvm::StringRef(folder(parentOf(path), "")).rtrim('/') + "/" + filename(path)).str();
}

const std::string& PathCache::file(llvm::StringRef path, llvm::StringRef directory) {
  const auto [entry, isNew] = files_.try_emplace(absolute(path, directory));
  if (!isNew) return entry->second;
  const llvm::StringRef spelled = entry->first();
  const fs::file_type type = fs::get_file_type(spelled, /*Follow=*/false);
  if (type == fs::file_type::regular_file)
    entry->second = inCanonicalParent(spelled);
  else if (type == fs::file_type::symlink_file && fs::is_regular_file(spelled))
    entry->second = canonicalPath(spelled);
  return entry->second;
}

} // namespace cuda_tidy

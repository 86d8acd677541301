#include "engine/frontend/inputs.h"

#include "engine/frontend/chevrons.h"
#include "engine/support/path.h"
#include "engine/support/sources.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <llvm/Support/xxhash.h>

#include <sys/stat.h>

namespace cuda_tidy {
namespace {

using llvm::ErrorOr;
using llvm::vfs::Status;

/// File systems round times, by up to this much.
constexpr time_t clockSlackSeconds = 2;

std::vector<uint64_t> unsavedInodes(const Sources& sources) {
  std::vector<uint64_t> inodes;
  for (const auto& [path, text] : sources.unsaved())
    if (llvm::sys::fs::UniqueID id; !llvm::sys::fs::getUniqueID(path, id)) inodes.push_back(id.getFile());
  return inodes;
}

/// LLVM's file status lacks the time of the last change, which no program can set back.
uint64_t stampOf(const std::string& path, const Sources& sources, llvm::ArrayRef<uint64_t> unsavedInodes) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 ||
      status.st_ctim.tv_sec + clockSlackSeconds >= sources.creationTime() ||
      llvm::is_contained(unsavedInodes, status.st_ino))
    return 0;
  const std::array<int64_t, 6> fields{status.st_size,        static_cast<int64_t>(status.st_ino),
                                      status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                                      status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
  return llvm::xxh3_64bits({reinterpret_cast<const uint8_t*>(fields.data()), sizeof fields});
}

/// Facts name files by their canonical paths, so the path is part of the content.
uint64_t contentHashOf(llvm::StringRef canonical, Sources& sources) {
  const std::optional<llvm::StringRef> text = sources.read(canonical);
  return text ? llvm::xxh3_64bits(*text) ^ llvm::xxh3_64bits(canonical) : 0;
}

class TextFile : public llvm::vfs::File {
public:
  TextFile(Status status, llvm::StringRef text) : status_(std::move(status)), text_(text) {}
  ErrorOr<Status> status() override { return status_; }
  ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const llvm::Twine& name, int64_t, bool,
                                                         bool) override {
    if (const std::optional<std::string> joined = joinChevrons(text_))
      return llvm::MemoryBuffer::getMemBufferCopy(*joined, name);
    return llvm::MemoryBuffer::getMemBuffer(text_, name.str());
  }
  std::error_code close() override { return {}; }

private:
  Status status_;
  llvm::StringRef text_;
};

class RecordingFileSystem : public llvm::vfs::ProxyFileSystem {
public:
  RecordingFileSystem(Sources& sources, Inputs& inputs)
      : ProxyFileSystem(withUnsaved(sources)), sources_(sources), inputs_(inputs),
        unsavedInodes_(unsavedInodes(sources)) {}

  ErrorOr<Status> status(const llvm::Twine& path) override {
    ErrorOr<Status> status = ProxyFileSystem::status(path);
    if (!status && missed_.insert(path.str()).second) inputs_.absent.push_back(path.str());
    if (!status || status->isDirectory()) return status;
    const std::optional<llvm::StringRef> text = read(path.str(), *status);
    return text ? Status::copyWithNewSize(*status, text->size()) : status;
  }

  ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override {
    const ErrorOr<Status> found = status(path);
    if (!found) return found.getError();
    if (found->isDirectory()) return std::make_error_code(std::errc::is_a_directory);
    const std::optional<llvm::StringRef> text = read(path.str(), *found);
    if (!text) return std::make_error_code(std::errc::permission_denied);
    return std::make_unique<TextFile>(*found, *text);
  }

private:
  /// The buffers of files that were never saved lie under the disk.
  static llvm::IntrusiveRefCntPtr<FileSystem> withUnsaved(const Sources& sources) {
    auto buffers = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
    for (const auto& [path, text] : sources.unsaved())
      buffers->addFile(path, 0, llvm::MemoryBuffer::getMemBuffer(text));
    auto both = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(buffers);
    both->pushOverlay(llvm::vfs::getRealFileSystem());
    return both;
  }

  std::optional<llvm::StringRef> read(const std::string& path, const Status& status) {
    const auto [known, isNew] = texts_.try_emplace(path);
    if (!isNew || !status.isRegularFile()) return known->second;
    const std::string canonical = canonicalPath(path);
    inputs_.files.push_back({.path = path,
                             .stamp = stampOf(path, sources_, unsavedInodes_),
                             .contentHash = contentHashOf(canonical, sources_)});
    return known->second = sources_.read(canonical);
  }

  Sources& sources_;
  Inputs& inputs_;
  std::vector<uint64_t> unsavedInodes_;
  llvm::StringSet<> missed_;
  llvm::StringMap<std::optional<llvm::StringRef>> texts_;
};

} // namespace

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> recordingFileSystem(Sources& sources, Inputs& inputs) {
  return llvm::makeIntrusiveRefCnt<RecordingFileSystem>(sources, inputs);
}

InputChecker::InputChecker(Sources& sources) : sources_(sources), unsavedInodes_(unsavedInodes(sources)) {}

bool InputChecker::isCurrent(const Inputs::File& file) {
  const auto [entry, isNew] = files_.try_emplace(file.path);
  Inputs::File& now = entry->second;
  if (isNew) now.stamp = stampOf(file.path, sources_, unsavedInodes_);
  if (now.stamp != 0 && now.stamp == file.stamp) return true;
  if (now.contentHash == 0) now.contentHash = contentHashOf(canonicalPath(file.path), sources_);
  return now.contentHash == file.contentHash;
}

bool InputChecker::areCurrent(const Inputs& inputs) {
  return llvm::all_of(inputs.files, [&](const Inputs::File& file) { return isCurrent(file); }) &&
         llvm::all_of(inputs.absent, [&](const std::string& path) {
           const auto [entry, isNew] = absent_.try_emplace(path);
           if (isNew) entry->second = !llvm::sys::fs::exists(path) && !sources_.unsaved().contains(path);
           return entry->second;
         });
}

} // namespace cuda_tidy

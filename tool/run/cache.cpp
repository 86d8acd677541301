#include "tool/run/cache.h"

#include "engine/support/error.h"
#include "engine/support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/BuildID.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/xxhash.h>

#include <unistd.h>

namespace cuda_tidy {
namespace {

constexpr uint64_t defaultLimitMiB = 2048;
/// Less than this is not worth walking the folder for, more than once in a while.
constexpr size_t bytesWorthPruning = size_t{1} << 20;

/// Any rebuild of the tool can change the facts, so the version number is not enough.
std::string buildIdentity() {
  auto program = llvm::expectedToOptional(llvm::object::ObjectFile::createObjectFile("/proc/self/exe"));
  return CUDA_TIDY_VERSION + (program ? llvm::toHex(llvm::object::getBuildID(program->getBinary())) : "");
}

uint64_t limitBytes() {
  uint64_t limit = defaultLimitMiB;
  const std::optional<std::string> given = llvm::sys::Process::GetEnv("CUDA_TIDY_CACHE_MIB");
  if (given && (!llvm::to_integer(*given, limit, 10) || limit == 0))
    throw UserError(text("CUDA_TIDY_CACHE_MIB must be a positive number of mebibytes, not '{0}'", *given));
  return limit << 20;
}

} // namespace

Cache::Cache(std::string folder)
    : folder_(std::move(folder)), toolIdentity_(isEnabled() ? buildIdentity() : "") {}

std::string Cache::defaultFolder() {
  llvm::SmallString<128> folder;
  return llvm::sys::path::cache_directory(folder) ? (folder + "/cuda-tidy").str() : "";
}

std::string Cache::pathOf(llvm::StringRef key) const {
  const llvm::XXH128_hash_t hash =
      llvm::xxh3_128bits(llvm::arrayRefFromStringRef((toolIdentity_ + key).str()));
  // LLVM's pruning touches only files with this prefix.
  return text("{0}/llvmcache-{1:x-16}{2:x-16}", folder_, hash.high64, hash.low64);
}

std::optional<Cache::Entry> Cache::read(llvm::StringRef key) const {
  if (!isEnabled()) return std::nullopt;
  auto file = llvm::MemoryBuffer::getFile(pathOf(key), /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!file || (*file)->getBufferSize() < sizeof(uint64_t)) return std::nullopt;
  const llvm::StringRef bytes = (*file)->getBuffer().drop_back(sizeof(uint64_t));
  if ((*file)->getBuffer().take_back(sizeof(uint64_t)) != serialize(llvm::xxh3_64bits(bytes)))
    return std::nullopt;
  return Entry{.owner = std::move(*file), .bytes = bytes};
}

bool Cache::contains(llvm::StringRef key) const { return isEnabled() && llvm::sys::fs::exists(pathOf(key)); }

void Cache::write(llvm::StringRef key, llvm::StringRef bytes) {
  if (!isEnabled() || llvm::sys::fs::create_directories(folder_)) return;
  const std::string path = pathOf(key);
  // LLVM's own unique names would also replace a % in the folder's.
  std::string temporary = path + "-XXXXXX";
  const int descriptor = mkstemp(temporary.data());
  if (descriptor < 0) return;
  llvm::raw_fd_ostream file(descriptor, /*shouldClose=*/true);
  file << bytes << serialize(llvm::xxh3_64bits(bytes));
  file.close();
  if (file.has_error() || llvm::sys::fs::rename(temporary, path))
    std::ignore = llvm::sys::fs::remove(temporary);
  file.clear_error();
  bytesWritten_ += bytes.size();
}

void Cache::prune() {
  if (bytesWritten_ == 0) return;
  llvm::CachePruningPolicy policy;
  policy.MaxSizeBytes = limitBytes();
  policy.Expiration = std::chrono::days(30);
  if (bytesWritten_ >= bytesWorthPruning) policy.Interval = std::chrono::seconds(0);
  llvm::pruneCache(folder_, policy);
  bytesWritten_ = 0;
}

} // namespace cuda_tidy

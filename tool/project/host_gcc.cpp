#include "tool/project/host_gcc.h"

#include "engine/support/path.h"
#include "tool/project/files.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/VersionTuple.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/Triple.h>

namespace cuda_tidy {
namespace {

namespace fs = llvm::sys::fs;
using llvm::sys::path::filename;

/// The folder's name often has only the major version. Its start-up file says which compiler made it.
llvm::VersionTuple versionOf(const std::string& folder, llvm::VersionTuple named) {
  const auto object = llvm::MemoryBuffer::getFile(folder + "/crtbegin.o");
  const llvm::StringRef comment =
      object ? (*object)->getBuffer().split("GCC: (").second.split(") ").second : "";
  llvm::VersionTuple exact;
  const bool isBad = exact.tryParse(comment.take_front(comment.find_first_not_of("0123456789.")));
  return isBad || exact.getMajor() != named.getMajor() ? named : exact;
}

/// The installation of that major version, or else the newest.
Gcc gccBelow(const std::string& prefix, int wanted) {
  const llvm::Triple host(llvm::sys::getProcessTriple());
  std::tuple<bool, llvm::VersionTuple, std::string> best;
  for (const char* libraries : {"/lib/gcc", "/lib64/gcc"}) {
    for (const std::string& triple : childrenOf(prefix + libraries)) {
      if (llvm::Triple(filename(triple)).getArch() != host.getArch() || filename(triple).contains("mingw"))
        continue;
      for (const std::string& folder : childrenOf(triple)) {
        llvm::VersionTuple version;
        const bool hasLibrary =
            fs::exists(prefix + "/include/c++/" + filename(folder)) || fs::exists(folder + "/include/c++");
        if (!version.tryParse(filename(folder)) && hasLibrary && fs::exists(folder + "/crtbegin.o"))
          best = std::max(best, {std::cmp_equal(version.getMajor(), wanted), version, folder});
      }
    }
  }
  const auto& [isWanted, named, folder] = best;
  if (folder.empty()) return {};
  const llvm::VersionTuple version = versionOf(folder, named);
  return {.installation = folder,
          .version = {static_cast<int>(version.getMajor()), static_cast<int>(version.getMinor().value_or(0)),
                      static_cast<int>(version.getSubminor().value_or(0))}};
}

} // namespace

int versionInName(const std::string& program) {
  llvm::StringRef suffix = filename(program).rsplit('-').second;
  int version = 0;
  return suffix.consumeInteger(10, version) ? 0 : version;
}

Gcc gccOf(const std::string& program) {
  const std::string real = canonicalPath(fs::is_directory(program) ? program + "/g++" : program);
  const int wanted = filename(real).contains("clang") ? 0 : versionInName(real);
  const Gcc own = fs::exists(real) ? gccBelow(parentOf(parentOf(real)).str(), wanted) : Gcc();
  return own.installation.empty() ? gccBelow("/usr", wanted) : own;
}

} // namespace cuda_tidy

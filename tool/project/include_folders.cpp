#include "tool/project/include_folders.h"

#include "engine/support/path.h"
#include "tool/project/files.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace cuda_tidy {
namespace {

using llvm::StringRef;
using llvm::sys::path::filename;

/// A header of each well-known library.
constexpr std::array libraryMarks{"thrust/version.h",  "cub/version.cuh",       "cuda/std/version",
                                  "nv/target",         "cutlass/cutlass.h",     "cute/config.hpp",
                                  "ATen/ATen.h",       "c10/core/Device.h",     "torch/all.h",
                                  "torch/extension.h", "rmm/device_buffer.hpp", "Eigen/Core",
                                  "unsupported/Eigen", "boost/version.hpp",     "pybind11/pybind11.h",
                                  "gtest/gtest.h",     "gmock/gmock.h"};

bool isInstalled(StringRef folder, StringRef file) {
  const size_t packages = std::min(folder.find("/site-packages/"), folder.find("/dist-packages/"));
  if (packages == StringRef::npos)
    return isWithin(folder, "/usr/include") || isWithin(folder, "/usr/local/include");
  // Unless the file belongs to the same package.
  return !isWithin(file, folder.take_front(folder.find('/', folder.find('/', packages + 1) + 1)));
}

} // namespace

bool isVendorFolderName(StringRef name) {
  std::string plain = name.lower();
  std::erase_if(plain, [](char letter) { return letter == '_' || letter == '-'; });
  return llvm::is_contained({"thirdparty", "3rdparty", "external", "externals", "extern", "ext", "vendor",
                             "vendored", "deps", "dependencies", "submodules", "subprojects", "sitepackages",
                             "distpackages"},
                            plain);
}

const IncludeFolders::Contents& IncludeFolders::contentsOf(StringRef folder) {
  const auto [known, isNew] = contents_.try_emplace(folder);
  Contents& contents = known->second;
  if (!isNew) return contents;
  for (const std::string& path : childrenOf(folder.str())) {
    const StringRef name = filename(path);
    const bool isLibrary = llvm::any_of(libraryMarks, [&](StringRef mark) {
      return mark.split('/').first == name && llvm::sys::fs::exists(folder + "/" + mark);
    });
    if (isLibrary) contents.libraries.push_back(name.str());
    if (isHeader(name)) contents.headers.insert(name);
    contents.hasOtherCode = contents.hasOtherCode || isHeader(name) ||
                            (!isLibrary && !name.starts_with(".") && llvm::sys::fs::is_directory(path));
    contents.isSeparate |= name.starts_with("LICENSE") || name.starts_with("COPYING") ||
                           llvm::is_contained({".git", "pyvenv.cfg", "conda-meta", "CMakeCache.txt"}, name);
  }
  return contents;
}

bool IncludeFolders::isForeign(StringRef folder, StringRef file) {
  const auto [root, isNew] = roots_.try_emplace(parentOf(file));
  if (isNew) root->second = projectRoot(parentOf(file));
  if (root->second.empty() || !isWithin(folder, root->second)) return true;
  for (; !isWithin(file, folder); folder = parentOf(folder))
    if (isVendorFolderName(filename(folder)) || contentsOf(folder).isSeparate) return true;
  return false;
}

bool IncludeFolders::holdsOnlyLibraries(StringRef folder, StringRef file) {
  // The file may be part of that library.
  if (isWithin(file, folder)) return false;
  if (isInstalled(folder, file)) return true;
  if (filename(folder) == "include" && isWithin(file, parentOf(folder))) return false;
  const Contents& contents = contentsOf(folder);
  return !contents.libraries.empty() && (!contents.hasOtherCode || isForeign(folder, file));
}

bool IncludeFolders::holdsOwnHeaders(StringRef folder, StringRef file) {
  return !isInstalled(folder, file) && !isForeign(folder, file) && !holdsOnlyLibraries(folder, file);
}

llvm::ArrayRef<std::string> IncludeFolders::librariesBesideOwnHeaders(StringRef folder) {
  const Contents& contents = contentsOf(folder);
  // At the top of a library's own repository, the other folders are its tests and examples.
  return contents.hasOtherCode && !contents.isSeparate ? llvm::ArrayRef(contents.libraries)
                                                       : llvm::ArrayRef<std::string>();
}

std::vector<std::string> IncludeFolders::shadowingHeaders(StringRef folder,
                                                          llvm::ArrayRef<std::string> toolkitDirs) {
  std::vector<std::string> names;
  for (const StringRef name : contentsOf(folder).headers.keys())
    if (contentsOf("/usr/include").headers.contains(name) ||
        llvm::any_of(toolkitDirs, [&](StringRef each) { return contentsOf(each).headers.contains(name); }))
      names.push_back(name.str());
  llvm::sort(names);
  return names;
}

} // namespace cuda_tidy

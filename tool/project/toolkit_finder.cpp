#include "tool/project/toolkit_finder.h"

#include "engine/support/error.h"
#include "engine/support/path.h"
#include "engine/support/text.h"
#include "tool/project/files.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>

namespace cuda_tidy {
namespace {

namespace fs = llvm::sys::fs;
using llvm::sys::path::filename;

constexpr const char* versionHeader = "/cuda_runtime_api.h";

std::optional<ToolkitVersion> readVersion(const std::string& header) {
  const auto buffer = llvm::MemoryBuffer::getFile(header, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  int number = 0;
  if (!buffer ||
      (*buffer)->getBuffer().split("#define CUDART_VERSION").second.ltrim().consumeInteger(10, number))
    return std::nullopt;
  return decodeToolkitVersion(number);
}

SharedToolkit readToolkit(const std::string& includeDir) {
  // A project's stand-in for the API has no such companion.
  if (!fs::exists(includeDir + "/driver_types.h")) return nullptr;
  const std::string header = canonicalPath(includeDir + versionHeader);
  const std::optional<ToolkitVersion> version = readVersion(header);
  if (!version) return nullptr;
  // Links to single headers lead to the real folder, unless the toolkit is assembled from links.
  const std::string real = fs::exists(parentOf(header) + "/crt") ? parentOf(header).str() : includeDir;
  Toolkit toolkit{.root = parentOf(real).str(), .includeDirs = {real}, .version = *version};
  if (fs::is_directory(real + "/cccl")) toolkit.includeDirs.push_back(real + "/cccl");
  if (filename(parentOf(toolkit.root)) == "targets") toolkit.root = parentOf(parentOf(toolkit.root)).str();
  // Before CUDA 13, each of pip's packages has an include folder of its own.
  if (filename(parentOf(toolkit.root)) == "nvidia")
    for (const std::string& package : childrenOf(parentOf(toolkit.root).str()))
      if (package != toolkit.root && fs::is_directory(package + "/include") &&
          !fs::exists(package + "/include" + versionHeader) &&
          (filename(toolkit.root) == "cuda_runtime" || !filename(package).starts_with("cuda_")))
        toolkit.includeDirs.push_back(package + "/include");
  return std::make_shared<const Toolkit>(std::move(toolkit));
}

std::vector<std::string> includeDirCandidates(const std::string& folder) {
  std::vector<std::string> candidates{folder + "/include", folder};
  for (const std::string& target : childrenOf(folder + "/targets")) candidates.push_back(target + "/include");
  std::vector<std::string> packageFolders{folder, folder + "/nvidia"};
  for (const std::string& library : childrenOf(folder + "/lib"))
    if (filename(library).starts_with("python")) packageFolders.push_back(library + "/site-packages/nvidia");
  for (const std::string& packages : packageFolders)
    for (const char* layout : {"/cu13/include", "/cuda_runtime/include"})
      candidates.push_back(packages + layout);
  return candidates;
}

/// A place where a toolkit may be.
struct Place {
  std::string description;
  /// Empty where a variable is unset or a program is missing.
  std::string path;
  bool isCompiler = false;
};

std::vector<Place> usualPlaces() {
  std::vector<Place> places;
  const auto addVariable = [&](const char* name) {
    places.push_back(
        {.description = text("${0}", name), .path = llvm::sys::Process::GetEnv(name).value_or("")});
  };
  for (const char* name : {"CUDA_PATH", "CUDA_HOME", "CUDAToolkit_ROOT"}) addVariable(name);
  const llvm::ErrorOr<std::string> nvcc = llvm::sys::findProgramByName("nvcc");
  places.push_back({.description = "nvcc on PATH", .path = nvcc ? *nvcc : "", .isCompiler = true});
  for (const char* root : {"/usr/local/cuda", "/opt/cuda", "/usr/include"}) places.push_back({.path = root});
  for (const char* name : {"CONDA_PREFIX", "VIRTUAL_ENV"}) addVariable(name);
  const std::string prefix = parentOf(parentOf(fs::getMainExecutable("", nullptr))).str();
  places.push_back({.path = prefix + "/share/cuda-tidy/cuda"});
  places.push_back({.path = prefix});
  if (const size_t end = prefix.find("/site-packages"); end != std::string::npos)
    places.push_back({.path = prefix.substr(0, end) + "/site-packages"});
  return places;
}

} // namespace

ToolkitFinder::ToolkitFinder(const std::string& cudaPath) {
  if (cudaPath.empty()) return;
  named_ = at(canonicalPath(cudaPath));
  if (!named_)
    throw UserError(
        text("--cuda-path '{0}' holds no CUDA headers: there is no include{1}", cudaPath, versionHeader));
}

SharedToolkit ToolkitFinder::withIncludeDir(llvm::StringRef folder) {
  if (const auto known = byIncludeDir_.find(folder); known != byIncludeDir_.end()) return known->second;
  SharedToolkit toolkit = readToolkit(folder.str());
  if (toolkit) // One object for each toolkit, by whatever path it is reached.
    toolkit = byIncludeDir_.try_emplace(toolkit->includeDirs.front(), toolkit).first->second;
  else if (filename(folder) == "cccl")
    toolkit = withIncludeDir(parentOf(folder));
  return byIncludeDir_[folder] = toolkit;
}

SharedToolkit ToolkitFinder::at(const std::string& folder) {
  const auto [entry, isNew] = byFolder_.try_emplace(folder);
  if (!isNew) return entry->second;
  if (fs::exists(folder + "/include" + versionHeader))
    entry->second = withIncludeDir(canonicalPath(folder + "/include"));
  if (entry->second) return entry->second;
  for (const std::string& candidate : includeDirCandidates(folder))
    if (!entry->second && fs::exists(candidate + versionHeader))
      entry->second = withIncludeDir(canonicalPath(candidate));
  return entry->second;
}

SharedToolkit ToolkitFinder::ofCompiler(const std::string& nvcc) {
  const auto [entry, isNew] = byCompiler_.try_emplace(nvcc);
  if (!isNew || !fs::exists(nvcc)) return entry->second;
  for (const std::string& path : {canonicalPath(nvcc), nvcc})
    if (!entry->second) entry->second = at(parentOf(parentOf(path)).str());
  return entry->second;
}

SharedToolkit ToolkitFinder::fallback() {
  if (named_) return named_;
  if (fallback_) return *fallback_;
  SharedToolkit toolkit;
  for (const Place& place : usualPlaces())
    if (!toolkit && !place.path.empty()) toolkit = place.isCompiler ? ofCompiler(place.path) : at(place.path);
  fallback_ = toolkit;
  return toolkit;
}

std::string ToolkitFinder::adviceWhenMissing() {
  std::string advice = "no CUDA headers were found. Looked beside the project's compiler and in:\n";
  for (const Place& place : usualPlaces())
    advice += place.description.empty()
                  ? text("  {0}\n", place.path)
                  : text("  {0} ({1})\n", place.description, place.path.empty() ? "none" : place.path);
  return advice + "Name a toolkit with --cuda-path, install the CUDA Toolkit, or get just the headers in an "
                  "active virtual environment:\n"
                  "  pip install 'cuda-toolkit[cudart,crt,cccl,curand]==13.0.*'";
}

} // namespace cuda_tidy

#include "tool/project/dialects.h"

#include "engine/frontend/architecture_macros.h"
#include "engine/support/path.h"
#include "engine/support/text.h"
#include "engine/toolchain/build.h"
#include "tool/project/include_folders.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

namespace cuda_tidy {
namespace {

void guessMissingFlags(const CompileCommand& command, Dialect& dialect) {
  std::vector<std::string> standard;
  if (llvm::is_contained(command.parseFlags, "-std=gnu++17")) standard = {"-std=gnu++20"};
  dialect.secondGuess = standard;
  for (llvm::StringRef flag : dialect.libraryFlags) {
    if (!flag.consume_front("-isystem")) continue;
    const auto torch = llvm::MemoryBuffer::getFile(flag + "/ATen/ATen.h");
    if (!torch) continue;
    // PyTorch's extension builder picks the standard that its headers demand, and defines these macros,
    // which many extensions undefine again.
    if ((*torch)->getBuffer().contains("C++20")) llvm::append_range(dialect.libraryFlags, standard);
    dialect.secondGuess = {"-D__CUDA_NO_HALF_OPERATORS__", "-D__CUDA_NO_HALF_CONVERSIONS__",
                           "-D__CUDA_NO_HALF2_OPERATORS__", "-D__CUDA_NO_BFLOAT16_CONVERSIONS__"};
    return;
  }
}

void addNvccMacros(const CompileCommand& command, bool asDevice, Dialect& dialect) {
  const ToolkitVersion version = dialect.toolkit;
  std::vector<std::string> architectures;
  dialect.architectures = virtualArchitectures(command);
  for (const Architecture each : dialect.architectures)
    architectures.push_back(std::to_string(each.capability * 10));
  architectures.erase(llvm::unique(architectures), architectures.end());
  std::vector<std::string>& flags = dialect.libraryFlags;
  llvm::append_values(flags, "-U__CUDA__", "-D__CUDACC__", "-D__NVCC__", "-D__NV_NO_HOST_COMPILER_CHECK",
                      "-D__NVCC_DIAG_PRAGMA_SUPPORT__", "-D__CUDACC_VER_BUILD__=999",
                      text("-D__CUDACC_VER_MAJOR__={0}", version.major),
                      text("-D__CUDACC_VER_MINOR__={0}", version.minor),
                      text("-D__CUDA_API_VER_MAJOR__={0}", version.major),
                      text("-D__CUDA_API_VER_MINOR__={0}", version.minor),
                      "-D__CUDA_ARCH_LIST__=" + llvm::join(architectures, ","));
  if (version >= ToolkitVersion{12, 8}) flags.emplace_back("-D__CUDACC_DEVICE_ATOMIC_BUILTINS__");
  // With no command to go by, allow what a build could have switched on.
  if (command.guessed || dialect.isClangCuda)
    llvm::append_values(flags, "-D__CUDACC_EXTENDED_LAMBDA__", "-D__CUDACC_RELAXED_CONSTEXPR__");
  if (!asDevice) return;
  for (const auto& [name, value] : architectureMacros(dialect.architectures.back(), version))
    flags.push_back(text("-D{0}={1}", name, value));
  flags.emplace_back("-DCUDA_DOUBLE_MATH_FUNCTIONS");
}

} // namespace

Dialect dialectOf(const CompileCommand& command, IncludeFolders& folders, bool asDevice) {
  Dialect dialect{.file = command.file,
                  .language = command.language,
                  .isClangCuda = command.language == Language::Cuda && command.compiler == Compiler::Clang,
                  .gccVersion = command.gccVersion};
  if (command.toolkit) {
    dialect.toolkitDirs = command.toolkit->includeDirs;
    dialect.toolkit = command.toolkit->version;
  }
  if (command.language == Language::Cuda) addNvccMacros(command, asDevice, dialect);
  if (!command.gccInstallation.empty())
    dialect.libraryFlags.push_back("--gcc-install-dir=" + command.gccInstallation);
  for (const std::string& flag : command.parseFlags) {
    llvm::StringRef folder = flag;
    const bool isFolder = folder.consume_front("-I");
    const bool isLibrary = isFolder && folders.holdsOnlyLibraries(folder, command.file);
    if (isFolder && !isLibrary) {
      for (const std::string& library : folders.librariesBesideOwnHeaders(folder))
        dialect.projectFlags.push_back(text("--system-header-prefix={0}/", library));
      llvm::append_range(dialect.shadowingHeaders, folders.shadowingHeaders(folder, dialect.toolkitDirs));
    }
    if (isLibrary)
      dialect.libraryFlags.push_back("-isystem" + folder.str());
    else if (flag.starts_with("-fopenmp")) // With its pragmas ignored, a parallel loop is a plain one.
      dialect.libraryFlags.emplace_back("-D_OPENMP=201511");
    else if (flag.starts_with("-I") || flag.starts_with("-iquote") || flag.starts_with("-idirafter") ||
             flag.starts_with("-include") || flag.starts_with("--include") || flag.starts_with("-imacros"))
      dialect.projectFlags.push_back(flag);
    else
      dialect.libraryFlags.push_back(flag);
  }
  if (command.guessed && command.language != Language::C) guessMissingFlags(command, dialect);
  for (const std::string& folder : dialect.toolkitDirs) dialect.libraryFlags.push_back("-isystem" + folder);
  return dialect;
}

} // namespace cuda_tidy

#include "tool/frontend/dialect.h"

#include "checks/build/build.h"
#include "support/path.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

namespace cuda_tidy {
namespace {

constexpr std::array libraryMarks{"thrust/version.h",      "cub/version.cuh", "cuda/std/version",
                                  "cutlass/cutlass.h",     "ATen/ATen.h",     "torch/all.h",
                                  "rmm/device_buffer.hpp", "Eigen/Core",      "boost/version.hpp",
                                  "pybind11/pybind11.h",   "gtest/gtest.h"};

/// Builds often name a third party's headers with -I, which does not make them the project's.
bool isThirdParty(llvm::StringRef folder, llvm::StringRef file) {
  static llvm::StringMap<bool> holdsLibrary;
  const auto [known, isNew] = holdsLibrary.try_emplace(folder);
  if (isNew)
    known->second = folder.contains("-packages/") || isWithin(folder, "/usr/include") ||
                    isWithin(folder, "/usr/local/include") ||
                    llvm::any_of(libraryMarks, [&](const char* header) {
                      return llvm::sys::fs::exists(folder + "/" + header);
                    });
  // Unless the file is part of that library.
  return known->second &&
         !isWithin(file, llvm::sys::path::filename(folder) == "include" ? llvm::sys::path::parent_path(folder)
                                                                        : folder);
}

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

void addNvccMacros(const CompileCommand& command, Capability architecture, Dialect& dialect) {
  const ToolkitVersion version = dialect.toolkit;
  std::vector<std::string> architectures;
  dialect.architectures = virtualArchitectures(command);
  for (const Capability each : dialect.architectures) architectures.push_back(std::to_string(each * 10));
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
  if (architecture != 0)
    llvm::append_values(flags, text("-D__CUDA_ARCH__={0}", architecture * 10),
                        "-DCUDA_DOUBLE_MATH_FUNCTIONS");
}

} // namespace

Dialect dialectOf(const CompileCommand& command, Capability architecture) {
  Dialect dialect{.file = command.file,
                  .language = command.language,
                  .isClangCuda = command.language == Language::Cuda && command.compiler == Compiler::Clang};
  if (command.toolkit) {
    dialect.toolkitDirs = command.toolkit->includeDirs;
    dialect.toolkit = command.toolkit->version;
  }
  if (command.language == Language::Cuda) addNvccMacros(command, architecture, dialect);
  for (const std::string& flag : command.parseFlags) {
    llvm::StringRef folder = flag;
    if (folder.consume_front("-I") && isThirdParty(folder, command.file))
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

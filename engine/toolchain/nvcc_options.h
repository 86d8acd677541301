#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <string>
#include <vector>

namespace cuda_tidy {

/// The nvcc options that the tool tells apart.
enum class Nvcc : uint8_t {
  Input,
  /// Takes no value and is not listed here: nvcc's own, or one that it forwards to the host compiler.
  Other,
  /// Takes a value that does not matter here.
  OtherWithValue,
  Arch,
  Code,
  Gencode,
  Rdc,
  DeviceCompile,
  DeviceLink,
  Compile,
  Lto,
  /// -ptx and -cubin, which allow one target and make no host object.
  SingleImage,
  /// -E, -M, -fatbin and the like.
  NoObject,
  Machine,
  NoAlignDouble,
  Define,
  Undefine,
  IncludePath,
  SystemInclude,
  PreInclude,
  Standard,
  Language,
  Output,
  HostCompiler,
  HostOptions,
  OptionsFile,
  DefaultStream,
  ExtendedLambda,
  RelaxedConstexpr,
  DeviceDebug,
  WholeProgram,
  TemplateDepth,
};

struct NvccOption {
  Nvcc kind = Nvcc::Other;
  /// The whole argument for `Input` and `Other`.
  llvm::StringRef value;
  /// The one or two arguments that spell it.
  llvm::ArrayRef<std::string> words;
};

/// `arguments` starts with the compiler. The result points into it.
std::vector<NvccOption> parseNvccOptions(llvm::ArrayRef<std::string> arguments);

/// Splits a value at the commas that are not escaped, quoted or in brackets. Quotes are kept.
std::vector<std::string> splitNvccList(llvm::StringRef value);

/// The words that the value of -Xcompiler becomes on the host compiler's command line.
std::vector<std::string> hostOptionWords(llvm::StringRef value);

/// Splits a command line as a POSIX shell does, without expanding anything.
std::vector<std::string> splitCommandLine(llvm::StringRef line);

} // namespace cuda_tidy

#pragma once

#include "tool/frontend/dialect.h"

#include <clang/Frontend/CompilerInstance.h>

namespace cuda_tidy {

/// The name under which CompilerInput::header is read.
inline constexpr const char* hoistedFile = "/cuda-tidy-builtin/libraries.h";

/// What Clang reads.
struct CompilerInput {
  const Dialect& dialect;
  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> disk;
  /// If set, it is read in place of the dialect's file, and without the project's flags.
  std::optional<llvm::StringRef> header;
  /// A precompiled header, which holds the prelude.
  llvm::StringRef precompiled;
};

/// A compiler that reads nvcc's dialect. Throws UserError if Clang refuses the flags.
clang::CompilerInstance& makeCompiler(const CompilerInput& input, clang::DiagnosticConsumer& diagnostics);

} // namespace cuda_tidy

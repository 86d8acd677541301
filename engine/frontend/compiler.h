#pragma once

#include "engine/frontend/dialect.h"

#include <clang/Frontend/CompilerInstance.h>

namespace cuda_tidy {

/// The name under which CompilerInput::hoisted is read.
inline constexpr const char* hoistedFile = "/cuda-tidy-builtin/libraries.h";

/// What Clang reads.
struct CompilerInput {
  const Dialect& dialect;
  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> disk;
  /// The text that is, or was, precompiled.
  llvm::StringRef hoisted;
  /// That text is read in place of the dialect's file, and without the project's flags.
  bool isPrecompiling = false;
  /// A precompiled header, which holds the prelude.
  llvm::StringRef precompiled;
};

/// A compiler that reads nvcc's dialect. Throws UserError if Clang refuses the flags.
clang::CompilerInstance& makeCompiler(const CompilerInput& input, clang::DiagnosticConsumer& diagnostics);

/// Makes the folders that are searched last the project's, which Clang takes for the system's.
void claimLastFolders(clang::CompilerInstance& compiler);

} // namespace cuda_tidy

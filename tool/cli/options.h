#pragma once

#include "tool/cli/subcommand.h"
#include "tool/run/lint.h"

namespace cuda_tidy {

// The options that several subcommands share. Each fills in a structure that must outlive parsing.

/// --cuda-path
void addCudaPathOption(CLI::App& app, ProjectOptions& options);
/// -p, --cuda-path and --extra-arg
void addProjectOptions(CLI::App& app, ProjectOptions& options);
/// --gpu, --toolkit and --driver
void addTargetOptions(CLI::App& app, TargetOptions& options);
/// -j, the cache and the limits
void addResourceOptions(CLI::App& app, LintOptions& options);
/// All of the above, and --checks.
void addLintOptions(CLI::App& app, LintOptions& options);
/// --baseline
CLI::Option* addBaselineOption(CLI::App& app, std::string& path);
/// --color, which takes effect on llvm::outs() and llvm::errs(): use their changeColor().
void addColorOption(CLI::App& app);

} // namespace cuda_tidy

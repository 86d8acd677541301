#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace CLI { // NOLINT(readability-identifier-naming): CLI11's name
class App;
} // namespace CLI

namespace cuda_tidy {

/// What follows `--` on the command line, if it is there.
using CompilerFlags = std::optional<std::vector<std::string>>;

/// Runs after parsing and returns the exit status. May throw UserError.
using Action = std::function<int(const CompilerFlags&)>;

/// `const RegisterSubcommand registration(...)` in a file of this folder adds a subcommand.
struct RegisterSubcommand {
  RegisterSubcommand(const char* name, const char* description, Action (*declareOptions)(CLI::App&)) noexcept;
};

} // namespace cuda_tidy

#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace CLI { // NOLINT(readability-identifier-naming): CLI11's name
class App;
class Option;
} // namespace CLI

namespace cuda_tidy {

/// What follows `--` on the command line, if it is there.
using CompilerFlags = std::optional<std::vector<std::string>>;

/// The exit status for bad usage, bad settings, or a file that could not be analysed.
inline constexpr int failureStatus = 2;

/// Runs after parsing and returns the exit status. May throw UserError.
using Action = std::function<int(const CompilerFlags&)>;

/// `const RegisterSubcommand registration(...)` in a file of this folder adds a subcommand.
struct RegisterSubcommand {
  RegisterSubcommand(const char* name, const char* description, Action (*declareOptions)(CLI::App&)) noexcept;
};

struct Subcommand {
  /// Empty for linting, which needs no name.
  std::string_view name;
  const char* description;
  Action (*declareOptions)(CLI::App&);

  /// As the user types it.
  [[nodiscard]] std::string command() const {
    return name.empty() ? "cuda-tidy" : "cuda-tidy " + std::string(name);
  }
};

/// Sorted by name.
std::span<const Subcommand> allSubcommands();

} // namespace cuda_tidy

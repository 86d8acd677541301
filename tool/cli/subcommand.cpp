#include "tool/cli/subcommand.h"

#include <algorithm>

namespace cuda_tidy {
namespace {

std::vector<Subcommand>& registry() {
  static std::vector<Subcommand> subcommands;
  return subcommands;
}

} // namespace

RegisterSubcommand::RegisterSubcommand(const char* name, const char* description,
                                       Action (*declareOptions)(CLI::App&)) noexcept {
  registry().insert(std::ranges::lower_bound(registry(), std::string_view(name), {}, &Subcommand::name),
                    {.name = name, .description = description, .declareOptions = declareOptions});
}

std::span<const Subcommand> allSubcommands() { return registry(); }

} // namespace cuda_tidy

#pragma once

#include <string>

namespace cuda_tidy {

// Each is made from the options that the subcommands declare.

std::string manPage();
std::string bashCompletion();
std::string zshCompletion();
std::string fishCompletion();

} // namespace cuda_tidy

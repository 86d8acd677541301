#pragma once

#include <stdexcept>

namespace cuda_tidy {

/// Bad usage, settings or input. The message names the cause, and the program exits with status 2.
struct UserError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

} // namespace cuda_tidy

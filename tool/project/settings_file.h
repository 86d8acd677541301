#pragma once

#include "tool/project/settings.h"

namespace cuda_tidy {

/// Reads one .cuda-tidy on top of `settings`. Throws UserError with the line and column of what is wrong.
Settings readSettingsFile(const std::string& path, Settings settings = {});

} // namespace cuda_tidy

#pragma once

#include "tool/project/settings.h"

namespace cuda_tidy {

/// Reads one .cuda-tidy. Throws UserError with the line and column of what is wrong.
Settings readSettingsFile(const std::string& path);

} // namespace cuda_tidy

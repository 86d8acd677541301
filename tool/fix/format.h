#pragma once

#include "checks/finding.h"

namespace cuda_tidy {

class Sources;

/// The same edits, sorted, and changed so that the lines they touch follow the nearest .clang-format.
/// Other lines stay as they are. A style that cannot be read is skipped, and described in `problem`.
std::vector<Edit> formatted(std::vector<Edit> edits, Sources& sources, std::string* problem = nullptr);

} // namespace cuda_tidy

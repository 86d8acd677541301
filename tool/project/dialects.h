#pragma once

#include "engine/frontend/dialect.h"

namespace cuda_tidy {

class IncludeFolders;

/// With `asDevice`, the file is read as the build's newest architecture sees it.
Dialect dialectOf(const CompileCommand& command, IncludeFolders& folders, bool asDevice = false);

} // namespace cuda_tidy

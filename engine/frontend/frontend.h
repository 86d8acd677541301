#pragma once

// Everything that runs Clang. These functions are meant for a process that ends soon after: they free
// nothing.

#include "engine/frontend/dialect.h"
#include "engine/frontend/inputs.h"
#include "engine/ir/facts.h"

#include <optional>

namespace cuda_tidy {

/// The CUDA prelude and some library headers, parsed ahead of the files that include them.
struct Precompiled {
  /// As they are spelled in an #include.
  std::vector<std::string> headers;
  /// Macros that those headers test, by which a file could configure them.
  std::vector<std::string> testedMacros;
  /// The identifiers in their code, which a macro of the project would replace. Sorted by name.
  struct UsedName {
    Symbol name = 0;
    /// Bit i stands for header i, and the last bit also for all later ones.
    uint64_t headers = 0;
  };
  std::vector<UsedName> usedNames;
  Inputs inputs;
};

struct Parsed {
  Unit unit;
  Inputs inputs;
  /// The library headers that the project's code included, in order.
  std::vector<std::string> libraryIncludes;
  /// False if the file could not be read as source code at all.
  bool isAnalysed = true;
};

inline Parsed failedParse(const std::string& file, const std::string& cause) {
  return {.unit = {.files = {{.path = file}}, .problems = {{.message = cause}}}, .isAnalysed = false};
}

/// The library headers that the project's code includes for this file, in order. Only the project's files are
/// preprocessed, so this is quick and approximate.
std::vector<std::string> libraryIncludes(const Dialect& dialect, Sources& sources);

/// Fills in the rest of `precompiled` from its `headers`, and returns Clang's file; empty if they have
/// errors.
std::string precompile(const Dialect& dialect, Precompiled& precompiled, Sources& sources);

Parsed parse(const Dialect& dialect, Sources& sources);

/// Nothing if reading those headers first could have changed the file's meaning.
std::optional<Parsed> parse(const Dialect& dialect, const Precompiled& precompiled, llvm::StringRef contents,
                            Sources& sources);

} // namespace cuda_tidy

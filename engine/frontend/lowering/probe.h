#pragma once

// The surest way to learn what a macro does with a status is to use it. A probe is a small function that does
// so, parsed after the end of the file.

#include "engine/ir/facts.h"

#include <clang/Basic/SourceLocation.h>

#include <optional>

namespace clang {
class FunctionDecl;
class NamespaceDecl;
class Sema;
} // namespace clang

namespace cuda_tidy {

/// What a probe returns, and so which functions a checker that returns is fit for.
enum class ProbeResult : uint8_t { Void, Status, ExitCode };

/// Null if the use does not compile. The caller suppresses diagnostics. `scope` may be null.
const clang::FunctionDecl* parseProbe(clang::Sema& sema, const Checker& checker, ProbeResult result,
                                      const clang::NamespaceDecl* scope);

/// What a checker brings into the function that uses it.
struct Expansion {
  /// The last of the project's macros and declarations that it needs.
  clang::SourceLocation ready;
  /// All of them.
  std::vector<clang::SourceLocation> needs;
  std::vector<std::string> locals;
  bool returns = false;
};

/// Nothing if the checker is meant for another status type or another result, which C and C++ often let pass.
std::optional<Expansion> expansionIn(const clang::FunctionDecl& probe, uint8_t status, ProbeResult result);

} // namespace cuda_tidy

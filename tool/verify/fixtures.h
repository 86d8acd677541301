#pragma once

#include "tool/verify/process.h"

#include <llvm/ADT/StringRef.h>

namespace cuda_tidy {

/// A faulty program in fixtures/, with what its opening comments predict.
struct Fixture {
  /// Its file without .cu.
  std::string name;
  /// The checks that must report it.
  std::vector<std::string> finds;
  /// What symptomOf() must say. `after` is empty if no fix is certain.
  std::string before;
  std::string after;
  /// What the output of a reported error must hold.
  std::string reports;
};

/// Sorted by name.
std::vector<Fixture> allFixtures();

/// Writes their files into a folder.
void unpackFixtures(const std::string& folder);

/// A fixture's own word that this machine cannot show its fault.
inline constexpr llvm::StringLiteral notApplicable = "not applicable";
inline constexpr llvm::StringLiteral reportedError = "reported error";

/// What a fixture's run shows: "correct", "silently wrong", "leak", one of the two above, or how it ended.
std::string symptomOf(const Execution& run);

} // namespace cuda_tidy

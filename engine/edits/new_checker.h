#pragma once

#include "engine/edits/edit.h"

#include <array>

namespace cuda_tidy {

class EditableFile;

/// The macro that a fix defines where the project has no checker that fits.
struct NewChecker {
  /// Where it keeps the status.
  static constexpr const char* variable = "check_status_";

  /// What it does about a failure. To warn is to print it and carry on.
  enum class Reaction : uint8_t { Exit, Throw, Return, Warn };
  static constexpr std::array reactions{Reaction::Exit, Reaction::Throw, Reaction::Return, Reaction::Warn};

  uint8_t status = 0;
  Reaction reaction = Reaction::Exit;

  /// The best first.
  [[nodiscard]] std::vector<std::string> names() const;
  /// Adds it, and the includes that it needs, to the top of the file. Every use gets the same edit.
  [[nodiscard]] Edit definition(const EditableFile& file, const std::string& name) const;
};

/// Whether the fix adds such a definition.
bool definesChecker(const Fix& fix);

} // namespace cuda_tidy

#pragma once

#include "engine/edits/edit.h"

#include <cstdint>
#include <string>
#include <vector>

namespace cuda_tidy {

struct Note {
  Location location;
  std::string message;
};

/// An error fails whenever it is reached. A warning can fail or hides a failure. A remark is no fault and
/// leaves the exit status alone.
enum class Severity : uint8_t { Remark, Warning, Error };

struct Finding {
  std::string check;
  Severity severity = Severity::Warning;
  std::string message;
  Location location;
  /// The part to underline, where that is not `location`.
  Location highlight;
  std::vector<Note> notes;
  std::string help;
  std::vector<Fix> fixes;
  /// The enclosing function without template arguments, which identifies the finding in a baseline.
  std::string function;
  /// Tells apart faults of one check at one place, where the message would also differ between their
  /// witnesses.
  std::string kind;
  /// Where the operation is written in a macro's definition. A NOLINT there counts too.
  Location spelling;
  /// Some of the file that it was found through did not compile, so no fix can be shown to be safe.
  bool hasLostContext = false;
};

} // namespace cuda_tidy

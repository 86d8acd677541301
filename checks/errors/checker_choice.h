#pragma once

#include "checks/check.h"
#include "engine/analysis/analyses.h"
#include "engine/analysis/status/surroundings.h"
#include "engine/edits/editable_file.h"
#include "engine/edits/new_checker.h"

#include <llvm/ADT/StringMap.h>

#include <optional>

namespace cuda_tidy {

/// How a fix will check a status.
struct ChosenChecker {
  std::string name;
  Checker::Form form = Checker::Form::Wrapper;
  Checker::Reaction reaction = Checker::Reaction::Stops;
  /// It only reports a failure, and the program always carries on.
  bool carriesOn = false;
  /// For a macro that the fix adds.
  std::optional<Edit> definition;
};

/// Picks the checker that a maintainer would use in each place.
class CheckerChoice {
public:
  explicit CheckerChoice(Analyses& analyses) : analyses_(analyses) {}

  const EditableFile& fileAt(Sources& sources, const std::string& path);
  /// `argument` holds the words that it will be given; none for the check of a launch.
  /// Nothing if the project has no checker that fits, and none can be added.
  std::optional<ChosenChecker> choose(const CheckContext& context, Site site, uint8_t status,
                                      llvm::ArrayRef<llvm::StringRef> argument);

private:
  bool isInScope(Sources& sources, const Checker& checker, Site site);
  bool includes(Sources& sources, const Unit& unit, const std::string& from, uint32_t before,
                const std::string& header, llvm::StringSet<>& seen);
  bool isKnownToReact(const Checker& checker, Site site);
  NewChecker::Reaction reactionFor(Site site, uint8_t status, const Surroundings& around,
                                   const EditableFile& file);
  std::optional<ChosenChecker> define(const EditableFile& file, const NewChecker& checker);
  const llvm::StringSet<>& namesTakenIn(const std::string& path);

  Analyses& analyses_;
  llvm::StringMap<EditableFile> files_;
  /// `none` for a routine that allocates nothing.
  llvm::DenseMap<const Routine*, OpId> firstAllocations_;
  llvm::StringMap<llvm::StringSet<>> takenNames_;
};

} // namespace cuda_tidy

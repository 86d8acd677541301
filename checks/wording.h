#pragma once

// What checks need to turn sites into findings.

#include "checks/check.h"
#include "engine/ir/program.h"

namespace cuda_tidy {

/// A finding placed on `site`.
Finding findingAt(Site site, Severity severity, std::string message, std::string help = {});

/// The source text at `location` on one line, shortened if it is long.
std::string sourceText(const CheckContext& context, const Location& location);

/// The function that a call names, as people write it; for a launch or an indirect call, the expression.
std::string calleeName(const CheckContext& context, Site call);

/// Where argument `index` of a call is written, not counting the function; empty if it is not.
Location argumentLocation(Site call, size_t index);

/// Adds a note, unless it has no place or the finding has it already.
void addNote(Finding& finding, const Location& location, std::string message);

/// Adds a note for each call that led to the finding, innermost first.
void addCallNotes(Finding& finding, const CheckContext& context, llvm::ArrayRef<Site> calls);

} // namespace cuda_tidy

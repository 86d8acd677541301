#pragma once

#include <llvm/ADT/StringRef.h>

#include <set>
#include <string>

namespace cuda_tidy {

struct Project;

/// The top folder of the git work tree that holds the canonical `path`; empty if there is none.
std::string repositoryRoot(llvm::StringRef path);

/// The canonical files that were added or changed, committed or not, since the work tree's branch left
/// `revision`. Throws UserError.
std::set<std::string> changedFiles(const std::string& root, const std::string& revision);

/// Leaves requested only the units whose source, headers, settings or commands are among `changed`.
void keepAffected(Project& project, const std::set<std::string>& changed);

} // namespace cuda_tidy

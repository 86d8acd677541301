#include "tool/project/globs.h"

#include "checks/check.h"
#include "engine/support/error.h"
#include "engine/support/path.h"
#include "engine/support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/GlobPattern.h>

namespace cuda_tidy {

std::vector<std::string> checkNames() {
  std::vector<std::string> names;
  for (const Check& check : allChecks()) names.emplace_back(check.name);
  return names;
}

const Check& requireCheck(llvm::StringRef name) {
  if (const Check* check = findCheck(name)) return *check;
  throw UserError(text("no check matches '{0}'{1}", name, didYouMean(name, checkNames())));
}

bool matchesCheck(llvm::StringRef glob, llvm::StringRef check) {
  const auto pattern = llvm::expectedToOptional(llvm::GlobPattern::create(glob));
  return pattern && pattern->match(check);
}

void CheckSelection::add(llvm::StringRef globs) {
  llvm::SmallVector<llvm::StringRef> items;
  llvm::SplitString(globs, items, ", \t\r\n");
  for (llvm::StringRef glob : items) {
    const bool on = !glob.consume_front("-");
    bool matched = false;
    for (const Check& check : allChecks()) {
      if (!matchesCheck(glob, check.name)) continue;
      matched = true;
      // `-*,one-check` must not make a file that could not be analysed look clean.
      if (check.name != incompleteAnalysis || !glob.contains('*')) decided_[check.name] = on;
    }
    if (!matched) requireCheck(glob);
  }
}

void CheckSelection::add(const CheckSelection& later) {
  for (const auto& [check, on] : later.decided_) decided_[check] = on;
}

bool CheckSelection::selects(std::string_view check, bool otherwise) const {
  const auto found = decided_.find(check);
  return found == decided_.end() ? otherwise : found->second;
}

struct PathGlob::Compiled {
  std::string folder;
  /// `pattern` points into it.
  std::string source;
  llvm::GlobPattern pattern;
};

PathGlob::PathGlob(llvm::StringRef pattern, llvm::StringRef folder) {
  // Paths are matched as /a/b/c.cu/, so that a folder and a file end alike.
  llvm::StringRef body = pattern.rtrim('/');
  const bool anchored = !body.consume_front("**/") && body.contains('/');
  body.consume_front("./");
  auto compiled = std::make_shared<Compiled>();
  compiled->folder = folder.rtrim('/');
  compiled->source =
      text("{0}/{1}/*", anchored ? "" : "*", llvm::join(llvm::split(body.ltrim('/'), "/**/"), "{/,/*/}"));
  auto glob = llvm::GlobPattern::create(compiled->source, /*MaxSubPatterns=*/1024);
  if (!glob) throw UserError(text("bad pattern '{0}': {1}", pattern, toString(glob.takeError())));
  compiled->pattern = std::move(*glob);
  compiled_ = std::move(compiled);
}

bool PathGlob::matches(llvm::StringRef file) const {
  return isWithin(file, compiled_->folder) &&
         compiled_->pattern.match((file.drop_front(compiled_->folder.size()) + "/").str());
}

} // namespace cuda_tidy

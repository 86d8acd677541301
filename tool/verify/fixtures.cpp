#include "tool/verify/fixtures.h"

#include "engine/support/embedded.h"
#include "engine/support/text.h"
#include "tool/project/settings.h"
#include "tool/verify/temporary_folder.h"

#include <llvm/ADT/StringExtras.h>

namespace cuda_tidy {

EmbeddedFiles fixtureFiles();

std::vector<Fixture> allFixtures() {
  std::vector<Fixture> fixtures;
  for (const EmbeddedFile& file : fixtureFiles()) {
    llvm::StringRef name = file.name;
    if (!name.consume_back(".cu")) continue;
    const auto field = [&](const char* key) {
      return llvm::StringRef(file.text).split(text("// {0}: ", key)).second.split('\n').first;
    };
    fixtures.push_back({.name = name.str(),
                        .before = field("before").str(),
                        .after = field("after").str(),
                        .reports = field("reports").str()});
    for (const llvm::StringRef check : llvm::split(field("finds"), ", "))
      fixtures.back().finds.push_back(check.str());
  }
  return fixtures;
}

void unpackFixtures(const std::string& folder) {
  for (const EmbeddedFile& file : fixtureFiles()) writeFile(text("{0}/{1}", folder, file.name), file.text);
  // Hides whatever settings lie above the temporary folder.
  writeFile(text("{0}/{1}", folder, settingsFileName), "");
}

std::string symptomOf(const Execution& run) {
  const llvm::StringRef output = run.output;
  if (run.succeeded() && output.contains(notApplicable)) return notApplicable.str();
  if (run.succeeded() && output.contains("still allocated")) return "leak";
  if (run.succeeded() && output.contains("differ from the CPU reference")) return "silently wrong";
  if (run.succeeded() && output.contains("match the CPU reference")) return "correct";
  if (run.end == Execution::End::Exited && run.status != 0 && output.contains(" failed: "))
    return reportedError.str();
  return run.ending();
}

} // namespace cuda_tidy

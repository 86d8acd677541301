#include "tool/report/check_page.h"

#include "checks/check.h"
#include "engine/support/text.h"

#include <llvm/ADT/StringExtras.h>

namespace cuda_tidy {

std::string checkPage(const Check& check) {
  const llvm::StringRef summary = check.summary;
  std::string page = text("# {0}\n\n{1}{2}. {3} by default.\n\n", check.name, summary.take_front().upper(),
                          summary.substr(1), check.onByDefault ? "On" : "Off");
  for (const llvm::StringRef line : llvm::split(llvm::StringRef(check.page).trim(), '\n')) {
    // Markdown viewers do not show the word after the language.
    if (line == "```cuda bad")
      page += "```cuda\n// Reported:\n";
    else if (line == "```cuda good")
      page += "```cuda\n// Correct:\n";
    else
      page += line.str() + "\n";
  }
  return page;
}

std::map<std::string, std::string> checkPageFiles() {
  const std::string notice = "<!-- Generated from the source in checks/ by `make docs`. -->\n";
  std::map<std::string, std::string> files;
  std::string index = notice + "# Checks\n\n| check | default | what it reports |\n|---|---|---|\n";
  for (const Check& check : allChecks()) {
    files[text("{0}.md", check.name)] = notice + checkPage(check);
    index +=
        text("| [{0}]({0}.md) | {1} | {2} |\n", check.name, check.onByDefault ? "on" : "off", check.summary);
  }
  files["README.md"] = index;
  return files;
}

} // namespace cuda_tidy

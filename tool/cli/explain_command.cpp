#include "checks/check.h"
#include "engine/support/text.h"
#include "tool/cli/subcommand.h"
#include "tool/project/globs.h"
#include "tool/report/check_page.h"

#include <CLI/CLI.hpp>

namespace cuda_tidy {
namespace {

void listChecks(llvm::raw_ostream& out) {
  size_t width = 0;
  for (const Check& check : allChecks()) width = std::max(width, check.name.size());
  for (const Check& check : allChecks()) {
    out.changeColor(llvm::raw_ostream::SAVEDCOLOR, /*Bold=*/true) << check.name;
    out.resetColor().indent(width - check.name.size() + 2)
        << check.summary << (check.onByDefault ? "\n" : " (off by default)\n");
  }
}

Action declareOptions(CLI::App& app) {
  auto name = std::make_shared<std::string>();
  app.add_option("CHECK", *name, "The check whose page to show");
  return [name](const CompilerFlags&) {
    if (name->empty())
      listChecks(llvm::outs());
    else
      llvm::outs() << checkPage(requireCheck(*name));
    return 0;
  };
}

const RegisterSubcommand registration("explain", "List the checks, or show one's page", declareOptions);

} // namespace
} // namespace cuda_tidy

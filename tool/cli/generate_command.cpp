#include "engine/support/error.h"
#include "tool/cli/manual.h"
#include "tool/cli/subcommand.h"
#include "tool/report/check_page.h"

#include <CLI/CLI.hpp>
#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/raw_ostream.h>

namespace cuda_tidy {
namespace {

const std::map<std::string, std::string (*)()> generators{
    {"bash", bashCompletion}, {"fish", fishCompletion}, {"man", manPage}, {"zsh", zshCompletion}};

void writeCheckPages(const std::string& folder) {
  std::ignore = llvm::sys::fs::create_directories(folder); // Writing reports the failure.
  for (const auto& page : checkPageFiles()) {
    llvm::Error error = llvm::writeToOutput(folder + "/" + page.first, [&](llvm::raw_ostream& out) {
      out << page.second;
      return llvm::Error::success();
    });
    if (error) throw UserError("cannot write " + toString(std::move(error)));
  }
}

Action declareOptions(CLI::App& app) {
  auto what = std::make_shared<std::string>();
  auto folder = std::make_shared<std::string>();
  app.add_option("WHAT", *what, "What to print")->check(CLI::IsMember(generators));
  app.add_option("--check-pages", *folder, "Write each check's page into a folder, as Markdown")
      ->type_name("DIR");
  return [what, folder](const CompilerFlags&) {
    if (what->empty() && folder->empty())
      throw UserError("nothing to generate; see 'cuda-tidy generate --help'");
    if (!what->empty()) llvm::outs() << generators.at(*what)();
    if (!folder->empty()) writeCheckPages(*folder);
    return 0;
  };
}

const RegisterSubcommand registration("generate", "Print the man page or a shell's completion script",
                                      declareOptions);

} // namespace
} // namespace cuda_tidy

#include "engine/support/encoding.h"
#include "engine/support/error.h"
#include "engine/support/text.h"
#include "tool/cli/subcommand.h"
#include "tool/cli/terminal.h"
#include "tool/cli/usage.h"

#include <CLI/CLI.hpp>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

namespace cuda_tidy {
namespace {

/// Only the first word can name a subcommand, so that `cuda-tidy src arch` lints two folders.
const Subcommand& takeSubcommand(std::vector<std::string>& arguments) {
  const auto all = allSubcommands();
  const auto named = std::ranges::find(all, arguments.empty() ? "" : arguments.front(), &Subcommand::name);
  if (named == all.end() || named->name.empty()) return all.front();
  arguments.erase(arguments.begin());
  return *named;
}

CompilerFlags takeCompilerFlags(std::vector<std::string>& arguments) {
  const auto dashes = std::ranges::find(arguments, "--");
  if (dashes == arguments.end()) return std::nullopt;
  std::vector<std::string> flags(dashes + 1, arguments.end());
  arguments.erase(dashes, arguments.end());
  return flags;
}

std::string describeUnknown(const CLI::App& app) {
  std::vector<std::string> known;
  for (const CLI::Option* option : app.get_options()) known.push_back(option->get_name());
  const std::string argument = app.remaining().front();
  return text("unexpected argument '{0}'{1}", argument,
              didYouMean(llvm::StringRef(argument).split('=').first, known));
}

int run(std::vector<std::string> arguments) {
  const CompilerFlags flags = takeCompilerFlags(arguments);
  const Subcommand& subcommand = takeSubcommand(arguments);
  CLI::App app(subcommand.description, subcommand.command());
  const Action action = subcommand.declareOptions(app);
  // The last value wins, so that a user can override what a script or a hook passes.
  for (CLI::Option* option : app.get_options())
    if (option->nonpositional() && option->get_items_expected_max() == 1) option->take_last();
  try {
    app.parse(std::vector(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::CallForVersion& version) {
    llvm::outs() << version.what() << '\n';
    return 0;
  } catch (const CLI::CallForHelp&) {
    llvm::outs() << helpText(usageOf(subcommand));
    return 0;
  } catch (const CLI::ParseError& error) {
    throw UserError(text("{0}\nsee '{1} --help'",
                         app.remaining().empty() ? error.what() : describeUnknown(app),
                         subcommand.command()));
  }
  return action(flags);
}

int runAndFlush(std::vector<std::string> arguments) {
  const int status = run(std::move(arguments));
  llvm::outs().flush();
  if (const std::error_code error = llvm::outs().error()) {
    llvm::outs().clear_error();
    throw UserError("cannot write the output: " + error.message());
  }
  return status;
}

int fail(llvm::StringRef kind, llvm::StringRef message) {
  (llvm::errs() << "cuda-tidy: ").changeColor(llvm::raw_ostream::RED, /*Bold=*/true) << kind << ": ";
  llvm::errs().resetColor();
  for (const llvm::StringRef line : llvm::split(message, '\n')) llvm::errs() << printable(line) << '\n';
  return failureStatus;
}

} // namespace
} // namespace cuda_tidy

int main(int argc, char** argv) {
  try {
    cuda_tidy::setColor("auto");
    return cuda_tidy::runAndFlush({argv + 1, argv + argc});
  } catch (const cuda_tidy::UserError& error) {
    return cuda_tidy::fail("error", error.what());
  } catch (const std::exception& error) {
    return cuda_tidy::fail("internal error", error.what());
  }
}

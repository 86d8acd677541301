#include "checks/check.h"
#include "engine/support/text.h"
#include "tool/cli/manual.h"
#include "tool/cli/usage.h"

namespace cuda_tidy {
namespace {

/// Text that roff leaves as it is, wherever on a line it stands.
std::string roff(llvm::StringRef words) {
  std::string out = R"(\&)";
  for (const char c : words)
    out += c == '\\' ? R"(\e)" : c == '-' ? R"(\-)" : c == '\'' ? R"(\(aq)" : std::string(1, c);
  return out;
}

std::string item(llvm::StringRef term, llvm::StringRef description) {
  return text(".TP\n\\fB{0}\\fR\n{1}\n", roff(term), roff(description));
}

} // namespace

std::string manPage() {
  std::string synopsis;
  std::string options;
  for (const Subcommand& subcommand : allSubcommands()) {
    const Usage usage = usageOf(subcommand);
    synopsis += text("\\fB{0}\\fR {1}\n.br\n", roff(subcommand.command()), roff(usage.synopsis()));
    options += text(".SS {0}\n{1}\n", roff(subcommand.command()), roff(subcommand.description));
    for (const OptionUsage& option : usage.options) options += item(option.spelling(), option.description);
  }
  std::string page = ".TH CUDA-TIDY 1 \"\" \"cuda-tidy " CUDA_TIDY_VERSION "\"\n"
                     ".SH NAME\ncuda\\-tidy \\- find faults in CUDA code\n";
  page += ".SH SYNOPSIS\n" + synopsis + ".SH OPTIONS\n" + options + ".SH CHECKS\n";
  for (const Check& check : allChecks()) page += item(check.name, check.summary);
  return page + ".SH FILES\n" +
         item(".cuda-tidy", "Settings in YAML. Each source file takes the nearest one.") +
         item("compile_commands.json", "How each file is compiled. Without it, default flags are used.") +
         text(".SH EXIT STATUS\n{0}\n", roff(llvm::StringRef(exitStatusHelp).split(": ").second));
}

} // namespace cuda_tidy

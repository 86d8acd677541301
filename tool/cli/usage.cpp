#include "tool/cli/usage.h"

#include "engine/support/text.h"
#include "tool/project/globs.h"

#include <CLI/CLI.hpp>
#include <llvm/ADT/StringExtras.h>

namespace cuda_tidy {
namespace {

OptionUsage describe(const CLI::Option& option) {
  OptionUsage usage{.description = option.get_description(), .repeats = option.get_items_expected_max() > 1};
  for (const std::string& name : option.get_snames()) usage.names.push_back("-" + name);
  for (const std::string& name : option.get_lnames()) usage.names.push_back("--" + name);
  if (option.get_items_expected_max() == 0) return usage;
  // CLI11 gives a type as NAME, or NAME:{a,b} where it checks for these values.
  const std::string type = option.get_type_name();
  const auto [name, values] = llvm::StringRef(type).split(":{");
  usage.value = usage.names.empty() ? llvm::StringRef(option.get_name()).upper() : name.str();
  if (!values.empty()) {
    for (const llvm::StringRef choice : llvm::split(values.rtrim('}'), ','))
      usage.choices.emplace_back(choice);
    usage.description += ": " + llvm::join(usage.choices, ", ");
    if (usage.value == "TEXT") usage.value = "NAME";
  }
  if (usage.value == "CHECK" || usage.value == "GLOBS") usage.choices = checkNames();
  return usage;
}

} // namespace

bool OptionUsage::takesPath() const { return llvm::is_contained({"PATH", "FILE", "DIR", "BINARIES"}, value); }

std::string OptionUsage::spelling() const {
  return llvm::StringRef(llvm::join(names, ", ") + " " + value).trim().str();
}

const OptionUsage* Usage::positional() const {
  const auto found =
      std::ranges::find_if(options, [](const OptionUsage& option) { return option.names.empty(); });
  return found == options.end() ? nullptr : &*found;
}

std::string Usage::synopsis() const {
  std::string words = "[OPTIONS]";
  for (const OptionUsage& option : options)
    if (option.names.empty()) words += text(" [{0}{1}]", option.value, option.repeats ? "..." : "");
  return takesCompilerFlags ? words + " [-- COMPILER-FLAGS]" : words;
}

Usage usageOf(const Subcommand& subcommand) {
  CLI::App app;
  subcommand.declareOptions(app);
  Usage usage{.subcommand = subcommand,
              .takesCompilerFlags = app.get_option_no_throw("--extra-arg") != nullptr};
  for (const CLI::Option* option : app.get_options()) usage.options.push_back(describe(*option));
  return usage;
}

std::string helpText(const Usage& usage) {
  constexpr const char* row = "  {0,-24}{1}\n";
  std::string help = text("{0}\n\nUsage: {1} {2}\n\n", usage.subcommand.description,
                          usage.subcommand.command(), usage.synopsis());
  for (const OptionUsage& option : usage.options) help += text(row, option.spelling(), option.description);
  if (!usage.subcommand.name.empty()) return help;
  help += "\nSubcommands:\n";
  for (const Subcommand& other : allSubcommands().subspan(1))
    help += text(row, other.name, other.description);
  return help + text("\n{0}\n", exitStatusHelp);
}

} // namespace cuda_tidy

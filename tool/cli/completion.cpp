#include "engine/support/text.h"
#include "tool/cli/manual.h"
#include "tool/cli/usage.h"

#include <llvm/ADT/StringExtras.h>

namespace cuda_tidy {
namespace {

std::string subcommandNames() {
  std::vector<std::string> names;
  for (const Subcommand& subcommand : allSubcommands().subspan(1)) names.emplace_back(subcommand.name);
  return llvm::join(names, " ");
}

std::string backslashed(llvm::StringRef words, llvm::StringRef special) {
  std::string out;
  for (const char c : words) {
    if (special.contains(c)) out += '\\';
    out += c;
  }
  return out;
}

/// One word, for any of the three shells.
std::string shellWord(llvm::StringRef words) {
  return "'" + llvm::join(llvm::split(words, '\''), R"('\'')") + "'";
}

/// The arms of a `case` over the first word. Linting has no name, so it comes last and takes the rest.
std::string caseArms(std::string (*body)(const Usage&)) {
  std::string arms;
  for (const Subcommand& subcommand : llvm::reverse(allSubcommands()))
    arms += text("  {0})\n{1}    ;;\n", subcommand.name.empty() ? "*" : subcommand.name,
                 body(usageOf(subcommand)));
  return arms;
}

std::string bashOffer(const OptionUsage* option) {
  if (option && option->takesPath()) return "paths=1";
  return "words=" + shellWord(option ? llvm::join(option->choices, " ") : "");
}

std::string bashArm(const Usage& usage) {
  std::string arm = "    case $previous:$current in\n";
  std::vector<std::string> names;
  for (const OptionUsage& option : usage.options) {
    llvm::append_range(names, option.names);
    if (!option.names.empty() && !option.value.empty())
      arm += text("    {0}:*) {1} ;;\n", llvm::join(option.names, ":*|"), bashOffer(&option));
  }
  return arm + text("    *:-*) words={0} ;;\n    *) {1} ;;\n    esac\n", shellWord(llvm::join(names, " ")),
                    bashOffer(usage.positional()));
}

std::string zshArm(const Usage& usage) {
  const bool isLint = usage.subcommand.name.empty();
  std::string arm = isLint ? "    _arguments -S" : "    shift words\n    ((CURRENT--))\n    _arguments -S";
  for (const OptionUsage& option : usage.options) {
    const std::string offer = option.takesPath()       ? "_files"
                              : option.choices.empty() ? " "
                                                       : text("({0})", llvm::join(option.choices, " "));
    const std::string value = option.value.empty() ? "" : text(":{0}:{1}", option.value, offer);
    const char* repeats = option.repeats ? "*" : "";
    if (option.names.empty()) arm += " \\\n      " + shellWord(repeats + value);
    for (const std::string& name : option.names)
      arm += " \\\n      " + shellWord(text("{0}{1}{2}[{3}]{4}", repeats, name,
                                            value.empty()     ? ""
                                            : name.size() > 2 ? "="
                                                              : "+",
                                            backslashed(option.description, "[]\\"), value));
  }
  return arm + "\n";
}

std::string fishLine(const std::string& condition, const OptionUsage& option) {
  std::string line = "complete -c cuda-tidy -n " + shellWord(condition);
  for (const llvm::StringRef name : option.names)
    line += text(" {0} {1}", name.starts_with("--") ? "-l" : "-s", name.ltrim('-'));
  if (!option.names.empty() && !option.value.empty()) line += " -r";
  if (!option.value.empty()) line += option.takesPath() ? " -F" : " -f";
  if (!option.choices.empty()) line += " -a " + shellWord(llvm::join(option.choices, " "));
  return line + (option.names.empty() ? "" : " -d " + shellWord(option.description)) + "\n";
}

} // namespace

std::string bashCompletion() {
  return R"sh(_cuda_tidy() {
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} words='' paths=''
  # bash splits --option=value in three.
  [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
  [[ $current == = ]] && current=
  case ${COMP_WORDS[1]} in
)sh" + caseArms(bashArm) +
         R"sh(  esac
  ((COMP_CWORD == 1)) && words+=)sh" +
         shellWord(" " + subcommandNames()) + R"sh(
  mapfile -t COMPREPLY < <(compgen -W "$words" ${paths:+-f} -- "$current")
}
complete -o filenames -F _cuda_tidy cuda-tidy
)sh";
}

std::string zshCompletion() {
  return text("#compdef cuda-tidy\n((CURRENT == 2)) && compadd {0}\ncase $words[2] in\n{1}esac\n",
              subcommandNames(), caseArms(zshArm));
}

std::string fishCompletion() {
  std::string script;
  for (const Subcommand& subcommand : allSubcommands()) {
    const std::string name(subcommand.name);
    if (!name.empty())
      script += text("complete -c cuda-tidy -n __fish_use_subcommand -a {0} -d {1}\n", name,
                     shellWord(subcommand.description));
    const std::string condition = name.empty() ? "not __fish_seen_subcommand_from " + subcommandNames()
                                               : "__fish_seen_subcommand_from " + name;
    for (const OptionUsage& option : usageOf(subcommand).options) script += fishLine(condition, option);
  }
  return script;
}

} // namespace cuda_tidy

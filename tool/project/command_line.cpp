#include "tool/project/command_line.h"

#include "checks/build/nvcc_options.h"
#include "support/error.h"
#include "support/text.h"
#include "tool/project/files.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>

namespace cuda_tidy {
namespace {

constexpr size_t maxNesting = 32;
constexpr size_t maxArguments = 1'000'000;

llvm::StringRef programName(llvm::StringRef path) {
  return llvm::sys::path::filename(path, llvm::sys::path::Style::windows);
}

bool isLauncher(llvm::StringRef word) {
  llvm::StringRef name = programName(word);
  name.consume_back(".exe");
  return llvm::is_contained({"ccache", "sccache", "distcc", "icecc", "buildcache", "gomacc", "env", "cmake",
                             "time", "nice", "cd", "&&"},
                            name);
}

/// Where the compiler is named, after launchers with their flags and variable assignments.
size_t compilerIndex(const std::vector<std::string>& words) {
  for (size_t i = 0; i < words.size(); ++i) {
    const llvm::StringRef word = words[i];
    if (i > 0 && words[i - 1] == "cd") continue;
    if (isLauncher(word) || word.starts_with("-") || word.split('/').first.contains('=')) continue;
    // A launcher that is not listed shows by the compiler that follows it.
    const bool precedesCompiler = i + 1 < words.size() && compilerKind(word) == Compiler::Host &&
                                  !words[i + 1].starts_with("-") && !sourceLanguage(words[i + 1]) &&
                                  compilerKind(words[i + 1]) != Compiler::Host;
    return precedesCompiler ? i + 1 : i;
  }
  return 0;
}

std::vector<std::string> flagsInVariable(llvm::StringRef name, llvm::ArrayRef<std::string> assignments) {
  for (const llvm::StringRef assignment : llvm::reverse(assignments))
    if (const auto [variable, value] = assignment.split('='); variable == name)
      return splitCommandLine(value);
  const std::optional<std::string> value = llvm::sys::Process::GetEnv(name);
  return value ? splitCommandLine(*value) : std::vector<std::string>();
}

std::optional<std::vector<std::string>> readWords(llvm::StringRef path) {
  if (!llvm::sys::fs::is_regular_file(path)) return std::nullopt;
  const auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer) return std::nullopt;
  llvm::StringRef contents = (*buffer)->getBuffer();
  contents.consume_front("\xEF\xBB\xBF");
  return splitCommandLine(contents);
}

} // namespace

Compiler compilerKind(llvm::StringRef program) {
  const llvm::StringRef name = programName(program);
  if (name.contains_insensitive("nvcc")) return Compiler::Nvcc;
  return name.contains("clang") ? Compiler::Clang : Compiler::Host;
}

std::vector<std::string> withCompiler(std::vector<std::string> flags) {
  if (flags.empty() || flags.front().starts_with("-") || flags.front().starts_with("@") ||
      sourceLanguage(flags.front()))
    flags.insert(flags.begin(), "nvcc");
  return flags;
}

std::vector<std::string> CommandExpander::expand(std::vector<std::string> words,
                                                 const std::string& directory) {
  partial_ = false;
  open_.clear();
  if (words.empty()) return {""};
  const auto compiler = words.begin() + static_cast<ptrdiff_t>(compilerIndex(words));
  const std::vector<std::string> launchers(words.begin(), compiler);
  std::vector<std::string> result{*compiler};
  result.reserve(words.size());
  words.erase(std::ranges::find_if(compiler, words.end(),
                                   [](llvm::StringRef word) { return word == "&&" || word == ";"; }),
              words.end());
  words.erase(words.begin(), compiler + 1);
  const bool isNvcc = compilerKind(result.front()) == Compiler::Nvcc;
  if (isNvcc) appendExpanded(flagsInVariable("NVCC_PREPEND_FLAGS", launchers), directory, result);
  appendExpanded(std::move(words), directory, result);
  if (isNvcc) appendExpanded(flagsInVariable("NVCC_APPEND_FLAGS", launchers), directory, result);
  return result;
}

void CommandExpander::appendExpanded(std::vector<std::string> words, const std::string& directory,
                                     std::vector<std::string>& result) {
  for (size_t i = 0; i < words.size(); ++i) {
    llvm::StringRef word = words[i];
    if (word.starts_with("@") && !word.starts_with("@rpath") && !word.starts_with("@loader_path")) {
      appendFile(word.drop_front(), directory, result);
    } else if (word.consume_front("--options-file") || word.consume_front("-optf")) {
      if (!word.consume_front("=") && i + 1 < words.size()) word = words[++i];
      for (const std::string& name : splitNvccList(word)) appendFile(name, directory, result);
    } else {
      result.push_back(std::move(words[i]));
    }
  }
}

void CommandExpander::appendFile(llvm::StringRef name, const std::string& directory,
                                 std::vector<std::string>& result) {
  const std::string path = name.starts_with("/") ? name.str() : directory + "/" + name.str();
  if (llvm::is_contained(open_, path) || open_.size() > maxNesting || result.size() > maxArguments)
    throw UserError(text("the options file {0} includes itself, or expands without end", path));
  const auto [entry, isNew] = files_.try_emplace(path);
  std::optional<std::vector<std::string>>& words = entry->second;
  if (isNew) words = readWords(path);
  if (!words) {
    missing_.insert(path);
    partial_ = true;
    return;
  }
  open_.push_back(path);
  appendExpanded(*words, directory, result);
  open_.pop_back();
}

} // namespace cuda_tidy

#include "tool/project/command_line.h"

#include "engine/support/error.h"
#include "engine/support/path.h"
#include "engine/support/text.h"
#include "engine/toolchain/nvcc_options.h"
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
                             "time", "nice", "cd", "&&", ":", "sh", "bash", "libtool"},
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

/// Kokkos's build hands what it marks with this macro to nvcc_wrapper, while the database names the host
/// compiler.
bool isRedirectedByKokkos(llvm::ArrayRef<std::string> command) {
  return compilerKind(command.front()) == Compiler::Host &&
         llvm::is_contained(command, "-DKOKKOS_DEPENDENCE") &&
         llvm::any_of(command, [](llvm::StringRef word) {
           return word.starts_with("-arch=sm_") || word.ends_with("extended-lambda");
         });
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
  launchers_.assign(words.begin(), compiler);
  std::vector<std::string> result{*compiler};
  result.reserve(words.size());
  words.erase(std::ranges::find_if(compiler, words.end(),
                                   [](llvm::StringRef word) { return word == "&&" || word == ";"; }),
              words.end());
  words.erase(words.begin(), compiler + 1);
  const bool isNvcc = compilerKind(result.front()) == Compiler::Nvcc;
  if (isNvcc) appendExpanded(splitCommandLine(variable("NVCC_PREPEND_FLAGS")), directory, result);
  appendExpanded(std::move(words), directory, result);
  if (isNvcc) appendExpanded(splitCommandLine(variable("NVCC_APPEND_FLAGS")), directory, result);
  if (isRedirectedByKokkos(result)) {
    result.push_back("-ccbin=" + result.front());
    result.front() = "nvcc_wrapper";
  }
  if (programName(result.front()) == "nvcc_wrapper") addWrapperDefaults(result, directory);
  return result;
}

std::string CommandExpander::variable(llvm::StringRef name) const {
  for (const llvm::StringRef assignment : llvm::reverse(launchers_))
    if (const auto [assigned, value] = assignment.split('='); assigned == name) return value.str();
  return llvm::sys::Process::GetEnv(name).value_or("");
}

/// Kokkos's nvcc_wrapper is a script that compiles C++ files as CUDA, for an architecture that its text
/// names.
void CommandExpander::addWrapperDefaults(std::vector<std::string>& command,
                                         const std::string& directory) const {
  const auto has = [&](std::initializer_list<llvm::StringRef> prefixes) {
    return llvm::any_of(command, [&](llvm::StringRef word) {
      return llvm::any_of(prefixes, [&](llvm::StringRef prefix) { return word.starts_with(prefix); });
    });
  };
  if (has({"--host-only"})) return;
  if (llvm::any_of(command, [](llvm::StringRef word) { return sourceLanguage(word) == Language::Cxx; }))
    command.insert(command.end(), {"-x", "cu"});
  if (const std::string host = variable("NVCC_WRAPPER_DEFAULT_COMPILER"); !host.empty() && !has({"-ccbin"}))
    command.push_back("-ccbin=" + host);
  if (has({"-arch", "--gpu-architecture", "-gencode", "--generate-code"})) return;
  for (const llvm::StringRef word :
       readWords(canonicalPath(command.front(), directory)).value_or(std::vector<std::string>()))
    if (word.starts_with("default_arch=sm_"))
      return command.push_back("-arch=" + word.split('=').second.str());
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

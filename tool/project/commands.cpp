#include "tool/project/commands.h"

#include "engine/support/path.h"
#include "engine/support/text.h"
#include "tool/project/flags.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>

namespace cuda_tidy {
namespace {

namespace fs = llvm::sys::fs;
using llvm::sys::path::filename;

std::optional<Language> languageOf(const SourceFlags& flags, const CompileCommand& command) {
  if (flags.language == "cu" || flags.language == "cuda") return Language::Cuda;
  if (flags.language == "c++") return Language::Cxx;
  if (flags.language == "c") return Language::C;
  if (!flags.language.empty() && flags.language != "none") return std::nullopt;
  const std::optional<Language> language = sourceLanguage(command.file);
  if (language == Language::C && filename(command.arguments.front()).contains("++")) return Language::Cxx;
  return language;
}

/// CMake puts a target's objects in CMakeFiles/TARGET.dir.
std::string targetOf(const SourceFlags& flags) {
  if (flags.links) return flags.output;
  const llvm::StringRef rest = llvm::StringRef(flags.output).rsplit("CMakeFiles/").second;
  return rest.contains(".dir/") ? rest.split(".dir/").first.str() : "";
}

int clangVersionOf(const std::string& program) {
  const std::string real = canonicalPath(program);
  int version = std::max(versionInName(program), versionInName(real));
  if (version == 0 && fs::exists(real))
    for (const std::string& resources : childrenOf(parentOf(parentOf(real)).str() + "/lib/clang"))
      version = std::max(version, parseToolkitVersion(filename(resources)).value_or(ToolkitVersion()).major);
  return version;
}

/// The folders that the environment adds to the search, which the compiler reads and Clang here does not.
void addEnvironmentFolders(const CommandExpander& expander, Language language, SourceFlags& flags) {
  for (const auto& [variable, flag] :
       {std::pair("CPATH", "-I"),
        {language == Language::C ? "C_INCLUDE_PATH" : "CPLUS_INCLUDE_PATH", "-isystem"}})
    if (const std::string list = expander.variable(variable); !list.empty())
      for (const llvm::StringRef folder : llvm::split(list, ':'))
        flags.includeDirs.push_back({.flag = flag, .path = folder.empty() ? "." : folder.str()});
}

/// The 11.8 of /usr/local/cuda-11.8/bin/nvcc or CUDA/v11.8/bin/nvcc.exe.
std::optional<ToolkitVersion> versionInPath(llvm::StringRef nvcc) {
  for (llvm::StringRef part : llvm::split(nvcc, '/'))
    if ((part.consume_front_insensitive("cuda-") || part.consume_front("v")) && part.contains('.'))
      if (const std::optional<ToolkitVersion> version = parseToolkitVersion(part)) return version;
  return std::nullopt;
}

} // namespace

CommandReader::CommandReader(const std::string& cudaPath, std::vector<std::string> extraArguments)
    : extraArguments_(std::move(extraArguments)), toolkits_(cudaPath) {}

std::optional<CompileCommand> CommandReader::read(std::vector<std::string> words,
                                                  const std::string& directory, const std::string& file) {
  return read(std::move(words), directory, file, std::nullopt);
}

CompileCommand CommandReader::readAsSource(const std::vector<std::string>& words,
                                           const std::string& directory, const std::string& file) {
  return read(words, directory, file, Language::Cuda).value_or(CompileCommand{.file = file});
}

std::optional<CompileCommand> CommandReader::read(std::vector<std::string> words,
                                                  const std::string& directory, const std::string& file,
                                                  std::optional<Language> otherwise) {
  CompileCommand command{.file = file, .directory = directory};
  command.arguments = expander_.expand(std::move(words), directory);
  command.guessed = expander_.lastWasPartial();
  llvm::append_range(command.arguments, extraArguments_);
  command.compiler = compilerKind(command.arguments.front());
  SourceFlags flags = readFlags(command.compiler, command.arguments);
  std::optional<Language> language = languageOf(flags, command);
  if (!language) language = otherwise;
  // Bear also records the host compiler that nvcc runs.
  const bool isRunByNvcc = command.compiler != Compiler::Nvcc && language != Language::Cuda &&
                           llvm::is_contained(flags.options, "-D__NVCC__");
  if (!language || (isRunByNvcc && !otherwise)) return std::nullopt;
  command.language = *language;
  command.target = targetOf(flags);

  command.parseFlags.push_back(standardFlag(flags.standard, command.language, command.compiler));
  for (const std::string& option : flags.options) {
    if (command.language != Language::Cuda && (option == "-fgpu-rdc" || option.starts_with("-D__CUDACC_")))
      continue;
    std::erase(command.parseFlags, option); // Repeats would keep like commands from sharing their headers.
    command.parseFlags.push_back(option);
  }
  addEnvironmentFolders(expander_, command.language, flags);
  chooseToolkit(flags, translatePaths(flags, command), command);
  addHostLibrary(flags, command);
  if (command.compiler == Compiler::Clang) {
    const std::string& clang = locate(command.arguments.front(), directory);
    const auto [entry, isNew] = clangVersions_.try_emplace(clang);
    if (isNew) entry->second = clangVersionOf(clang);
    command.clangVersion = entry->second;
  }
  return command;
}

const std::string& CommandReader::locate(const std::string& program, const std::string& directory) {
  const bool isRelative = !program.starts_with("/") && program.find('/') != std::string::npos;
  const auto [entry, isNew] = programs_.try_emplace(isRelative ? directory + "/" + program : program);
  if (!isNew) return entry->second;
  entry->second = entry->first();
  if (!program.empty())
    if (const llvm::ErrorOr<std::string> found = llvm::sys::findProgramByName(entry->first()))
      entry->second = *found;
  return entry->second;
}

/// Returns the toolkit whose folder the flags name, if any.
SharedToolkit CommandReader::translatePaths(const SourceFlags& flags, CompileCommand& command) {
  SharedToolkit included;
  std::vector<std::string> searchedLater;
  for (const auto& [flag, path] : flags.includeDirs) {
    const std::string& folder = paths_.folder(path, command.directory);
    const SharedToolkit toolkit = toolkits_.withIncludeDir(folder);
    if (!included) included = toolkit;
    // A folder that only has links to the toolkit's headers holds other libraries too.
    if (!toolkit && flag == llvm::StringRef("-isystem") && folders_.holdsOwnHeaders(folder, command.file))
      searchedLater.push_back("-I" + folder);
    else if (!toolkit || !llvm::is_contained(toolkit->includeDirs, folder))
      command.parseFlags.push_back((toolkit ? "-isystem" : flag) + folder);
  }
  llvm::append_range(command.parseFlags, searchedLater);
  for (const auto& [flag, path] : flags.preIncludes) {
    const std::string& header = paths_.file(path, command.directory);
    const bool isPrecompiled = path.ends_with(".pch") || path.ends_with(".gch") ||
                               (header.empty() && !paths_.file(path + ".gch", command.directory).empty());
    if (!isPrecompiled && !path.starts_with("-"))
      command.parseFlags.push_back(flag + (header.empty() ? path : header));
  }
  return included;
}

void CommandReader::chooseToolkit(const SourceFlags& flags, SharedToolkit included, CompileCommand& command) {
  const std::string& compiler = command.arguments.front();
  const bool namesCompilerPath = compiler.find('/') != std::string::npos;
  SharedToolkit own;
  if (command.compiler == Compiler::Nvcc)
    own = toolkits_.named() && !namesCompilerPath ? toolkits_.named()
                                                  : toolkits_.ofCompiler(locate(compiler, command.directory));
  else if (!flags.cudaPath.empty())
    own = toolkits_.at(paths_.folder(flags.cudaPath, command.directory));
  if (!own) own = std::move(included);
  command.compilerToolkit =
      own ? own->version : versionInPath(command.compiler == Compiler::Nvcc ? compiler : flags.cudaPath);
  command.toolkit = own && !toolkits_.named() ? own : toolkits_.fallback();
}

void CommandReader::addHostLibrary(const SourceFlags& flags, CompileCommand& command) {
  std::string host = command.compiler == Compiler::Nvcc ? flags.hostCompiler : command.arguments.front();
  if (host.empty()) host = expander_.variable("NVCC_CCBIN");
  if (host.empty()) host = "gcc";
  const std::string& program = locate(host, command.directory);
  const auto [entry, isNew] = gccs_.try_emplace(program);
  if (isNew) {
    entry->second = gccOf(program);
    if (compilerKind(program) == Compiler::Clang || compilerKind(canonicalPath(program)) == Compiler::Clang)
      entry->second.version = {};
  }
  command.gccInstallation = entry->second.installation;
  command.gccVersion = entry->second.version;
}

std::vector<std::string> CommandReader::notices() const {
  const std::set<std::string>& missing = expander_.missingFiles();
  if (missing.empty()) return {};
  return {text("cannot read the options file {0}, so some flags are unknown; configure the build again",
               andMore(*missing.begin(), missing.size()))};
}

} // namespace cuda_tidy

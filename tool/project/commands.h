#pragma once

#include "engine/toolchain/compile_command.h"
#include "tool/project/command_line.h"
#include "tool/project/files.h"
#include "tool/project/host_gcc.h"
#include "tool/project/include_folders.h"
#include "tool/project/toolkit_finder.h"

#include <string>
#include <vector>

namespace cuda_tidy {

struct SourceFlags;

/// The one place where a command line becomes a CompileCommand. It reads files and runs nothing.
class CommandReader {
public:
  /// Throws UserError for a bad `cudaPath`.
  CommandReader(const std::string& cudaPath, std::vector<std::string> extraArguments);

  /// How `words`, run in `directory`, compile `file`. Nothing if it is no C, C++ or CUDA compilation.
  /// Throws UserError.
  std::optional<CompileCommand> read(std::vector<std::string> words, const std::string& directory,
                                     const std::string& file);
  /// As read(), but a file that is not named like a source, such as a header, is taken for CUDA.
  CompileCommand readAsSource(const std::vector<std::string>& words, const std::string& directory,
                              const std::string& file);
  /// What the user should hear about the commands read so far.
  [[nodiscard]] std::vector<std::string> notices() const;

  /// The options files that the commands name, readable or not.
  [[nodiscard]] std::vector<std::string> optionsFiles() const { return expander_.namedFiles(); }
  PathCache& paths() { return paths_; }
  ToolkitFinder& toolkits() { return toolkits_; }

private:
  std::optional<CompileCommand> read(std::vector<std::string> words, const std::string& directory,
                                     const std::string& file, std::optional<Language> otherwise);
  const std::string& locate(const std::string& program, const std::string& directory);
  SharedToolkit translatePaths(const SourceFlags& flags, CompileCommand& command);
  void chooseToolkit(const SourceFlags& flags, SharedToolkit included, CompileCommand& command);
  void addHostLibrary(const SourceFlags& flags, CompileCommand& command);

  std::vector<std::string> extraArguments_;
  CommandExpander expander_;
  ToolkitFinder toolkits_;
  PathCache paths_;
  llvm::StringMap<std::string> programs_;
  IncludeFolders folders_;
  llvm::StringMap<Gcc> gccs_;
  llvm::StringMap<int> clangVersions_;
};

} // namespace cuda_tidy

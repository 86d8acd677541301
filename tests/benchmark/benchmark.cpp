// Times cuda-tidy beside clang-tidy on a copy of a project. docs/speed.md describes the method.

#include "engine/support/error.h"
#include "engine/support/path.h"
#include "engine/support/sources.h"
#include "engine/support/text.h"
#include "tests/benchmark/measure.h"
#include "tool/project/files.h"
#include "tool/project/project.h"

#include <CLI/CLI.hpp>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Threading.h>

#include <filesystem>
#include <fstream>
#include <set>
#include <thread>

namespace cuda_tidy {
namespace {

namespace fs = std::filesystem;

struct Options {
  ProjectOptions project;
  unsigned jobs = llvm::hardware_concurrency().compute_thread_count();
  size_t edits = 40;
  std::string tool = CUDA_TIDY_BINARY;
  std::string clangTidy = "clang-tidy-22";
};

/// A copy of the project's sources that can be edited, with a database for it.
class Copy {
public:
  Copy(const Project& project, Sources& sources, std::string folder)
      : sources_(sources), folder_(std::move(folder)) {
    root_ = parentOf(project.units.front().command.file);
    std::set<std::string> files;
    for (const ProjectUnit& unit : project.units) {
      files.insert(unit.command.file);
      files.insert(unit.includes.begin(), unit.includes.end());
      root_ = commonFolder(root_, unit.command.file).str();
    }
    for (const std::string& file : files) {
      if (!isWithin(file, root_)) continue;
      fs::create_directories(fs::path(moved(file)).parent_path());
      fs::copy_file(file, moved(file));
      fs::permissions(moved(file), fs::perms::owner_write, fs::perm_options::add);
    }
    llvm::json::Array entries;
    for (const ProjectUnit& unit : project.units) {
      const CompileCommand& command = unit.command;
      edit(command.file, 0);
      entries.push_back(llvm::json::Object{
          {"directory", folder_}, {"file", moved(command.file)}, {"arguments", argumentsOf(command)}});
    }
    std::ofstream(folder_ + "/compile_commands.json") << text("{0:1}", llvm::json::Value(std::move(entries)));
  }

  /// A path, or a flag that ends in one, as it is in the copy.
  [[nodiscard]] std::string moved(std::string word) const {
    const size_t at = word.find(root_);
    return at != std::string::npos && isWithin(word.substr(at), root_)
               ? word.replace(at, root_.size(), folder_)
               : word;
  }

  /// Every file gets a function to edit, since some have none of their own.
  void edit(const std::string& file, int version) const {
    std::ofstream(moved(file), std::ios::binary)
        << sources_.read(file).value_or("").str() << "\nstatic inline int edited"
        << std::hash<std::string>()(file) << "(void) { return " << version << "; }\n";
  }

private:
  [[nodiscard]] Command argumentsOf(const CompileCommand& command) const {
    Command words{command.language == Language::Cuda ? "nvcc" : "cc"};
    if (!command.guessed) words = command.arguments;
    // The command's own paths may be relative, or in an options file, so their absolute forms go first.
    for (const std::string& flag : llvm::reverse(command.parseFlags))
      if (command.guessed || flag.starts_with("-I")) words.insert(words.begin() + 1, flag);
    for (std::string& word : words) word = moved(word);
    return words;
  }

  Sources& sources_;
  std::string folder_;
  std::string root_;
};

Command clangTidyCommand(const Options& options, const Copy& copy, const CompileCommand& command) {
  Command words{options.clangTidy, "--quiet", "--config={Checks: '-*,bugprone-unused-return-value'}",
                copy.moved(command.file), "--"};
  if (command.language == Language::Cuda)
    llvm::append_values(words, "-xcuda", "--cuda-host-only", "-nocudalib",
                        "--cuda-path=" + command.toolkit->root);
  for (const std::string& flag : command.parseFlags) words.push_back(copy.moved(flag));
  if (command.toolkit)
    for (const std::string& folder : command.toolkit->includeDirs) words.push_back("-isystem" + folder);
  return words;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

void printRow(const char* situation, double theirs, double ours, double ratio) {
  llvm::outs() << text("| {0} | {1:f2} s | {2:f3} s | {3:f1}x |\n", situation, theirs, ours, ratio);
  llvm::outs().flush();
}

void run(const Options& options) {
  Sources sources;
  Project project = loadProject(options.project, sources);
  std::vector<ProjectUnit*> all;
  for (ProjectUnit& unit : project.units) all.push_back(&unit);
  scanUnits(all, sources);
  llvm::SmallString<128> temporary;
  if (llvm::sys::fs::createUniqueDirectory("cuda-tidy-benchmark", temporary))
    throw UserError("cannot make a temporary folder");
  const llvm::scope_exit cleanUp([&] { fs::remove_all(temporary.c_str()); });
  const std::string folder = canonicalPath(temporary) + "/project";
  const Copy copy(project, sources, folder);
  // Files written a moment ago are always hashed, which a checkout that has been at rest is spared.
  std::this_thread::sleep_for(std::chrono::seconds(3));

  std::vector<const CompileCommand*> files;
  std::vector<Command> theirCommands;
  for (const ProjectUnit& unit : project.units) {
    if (!unit.requested || !unit.usesCuda) continue;
    files.push_back(&unit.command);
    theirCommands.push_back(clangTidyCommand(options, copy, unit.command));
  }
  if (files.empty()) throw UserError("no file uses CUDA");
  const Command ours{
      options.tool, "-j",  std::to_string(options.jobs), "--cache-dir", (temporary + "/cache").str(),
      "-p",         folder};
  Command whole = ours;
  if (files.size() == project.units.size() || options.project.paths.empty())
    whole.push_back(folder);
  else
    for (const CompileCommand* file : files) whole.push_back(copy.moved(file->file));

  llvm::outs() << text(
      "{0} files, {1} jobs\n\n| situation | clang-tidy | cuda-tidy | ratio |\n|---|---|---|---|\n",
      files.size(), options.jobs);
  const Measurement theirs = measure(theirCommands, options.jobs, /*withMemory=*/true);
  const Measurement cold = measure({whole}, 1, /*withMemory=*/true);
  printRow("empty cache", theirs.seconds, cold.seconds, theirs.seconds / cold.seconds);
  const double unchanged = median(measure(std::vector(5, whole), 1).each);
  printRow("nothing changed", theirs.seconds, unchanged, theirs.seconds / unchanged);

  std::vector<double> theirTimes;
  std::array<std::vector<double>, 2> ourTimes;
  std::array<std::vector<double>, 2> ratios;
  const size_t count = std::min(options.edits, files.size());
  for (size_t sample = 0; sample < count; ++sample) {
    const size_t index = sample * files.size() / count;
    Command one = ours;
    one.push_back(copy.moved(files[index]->file));
    theirTimes.push_back(measure({theirCommands[index]}, 1).seconds);
    for (int version = 1; version <= 3; ++version) {
      copy.edit(files[index]->file, version);
      const double seconds = measure({one}, 1).seconds;
      if (version == 2) continue;
      ourTimes[version / 2].push_back(seconds);
      ratios[version / 2].push_back(theirTimes.back() / seconds);
    }
  }
  printRow("one file edited", median(theirTimes), median(ourTimes[0]), median(ratios[0]));
  printRow("edited a third time", median(theirTimes), median(ourTimes[1]), median(ratios[1]));
  llvm::outs() << text("\npeak memory: clang-tidy {0:f0} MiB, cuda-tidy {1:f0} MiB\n", theirs.peakMiB,
                       cold.peakMiB);
}

} // namespace
} // namespace cuda_tidy

int main(int argc, char** argv) {
  cuda_tidy::Options options;
  CLI::App app("Times cuda-tidy beside clang-tidy with one check.");
  app.add_option("paths", options.project.paths, "Files or folders; by default the project in this folder");
  app.add_option("-p", options.project.database, "compile_commands.json or its folder");
  app.add_option("-j", options.jobs, "Processes for each tool")->check(CLI::PositiveNumber);
  app.add_option("--edits", options.edits, "How many files to edit, evenly spread")
      ->check(CLI::PositiveNumber);
  app.add_option("--tool", options.tool, "The cuda-tidy to time");
  app.add_option("--clang-tidy", options.clangTidy, "The clang-tidy to time");
  CLI11_PARSE(app, argc, argv);
  try {
    cuda_tidy::run(options);
  } catch (const std::exception& error) {
    llvm::errs() << "error: " << error.what() << "\n";
    return 2;
  }
}

#include "tool/project/includes.h"

#include "engine/support/path.h"
#include "engine/support/sources.h"

#include <clang/Lex/DependencyDirectivesScanner.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Support/Path.h>

#include <set>

namespace cuda_tidy {
namespace {

namespace directives = clang::dependency_directives_scan;
using llvm::sys::path::filename;

/// Keeps the search for a header quick in a huge repository.
constexpr size_t maxTreeEntries = 30'000;

/// For a header outside the project, which is not read.
bool looksLikeCudaHeader(llvm::StringRef name) {
  static constexpr llvm::StringRef prefixes[] = {
      "cub/",     "thrust/", "cublas",   "cufft",    "curand",       "cusolver",
      "cusparse", "cudnn",   "cutensor", "cufile",   "cupti",        "nccl",
      "nvrtc",    "nvml",    "npp",      "nvjpeg",   "nvJitLink",    "nvshmem",
      "nvvm",     "NvInfer", "optix",    "cutlass/", "driver_types", "cooperative_groups"};
  if (name.starts_with("cuda_fp") || name.starts_with("cuda_bf")) return false; // Number types, and no API.
  return name.contains_insensitive("cuda") ||
         llvm::any_of(prefixes, [&](llvm::StringRef prefix) { return name.starts_with(prefix); });
}

/// For a file that gets CUDA's declarations through another library's header.
bool callsRuntime(llvm::StringRef text) {
  for (size_t at = text.find("cuda"); at != llvm::StringRef::npos; at = text.find("cuda", at + 1))
    for (const char* name : {"cudaMalloc(", "cudaMemcpy(", "cudaMemcpyAsync(", "cudaSetDevice(",
                             "cudaStreamSynchronize(", "cudaDeviceSynchronize("})
      if (text.substr(at).starts_with(name)) return true;
  return false;
}

bool isInstalledLibrary(llvm::StringRef folder) {
  return isWithin(folder, "/usr/include") || isWithin(folder, "/usr/local/include") ||
         folder.contains("/site-packages/") || folder.contains("/dist-packages/");
}

/// The text up to the end of the line with the last `include`. Most of a file lies after it.
llvm::StringRef throughLastInclude(llvm::StringRef text) {
  size_t end = 0;
  for (size_t hash = text.find('#'); hash != llvm::StringRef::npos; hash = text.find('#', hash + 1))
    if (text.substr(hash + 1).ltrim(" \t").starts_with("include")) end = text.find('\n', hash);
  return text.take_front(end);
}

} // namespace

const std::vector<IncludeScanner::Include>& IncludeScanner::includesOf(llvm::StringRef file) {
  const auto [entry, isNew] = includes_.try_emplace(file);
  if (!isNew) return entry->second;
  const llvm::StringRef text = throughLastInclude(sources_.read(file).value_or(""));
  llvm::SmallVector<directives::Token, 256> tokens;
  llvm::SmallVector<directives::Directive, 64> lines;
  clang::scanSourceForDependencyDirectives(text.str(), tokens,
                                           lines); // The copy ends in the NUL that it needs.
  int disabledDepth = 0;
  for (const directives::Directive& line : lines) {
    const llvm::StringRef operand =
        line.Tokens.size() > 2 ? text.substr(line.Tokens[2].Offset, line.Tokens[2].Length) : "";
    const bool opens =
        llvm::is_contained({directives::pp_if, directives::pp_ifdef, directives::pp_ifndef}, line.Kind);
    if (opens && (disabledDepth > 0 || operand == "0")) ++disabledDepth;
    if (line.Kind == directives::pp_endif && disabledDepth > 0) --disabledDepth;
    if ((line.Kind == directives::pp_else || line.Kind == directives::pp_elif) && disabledDepth == 1)
      disabledDepth = 0;
    if (line.Kind == directives::pp_include && disabledDepth == 0 && operand.size() > 2 &&
        (operand.front() == '"' || operand.front() == '<'))
      entry->second.push_back({.name = operand.drop_front().drop_back(), .quoted = operand.front() == '"'});
  }
  return entry->second;
}

llvm::StringRef IncludeScanner::existing(llvm::StringRef name, llvm::StringRef folder) {
  const std::string& file = paths_.file(name, folder);
  if (!file.empty() || sources_.unsaved().empty()) return file;
  const auto buffer = sources_.unsaved().find((folder + "/" + name).str());
  return buffer == sources_.unsaved().end() ? llvm::StringRef() : buffer->first;
}

llvm::StringRef IncludeScanner::resolve(Include include, llvm::StringRef includer,
                                        const std::vector<SearchDir>& dirs) {
  llvm::StringRef file = include.quoted ? existing(include.name, parentOf(includer)) : "";
  for (const SearchDir& dir : dirs)
    if (file.empty() && (include.quoted || !dir.quotedOnly)) file = existing(include.name, dir.path);
  return file;
}

bool IncludeScanner::isLibraryHeader(llvm::StringRef name, const CompileCommand& command) {
  const auto holds = [&](llvm::StringRef folder) { return !paths_.file(name, folder).empty(); };
  const auto namesHolder = [&](llvm::StringRef flag) {
    return (flag.consume_front("-isystem") || flag.consume_front("-I")) && holds(flag);
  };
  const bool isCompilers =
      name.starts_with("sys/") || name.ends_with("intrin.h") ||
      llvm::is_contained({"stddef.h", "stdarg.h", "stdbool.h", "float.h", "omp.h"}, name);
  return !name.contains('.') || isCompilers || holds("/usr/include") ||
         llvm::any_of(command.parseFlags, namesHolder) ||
         (command.toolkit && llvm::any_of(command.toolkit->includeDirs, holds));
}

/// The folder from which `name` leads to a file of the project. Of several, the nearest to the includer wins.
std::string IncludeScanner::folderInTree(llvm::StringRef name, llvm::StringRef includer,
                                         llvm::StringRef source) {
  const auto [root, isNewRoot] = roots_.try_emplace(parentOf(source));
  if (isNewRoot) root->second = projectRoot(parentOf(source));
  if (root->second.empty()) return {};
  const auto [tree, isNewTree] = trees_.try_emplace(root->second);
  if (isNewTree)
    for (std::string& file : sourcesBelow(root->second, maxTreeEntries))
      tree->second[filename(file)].push_back(file);
  const auto rank = [&](llvm::StringRef folder) {
    return std::pair(commonFolder(folder, includer).size(), -static_cast<ptrdiff_t>(folder.count('/')));
  };
  llvm::StringRef best;
  for (llvm::StringRef folder : tree->second[filename(name)])
    if (folder.consume_back(name) && folder.consume_back("/") && (best.empty() || rank(folder) > rank(best)))
      best = folder;
  missesHeader_ |= best.empty();
  return best.str();
}

std::vector<std::string> IncludeScanner::searchedFolders() const {
  std::set<llvm::StringRef> folders;
  for (const auto& [root, tree] : trees_)
    for (const auto& [name, files] : tree)
      for (llvm::StringRef folder : files)
        while (missesHeader_ && folder != root && folders.insert(folder = parentOf(folder)).second) {
        }
  return {folders.begin(), folders.end()};
}

void IncludeScanner::scan(ProjectUnit& unit, bool searchesTree) {
  if (std::exchange(unit.scanned, true)) return;
  CompileCommand& command = unit.command;
  unit.usesCuda = command.language == Language::Cuda;
  llvm::SetVector<llvm::StringRef> files;
  files.insert(command.file);
  std::vector<SearchDir> dirs;
  for (llvm::StringRef flag : command.parseFlags) {
    const bool quotedOnly = flag.consume_front("-iquote");
    if ((quotedOnly || flag.consume_front("-I")) && !isInstalledLibrary(flag))
      dirs.push_back({.path = flag.str(), .quotedOnly = quotedOnly});
    else if (flag.consume_front("-include"))
      if (const llvm::StringRef file = resolve({.name = flag, .quoted = true}, command.file, dirs);
          !file.empty())
        files.insert(file);
  }
  for (size_t next = 0; next < files.size(); ++next) {
    const llvm::StringRef includer = files[next];
    for (const Include include : includesOf(includer)) {
      llvm::StringRef file = resolve(include, includer, dirs);
      if (file.empty() && searchesTree && !isLibraryHeader(include.name, command))
        if (const std::string folder = folderInTree(include.name, includer, command.file); !folder.empty()) {
          // Searched last, so that a guess cannot shadow a system or toolkit header.
          command.parseFlags.push_back((include.quoted ? "-iquote" : "-idirafter") + folder);
          dirs.push_back({.path = folder, .quotedOnly = include.quoted});
          file = existing(include.name, folder);
        }
      // A project's own cuda.h may include the toolkit's by the same name.
      if (!file.empty() && file != includer) {
        files.insert(file);
        continue;
      }
      unit.usesCuda = unit.usesCuda || looksLikeCudaHeader(include.name);
      if (include.name.contains('.')) unit.otherIncludes.push_back(include.name.str());
    }
  }
  unit.usesCuda = unit.usesCuda || callsRuntime(sources_.read(command.file).value_or(""));
  unit.includes.assign(files.begin() + 1, files.end());
  llvm::sort(unit.includes);
}

void scanUnits(llvm::ArrayRef<ProjectUnit*> units, Sources& sources) {
  PathCache paths;
  IncludeScanner scanner(sources, paths);
  for (ProjectUnit* unit : units) scanner.scan(*unit, unit->command.guessed);
}

} // namespace cuda_tidy

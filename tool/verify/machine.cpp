#include "tool/verify/machine.h"

#include "engine/support/error.h"
#include "engine/support/path.h"
#include "engine/support/text.h"
#include "engine/toolchain/verdict.h"
#include "tool/project/files.h"
#include "tool/project/local_gpus.h"
#include "tool/project/toolkit_finder.h"
#include "tool/verify/process.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>

namespace cuda_tidy {
namespace {

/// For --build-only on a machine without a GPU. Every toolkit since CUDA 11.1 can build for it.
constexpr const char* standInGpu = "A100";

std::string findNvcc(const std::string& compiler, const std::string& cudaPath) {
  if (llvm::StringRef(compiler).contains('/')) return canonicalPath(compiler);
  ToolkitFinder finder(cudaPath);
  if (const llvm::ErrorOr<std::string> found = llvm::sys::findProgramByName(compiler);
      found && !finder.named())
    return canonicalPath(parentOf(*found)) + "/" + compiler;
  if (const SharedToolkit toolkit = finder.fallback())
    if (std::string path = toolkit->root + "/bin/" + compiler; llvm::sys::fs::can_execute(path)) return path;
  throw UserError(
      text("verify needs {0}, which was not found: put it on PATH, or name its toolkit with --cuda-path",
           compiler));
}

std::string versionOf(const std::string& nvcc, const std::string& folder) {
  const Execution answer = execute({nvcc, "--version"}, folder, folder + "/version.log");
  const llvm::StringRef version = llvm::StringRef(answer.output).split("release ").second.split(',').first;
  if (!parseToolkitVersion(version))
    throw UserError(
        text("{0} --version names no CUDA release: {1}", nvcc, llvm::StringRef(answer.output).trim()));
  return version.str();
}

/// Machine code runs only on GPUs of its own major version.
std::vector<std::string> flagsMissing(const std::vector<TargetGpu>& gpus) {
  const auto isAbsent = [&](Capability other) {
    return llvm::none_of(gpus,
                         [&](const TargetGpu& gpu) { return gpu.capabilities.front() / 10 == other / 10; });
  };
  constexpr std::array<Capability, 4> choices{75, 80, 90, 100};
  const Capability chosen = *std::find_if(choices.begin(), choices.end() - 1, isAbsent);
  return {"-gencode", text("arch=compute_{0},code=sm_{0}", chosen)};
}

void chooseFlagsAndDiagnose(Machine& machine, bool buildOnly) {
  const auto commandWith = [&](std::vector<std::string> flags) {
    flags.insert(flags.begin(), machine.nvcc);
    return CompileCommand{.arguments = std::move(flags)};
  };
  machine.wrongFlags = flagsMissing(machine.build.gpus);
  machine.rightFlags = flagsToAdd(machine.build, commandWith(machine.wrongFlags));
  const std::optional<Recipe> recipe = recipeOf(
      commandWith(machine.rightFlags.empty() ? machine.wrongFlags : machine.rightFlags), machine.build);
  if (!recipe)
    throw UserError(text("CUDA {0} is not a toolkit that cuda-tidy knows", machine.targets.toolkit));
  for (const TargetGpu& gpu : machine.build.gpus)
    for (const Observation& observation : judge(*recipe, gpu, machine.build))
      if (observation.verdict >= Verdict::Fails && !(buildOnly && observation.cause == Cause::Driver))
        machine.problems.push_back(text("{0}; {1}",
                                        observation.reasonFor(gpuLabel(gpu, observation.capability)),
                                        observation.advice(*recipe, machine.build)));
}

} // namespace

Machine inspectMachine(const std::string& compiler, const std::string& cudaPath,
                       const std::vector<std::string>& gpus, bool buildOnly, const std::string& folder) {
  Machine machine{.nvcc = findNvcc(compiler, cudaPath)};
  machine.targets = {.gpus = gpus, .toolkit = versionOf(machine.nvcc, folder)};
  if (gpus.empty() && buildOnly && localMachine().gpus.empty()) machine.targets.gpus = {standInGpu};
  machine.build = describeBuild(machine.targets, {}, {});
  if (machine.build.gpus.empty()) {
    machine.problems.emplace_back(
        "this machine has no NVIDIA GPU with a working driver; --build-only does every step but running");
    return machine;
  }
  // Settings may name other targets, but the program runs here.
  if (machine.targets.gpus.empty()) machine.targets.gpus = {"local"};
  chooseFlagsAndDiagnose(machine, buildOnly);
  return machine;
}

std::string toolkitProgram(const Machine& machine, const std::string& name) {
  for (const auto& found :
       {llvm::sys::findProgramByName(name, {parentOf(machine.nvcc)}), llvm::sys::findProgramByName(name)})
    if (found) return canonicalPath(*found);
  throw UserError(text("{0} was not found beside {1} or on PATH", name, machine.nvcc));
}

} // namespace cuda_tidy

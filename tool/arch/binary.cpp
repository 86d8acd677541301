// The subjects that come from built files.

#include "engine/support/error.h"
#include "engine/support/path.h"
#include "engine/support/text.h"
#include "tool/arch/fatbins.h"
#include "tool/arch/subject.h"
#include "tool/project/commands.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>

#include <map>

namespace cuda_tidy {
namespace {

std::string findCuobjdump(const SharedToolkit& toolkit) {
  if (toolkit && llvm::sys::fs::can_execute(toolkit->root + "/bin/cuobjdump"))
    return toolkit->root + "/bin/cuobjdump";
  if (const llvm::ErrorOr<std::string> program = llvm::sys::findProgramByName("cuobjdump")) return *program;
  throw UserError(
      text("reading a binary takes the CUDA toolkit's cuobjdump, which is not on PATH{0}; install it (the "
           "package is cuda-cuobjdump), or give the build's flags after --",
           toolkit ? text(" or in {0}/bin", toolkit->root) : ""));
}

std::string runCuobjdump(const std::string& program, const std::string& binary) {
  llvm::SmallString<128> output;
  if (const std::error_code error = llvm::sys::fs::createTemporaryFile("cuobjdump", "txt", output))
    throw UserError(text("cannot create a temporary file: {0}", error.message()));
  const llvm::FileRemover remover(output);
  const int status = llvm::sys::ExecuteAndWait(program, {program, "-all", "-symbols", canonicalPath(binary)},
                                               std::nullopt, {"", output.str(), output.str()});
  const auto buffer = llvm::MemoryBuffer::getFile(output);
  const llvm::StringRef listing = buffer ? (*buffer)->getBuffer() : "";
  if (status != 0)
    throw UserError(text("{0} failed on '{1}', perhaps being older than the toolkit that built it: {2}",
                         program, binary, listing.trim().substr(listing.trim().rfind('\n') + 1)));
  return listing.str();
}

/// The oldest toolkit that writes this version of PTX.
std::optional<ToolkitVersion> toolkitOfPtx(llvm::StringRef isa) {
  const auto release = std::ranges::find(toolkitReleases(), isa, &ToolkitRelease::ptxIsa);
  return release == toolkitReleases().end() ? std::nullopt : std::optional(release->version);
}

} // namespace

std::vector<Subject> subjectsOfBinary(const std::string& path, CommandReader& reader, const Build& build) {
  BinaryLayout layout = readLayout(path);
  if (layout.fatbins.empty())
    throw UserError(text("'{0}' holds no device code; if it loads a library that does, name that", path));
  const std::string cuobjdump = findCuobjdump(reader.toolkits().fallback());
  if (!readListing(runCuobjdump(cuobjdump, path), layout.fatbins))
    throw UserError(
        text("{0} does not list all the device code in '{1}'; use that of the toolkit that built it",
             cuobjdump, path));
  const std::vector<Fatbin> modules = loadedModules(std::move(layout.fatbins));
  if (modules.empty()) throw UserError(text("'{0}' holds no kernels", path));

  std::map<std::pair<Images, std::string>, std::vector<const Fatbin*>> alike;
  for (const Fatbin& module : modules) alike[{module.images, module.ptxIsa}].push_back(&module);
  std::vector<Subject> subjects;
  for (const std::vector<const Fatbin*>& group : llvm::make_second_range(alike)) {
    const Fatbin& module = *group.front();
    std::optional<ToolkitVersion> version = build.toolkit ? build.toolkit : toolkitOfPtx(module.ptxIsa);
    if (!version) version = layout.toolkit;
    const std::optional<ToolkitRelease> release = version ? toolkitRelease(*version) : std::nullopt;
    const std::vector<ToolkitVersion> possible =
        toolkitsKnowing(module.images.empty() ? Architecture() : module.images.begin()->architecture);
    const ToolkitRelease standIn = toolkitRelease(possible.empty() ? ToolkitVersion() : possible.back())
                                       .value_or(toolkitReleases().back());
    subjects.push_back(
        {.name = alike.size() == 1 ? path
                                   : text("{0} ({1} of its {2} modules)", path, group.size(), modules.size()),
         .recipe = {.toolchain = {.toolkit = release.value_or(standIn)},
                    .code = {.images = module.images, .relocatable = module.relocatable, .links = true},
                    .toolkitIsUnknown = !release},
         .isBinary = true});
  }
  return subjects;
}

} // namespace cuda_tidy

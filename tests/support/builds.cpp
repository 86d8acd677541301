#include "tests/support/builds.h"

#include "engine/support/text.h"
#include "engine/toolchain/nvcc_options.h"
#include "tool/project/commands.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

namespace cuda_tidy {

void writeToolkit(const Scratch& scratch, const std::string& includeDir, int version) {
  scratch.write(includeDir + "/cuda_runtime_api.h", text("#define CUDART_VERSION  {0}\n", version));
  scratch.write(includeDir + "/cuda_runtime.h", "");
  scratch.write(includeDir + "/driver_types.h", "");
}

std::string databaseEntry(const Scratch& scratch, const std::string& file, const std::string& command) {
  return text("{0}", llvm::json::Value(llvm::json::Object{
                         {"directory", scratch.path()}, {"file", file}, {"command", command}}));
}

Recipe recipeFor(const std::string& command, const std::string& toolkit) {
  static CommandReader reader("", {});
  return recipeOf(reader.readAsSource(withCompiler(splitCommandLine(command)), "/", "/a.cu"),
                  {.toolkit = parseToolkitVersion(toolkit)})
      .value();
}

std::string imagesOf(const DeviceCode& code) {
  if (code.refusal) return "refused";
  return llvm::join(llvm::map_range(code.images, [](Image image) { return toString(image); }), " ");
}

} // namespace cuda_tidy

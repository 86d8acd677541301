#include "tool/arch/arch.h"
#include "tool/cli/options.h"

#include <CLI/CLI.hpp>
#include <llvm/Support/raw_ostream.h>

namespace cuda_tidy {
namespace {

struct ArchRequest {
  ProjectOptions project;
  TargetOptions targets;
  std::string format = "text";
};

Action declareOptions(CLI::App& app) {
  auto request = std::make_shared<ArchRequest>();
  app.add_option("binaries", request->project.paths,
                 "Executables, objects and libraries; or sources and folders to pick from the database")
      ->type_name("BINARY");
  addProjectOptions(app, request->project);
  addTargetOptions(app, request->targets);
  app.add_option("--format", request->format, "How to print the verdicts")
      ->check(CLI::IsMember({"text", "json"}));
  addColorOption(app);
  return [request](const CompilerFlags& flags) {
    request->project.flags = flags;
    const ArchReport report = judgeArchitectures(request->project, request->targets);
    (request->format == "json" ? writeArchJson : writeArchText)(report, llvm::outs());
    llvm::outs().flush();
    for (const std::string& notice : report.notices) llvm::errs() << "note: " << notice << '\n';
    return report.hasFault() ? 1 : 0;
  };
}

const RegisterSubcommand registration("arch", "Tell which GPUs a build will run on", declareOptions);

} // namespace
} // namespace cuda_tidy

#include "tool/cli/options.h"
#include "tool/verify/verify.h"

#include <CLI/CLI.hpp>

namespace cuda_tidy {
namespace {

struct VerifyRequest {
  VerifyOptions options;
  std::string format = "text";
};

int run(const VerifyRequest& request) {
  const bool isText = request.format == "text";
  const Verification verification = verify(request.options, [&](const Machine& machine) {
    if (isText) writeMachine(machine, llvm::outs());
  });
  (isText ? writeVerificationText : writeVerificationJson)(verification, llvm::outs());
  llvm::outs().flush();
  for (const std::string& problem : verification.machine.problems)
    llvm::errs() << "error: " << problem << '\n';
  return verification.exitStatus();
}

Action declareOptions(CLI::App& app) {
  auto request = std::make_shared<VerifyRequest>();
  VerifyOptions& options = request->options;
  CLI::Option* files =
      app.add_option("FILE", options.lint.project.paths, "The sources of a program; by default the fixtures");
  app.add_option("--fixture", options.fixtures, "Verify only these fixtures")
      ->type_name("LIST")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->excludes(files);
  CLI::Option* buildOnly = app.add_flag("--build-only", options.buildOnly, "Do every step but running");
  app.add_option("--gpu", options.lint.targets.gpus, "The target of --build-only")
      ->type_name("LIST")
      ->delimiter(',')
      ->allow_extra_args(false);
  app.add_flag("--sanitize", options.sanitize, "Also run the program under compute-sanitizer")
      ->needs(files)
      ->excludes(buildOnly);
  app.add_option("--arg", options.run.arguments, "Pass an argument to the program")
      ->type_name("ARG")
      ->allow_extra_args(false)
      ->needs(files);
  app.add_option("--timeout", options.run.seconds, "Stop a run that takes longer; 60 by default")
      ->type_name("SECONDS")
      ->check(CLI::Range(1U, 1U << 30).description(""));
  addCudaPathOption(app, options.lint.project);
  addResourceOptions(app, options.lint);
  app.add_option("--format", request->format, "How to print the result")
      ->check(CLI::IsMember({"text", "json"}));
  return [request](const CompilerFlags& flags) {
    request->options.lint.project.flags = flags;
    return run(*request);
  };
}

const RegisterSubcommand registration("verify", "Prove the fixes on the GPU", declareOptions);

} // namespace
} // namespace cuda_tidy

#include "tool/cli/options.h"

#include "tool/cli/terminal.h"

#include <CLI/CLI.hpp>

namespace cuda_tidy {

void addCudaPathOption(CLI::App& app, ProjectOptions& options) {
  app.add_option("--cuda-path", options.cudaPath, "Where the CUDA headers are")->type_name("DIR");
}

void addProjectOptions(CLI::App& app, ProjectOptions& options) {
  app.add_option("-p", options.database, "compile_commands.json or its folder; found by default")
      ->type_name("PATH");
  addCudaPathOption(app, options);
  app.add_option("--extra-arg", options.extraArguments, "Add a flag to every compile command")
      ->type_name("ARG")
      ->allow_extra_args(false);
}

void addTargetOptions(CLI::App& app, TargetOptions& options) {
  app.add_option("--gpu", options.gpus, "Target GPUs: names such as H100, sm_90, 9.0 or local")
      ->type_name("LIST")
      ->delimiter(',')
      ->allow_extra_args(false);
  app.add_option("--toolkit", options.toolkit, "Judge the flags for this CUDA version")->type_name("X.Y");
  app.add_option("--driver", options.driver, "Judge the flags for this driver version")->type_name("N");
}

void addLintOptions(CLI::App& app, LintOptions& options) {
  addProjectOptions(app, options.project);
  addTargetOptions(app, options.targets);
  app.add_option_function<std::vector<std::string>>(
         "--checks",
         [&options](const std::vector<std::string>& lists) {
           for (const std::string& globs : lists) options.checks += globs + ",";
         },
         "Turn checks on or off, as in '-*,unchecked-*'")
      ->type_name("GLOBS")
      ->allow_extra_args(false);
  addResourceOptions(app, options);
}

void addResourceOptions(CLI::App& app, LintOptions& options) {
  const auto addNumber = [&](const char* name, const char* unit, unsigned& value, unsigned least,
                             const char* help) {
    app.add_option(name, value, help)->type_name(unit)->check(CLI::Range(least, 1U << 30).description(""));
  };
  addNumber("-j,--jobs", "N", options.jobs, 0, "Files to parse at once; every core by default");
  app.add_flag_callback(
      "--no-cache", [&options] { options.useCache = false; }, "Neither read nor write the cache");
  app.add_option("--cache-dir", options.cacheDir, "Keep the cache here")->type_name("DIR");
  addNumber("--time-limit", "SECONDS", options.timeLimitSeconds, 1,
            "Fail a file that takes longer to parse or to analyse");
  addNumber("--memory-limit", "MIB", options.memoryLimitMiB, 1, "Fail a file that needs more memory");
}

CLI::Option* addBaselineOption(CLI::App& app, std::string& path) {
  return app.add_option("--baseline", path, "Hide the findings that this file records")->type_name("FILE");
}

void addColorOption(CLI::App& app) {
  app.add_option_function<std::string>("--color", setColor, "When to use colour")
      ->type_name("WHEN")
      ->check(CLI::IsMember({"auto", "always", "never"}));
}

} // namespace cuda_tidy

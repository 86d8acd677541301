#include "tool/cli/options.h"
#include "tool/lsp/server.h"

#include <CLI/CLI.hpp>

namespace cuda_tidy {
namespace {

Action declareOptions(CLI::App& app) {
  auto options = std::make_shared<ServerOptions>();
  addLintOptions(app, options->lint);
  addBaselineOption(app, options->baseline);
  app.add_option_function<unsigned>(
         "--debounce", [options](unsigned pause) { options->debounce = std::chrono::milliseconds(pause); },
         "Lint after typing pauses for this long; 200 by default")
      ->type_name("MS");
  app.add_flag_callback("--stdio", [] {}, "Accepted for the editors that pass it");
  return [options](const CompilerFlags& flags) {
    options->lint.project.flags = flags;
    return serve(*options);
  };
}

const RegisterSubcommand registration("lsp", "Run as a language server on standard input and output",
                                      declareOptions);

} // namespace
} // namespace cuda_tidy

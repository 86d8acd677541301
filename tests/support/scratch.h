#pragma once

#include <string>
#include <vector>

namespace cuda_tidy {

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

/// Each finding of a JSON report as "file:line check", with its message and those of its notes on a line
/// each.
std::vector<std::pair<std::string, std::string>> findingsIn(const Outcome& outcome);

/// A temporary folder in which a test writes a project and runs the built tool.
class Scratch {
public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  /// The canonical path of `name` in the folder, or of the folder.
  [[nodiscard]] std::string path(const std::string& name = {}) const;
  /// Creates the parent folders too.
  void write(const std::string& name, const std::string& contents) const;
  [[nodiscard]] std::string read(const std::string& name) const;

  /// Runs cuda-tidy in the folder. `environment` holds NAME=VALUE entries.
  [[nodiscard]] Outcome run(const std::vector<std::string>& arguments,
                            const std::vector<std::string>& environment = {}) const;
  /// Runs any program, found on PATH, in the folder.
  [[nodiscard]] Outcome execute(const std::vector<std::string>& command,
                                const std::vector<std::string>& environment = {}) const;
  /// Lints with `arguments` and returns each finding as "file:line check".
  [[nodiscard]] std::vector<std::string> findings(std::vector<std::string> arguments = {}) const;

private:
  std::string root_;
};

} // namespace cuda_tidy

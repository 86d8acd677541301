#include "tests/support/scratch.h"

#include "engine/support/path.h"
#include "engine/support/text.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Program.h>

#include <filesystem>
#include <fstream>
#include <sstream>

namespace cuda_tidy {

Scratch::Scratch() {
  llvm::SmallString<128> folder;
  if (const std::error_code error = llvm::sys::fs::createUniqueDirectory("cuda-tidy-test", folder))
    throw std::system_error(error);
  root_ = canonicalPath(folder);
  std::filesystem::create_directory(path());
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(root_, ignored);
}

std::string Scratch::path(const std::string& name) const {
  return root_ + "/project" + (name.empty() ? "" : "/" + name);
}

void Scratch::write(const std::string& name, const std::string& contents) const {
  std::filesystem::create_directories(std::filesystem::path(path(name)).parent_path());
  std::ofstream(path(name), std::ios::binary) << contents;
}

std::string Scratch::read(const std::string& name) const {
  std::ostringstream contents;
  contents << std::ifstream(path(name), std::ios::binary).rdbuf();
  return contents.str();
}

Outcome Scratch::execute(const std::vector<std::string>& command,
                         const std::vector<std::string>& environment) const {
  const std::string folder = path();
  std::vector<llvm::StringRef> words{"env", "-C", folder, "XDG_CACHE_HOME=" CUDA_TIDY_TEST_CACHE};
  llvm::append_range(words, environment);
  llvm::append_range(words, command);
  write("../out", "");
  write("../err", "");
  const int status =
      llvm::sys::ExecuteAndWait("/usr/bin/env", words, std::nullopt, {"", root_ + "/out", root_ + "/err"});
  return {.status = status, .out = read("../out"), .err = read("../err")};
}

Outcome Scratch::run(const std::vector<std::string>& arguments,
                     const std::vector<std::string>& environment) const {
  std::vector<std::string> command{CUDA_TIDY_BINARY};
  llvm::append_range(command, arguments);
  return execute(command, environment);
}

std::vector<std::string> Scratch::findings(std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), "--format=json");
  std::vector<std::string> lines;
  for (const auto& [line, message] : findingsIn(run(arguments))) lines.push_back(line);
  return lines;
}

std::vector<std::pair<std::string, std::string>> findingsIn(const Outcome& outcome) {
  llvm::Expected<llvm::json::Value> report = llvm::json::parse(outcome.out);
  if (!report) throw std::runtime_error("no report: " + toString(report.takeError()) + "\n" + outcome.err);
  std::vector<std::pair<std::string, std::string>> lines;
  for (const llvm::json::Value& value : *report->getAsObject()->getArray("findings")) {
    const llvm::json::Object& finding = *value.getAsObject();
    std::string message = text("{0}: {1}", finding.getString("severity").value_or(""),
                               finding.getString("message").value_or(""));
    for (const llvm::json::Value& note : *finding.getArray("notes"))
      message += text("\n{0}", note.getAsObject()->getString("message").value_or(""));
    lines.emplace_back(text("{0}:{1} {2}", finding.getString("file").value_or(""),
                            finding.getInteger("line").value_or(0), finding.getString("check").value_or("")),
                       message);
  }
  return lines;
}

} // namespace cuda_tidy

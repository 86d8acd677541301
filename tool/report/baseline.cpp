#include "tool/report/baseline.h"

#include "engine/support/error.h"
#include "engine/support/json.h"
#include "engine/support/path.h"
#include "engine/support/text.h"
#include "tool/project/files.h"
#include "tool/project/settings.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/MemoryBuffer.h>

#include <filesystem>
#include <set>

namespace cuda_tidy {
namespace {

namespace json = llvm::json;

/// Raise it only together with a reader for every earlier version.
constexpr int64_t formatVersion = 1;

struct Entry {
  Identity identity;
  uint64_t count = 0;
};

bool fromJSON(const json::Value& value, Entry& entry, json::Path path) {
  json::ObjectMapper object(value, path);
  Identity& id = entry.identity;
  return object && object.map("file", id.file) && object.map("function", id.function) &&
         object.map("check", id.check) && object.map("code", id.code) && object.map("count", entry.count);
}

} // namespace

Baseline Baseline::read(const std::string& path) {
  const auto file = llvm::MemoryBuffer::getFile(path);
  if (!file)
    throw UserError(text("cannot read the baseline {0}: {1}; --write-baseline records one", path,
                         file.getError().message()));
  const auto refusal = [&](llvm::Error why) {
    return UserError(text("{0} is not a baseline: {1}", path, toString(std::move(why))));
  };
  llvm::StringRef contents = (*file)->getBuffer();
  contents.consume_front("\xEF\xBB\xBF");
  llvm::Expected<json::Value> document = parseJson(contents);
  if (!document) throw refusal(document.takeError());

  json::Path::Root root;
  json::ObjectMapper object(*document, root);
  int64_t version = 0;
  if (!object || !object.map("version", version)) throw refusal(root.getError());
  if (version > formatVersion)
    throw UserError(text("the baseline {0} has version {1}, which needs a newer cuda-tidy", path, version));
  std::vector<Entry> entries;
  if (!object.map("baseline", entries)) throw refusal(root.getError());
  Baseline baseline(path);
  for (const Entry& entry : entries) baseline.known_[entry.identity] += entry.count;
  return baseline;
}

void Baseline::write() const {
  // An entry takes one line, which keeps diffs and merges small.
  llvm::Error error = llvm::writeToOutput(path_, [&](llvm::raw_ostream& out) {
    out << R"({"version": )" << formatVersion << R"(, "baseline": [)";
    llvm::ListSeparator comma(",");
    for (const auto& [id, count] : known_) {
      json::OStream entry(out << comma << "\n  ");
      entry.objectBegin();
      entry.attribute("file", id.file);
      entry.attribute("function", id.function);
      entry.attribute("check", id.check);
      entry.attribute("code", id.code);
      entry.attribute("count", count);
      entry.objectEnd();
    }
    out << "\n]}\n";
    return llvm::Error::success();
  });
  if (error) throw UserError("cannot write the baseline " + toString(std::move(error)));
}

Identity Baseline::identityOf(const Finding& finding, Sources& sources) const {
  const std::filesystem::path file = finding.location.file;
  return identify(finding, file.lexically_relative(parentOf(path_).str()), sources);
}

Baseline::Counts Baseline::count(const std::vector<Finding>& findings, Sources& sources) const {
  Counts counts;
  for (const Finding& finding : findings) ++counts[identityOf(finding, sources)];
  return counts;
}

size_t Baseline::hide(std::vector<Finding>& findings, Sources& sources) const {
  Counts seen;
  std::vector<Finding> fresh;
  for (Finding& finding : findings) {
    if (const auto known = known_.find(identityOf(finding, sources)); known != known_.end()) {
      if (++seen[known->first] <= known->second) continue;
      finding.notes.push_back(
          {.location = finding.location,
           .message = text("the baseline hides {0} like this above, so the new one may be among those",
                           known->second)});
    }
    fresh.push_back(std::move(finding));
  }
  const size_t hidden = findings.size() - fresh.size();
  findings = std::move(fresh);
  return hidden;
}

void Baseline::record(const std::vector<Finding>& findings, Sources& sources) {
  for (const auto& [id, found] : count(findings, sources)) known_[id] = std::max(known_[id], found);
}

size_t Baseline::prune(const std::vector<Finding>& findings, Sources& sources,
                       llvm::function_ref<bool(const Identity&, const std::string&)> wasChecked) {
  const size_t before = size();
  Counts found = count(findings, sources);
  for (auto& [id, known] : known_) {
    const std::string file = canonicalPath(id.file, parentOf(path_));
    if (!llvm::sys::fs::exists(file) || wasChecked(id, file)) known = std::min(known, found[id]);
  }
  std::erase_if(known_, [](const auto& entry) { return entry.second == 0; });
  return before - size();
}

size_t Baseline::size() const { return llvm::sum_of(llvm::make_second_range(known_), size_t{0}); }

size_t hideKnown(std::vector<Finding>& findings, const std::string& named, SettingsTree& settings,
                 Sources& sources) {
  if (!named.empty()) return Baseline::read(canonicalPath(named)).hide(findings, sources);
  std::set<std::string> paths;
  for (const Finding& finding : findings) paths.insert(settings.of(finding.location.file).baseline);
  paths.erase("");
  size_t hidden = 0;
  for (const std::string& path : paths) hidden += Baseline::read(path).hide(findings, sources);
  return hidden;
}

} // namespace cuda_tidy

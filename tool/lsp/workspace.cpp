#include "tool/lsp/workspace.h"

#include "engine/support/encoding.h"

#include <set>

namespace cuda_tidy {
namespace {

void addFilesOf(const Analysis& analysis, std::set<std::string>& files) {
  for (const Finding& finding : analysis.findings) files.insert(finding.location.file);
}

void addOnce(llvm::json::Array& list, llvm::json::Value value) {
  if (!llvm::is_contained(list, value)) list.push_back(std::move(value));
}

} // namespace

void Workspace::open(const std::string& file, std::string uri, std::string text, int64_t version) {
  const bool modified = Sources().read(file) != text;
  documents_[file] = {
      .uri = std::move(uri), .text = std::move(text), .version = version, .due = Clock::now()};
  if (modified) invalidate(file, {});
}

void Workspace::edit(const std::string& file, std::string text, int64_t version) {
  const auto found = documents_.find(file);
  if (found == documents_.end()) return;
  found->second.text = std::move(text);
  found->second.version = version;
  found->second.modified = true;
  invalidate(file, options_.debounce);
}

void Workspace::save(const std::string& file) {
  if (const auto found = documents_.find(file); found != documents_.end()) found->second.modified = false;
  invalidate(file, {});
}

void Workspace::close(const std::string& file) {
  const auto found = documents_.find(file);
  if (found == documents_.end()) return;
  std::set<std::string> files;
  addFilesOf(found->second.analysis, files);
  files.erase(file);
  publish_(llvm::json::Object{{"uri", found->second.uri}, {"diagnostics", llvm::json::Array()}});
  documents_.erase(found);
  invalidate(file, {});
  for (const std::string& other : files) publish(other);
}

void Workspace::invalidate(const std::string& file, Clock::duration delay) {
  ++changes_;
  const Clock::time_point due = Clock::now() + delay;
  for (auto& [path, document] : documents_) {
    if (path == file)
      document.due = due;
    else if (document.due || document.analysis.inputs.contains(file))
      document.due = due + Clock::duration(1);
  }
}

void Workspace::noticeChangesOnDisk() {
  for (auto& [file, document] : documents_)
    if (!document.due && document.analysis.isOutdatedOnDisk(file, options_.lint.project))
      document.due = Clock::now();
}

std::optional<Workspace::Clock::time_point> Workspace::nextDue() const {
  std::optional<Clock::time_point> first;
  for (const Document& document : llvm::make_second_range(documents_))
    if (document.due && (!first || document.due < first)) first = document.due;
  return first;
}

void Workspace::lintNext(const std::function<bool()>& serveClient) {
  const auto due = nextDue();
  std::string file;
  UnsavedFiles buffers;
  for (const auto& [path, document] : documents_) {
    buffers[path] = document.text;
    if (document.due == due) file = path;
  }
  const auto isOutdated = [&, before = changes_] { return !serveClient() || changes_ != before; };
  LintOptions options = options_.lint;
  options.isCancelled = isOutdated;
  std::optional<Analysis> analysis = analyseFile(file, options, options_.baseline, std::move(buffers));
  if (analysis && !isOutdated()) accept(file, std::move(*analysis));
}

void Workspace::accept(const std::string& file, Analysis analysis) {
  Document& document = documents_.at(file);
  std::set<std::string> files{file};
  addFilesOf(document.analysis, files);
  const bool isTyping = llvm::any_of(documents_, [&](const auto& entry) {
    return entry.second.modified && (entry.first == file || analysis.inputs.contains(entry.first));
  });
  if (analysis.complete || !isTyping)
    document.lastComplete.reset();
  else if (document.analysis.complete)
    document.lastComplete = std::move(document.analysis);
  if (document.lastComplete) keepSettledFindings(analysis, *document.lastComplete);
  document.analysis = std::move(analysis);
  document.due.reset();
  addFilesOf(document.analysis, files);
  for (const std::string& path : files) publish(path);
}

void Workspace::forEachAnalysis(const std::string& file,
                                llvm::function_ref<void(Analysis&, const Presenter&)> visit) {
  for (const bool own : {true, false})
    for (auto& [path, document] : documents_)
      if ((path == file) == own && !document.due)
        visit(document.analysis, Presenter(document.analysis.sources,
                                           std::bind_front(&Workspace::uriOf, this), relatedInformation));
}

void Workspace::publish(const std::string& file) {
  llvm::json::Object params{{"uri", uriOf(file)}};
  if (const auto open = documents_.find(file); open != documents_.end()) {
    if (open->second.due) return;
    params["version"] = open->second.version;
  }
  llvm::json::Array diagnostics;
  std::set<std::pair<uint32_t, std::string>> shown;
  forEachAnalysis(file, [&](Analysis& analysis, const Presenter& presenter) {
    for (const Finding& finding : analysis.findings)
      if (finding.location.file == file &&
          shown.emplace(finding.location.begin, finding.check + finding.message).second)
        diagnostics.push_back(presenter.diagnostic(finding));
  });
  params["diagnostics"] = std::move(diagnostics);
  publish_(std::move(params));
}

std::optional<llvm::json::Array> Workspace::actions(const ActionRequest& request) {
  llvm::json::Array actions;
  const auto found = documents_.find(request.file);
  if (found == documents_.end()) return actions;
  if (found->second.due) return std::nullopt;
  llvm::json::Array fixAll;
  forEachAnalysis(request.file, [&](Analysis& analysis, const Presenter& presenter) {
    for (llvm::json::Value& action : presenter.quickFixes(analysis.findings, request))
      addOnce(actions, std::move(action));
    if (fixAll.empty()) fixAll = presenter.fixAll(analysis.findings, request);
  });
  for (llvm::json::Value& action : fixAll) actions.push_back(std::move(action));
  return actions;
}

std::string Workspace::uriOf(const std::string& file) const {
  // The editor may know the file through a link.
  if (const auto open = documents_.find(file); open != documents_.end()) return open->second.uri;
  return uriOfPath(file);
}

} // namespace cuda_tidy

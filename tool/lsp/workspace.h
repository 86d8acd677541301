#pragma once

#include "tool/lsp/analysis.h"
#include "tool/lsp/presenter.h"
#include "tool/lsp/server.h"

#include <chrono>
#include <map>

namespace cuda_tidy {

/// The editor's open files, by canonical path, with their findings and when to lint them next.
class Workspace {
public:
  using Clock = std::chrono::steady_clock;
  /// Gets the parameters of a publishDiagnostics notification.
  using Publish = std::function<void(llvm::json::Object)>;

  Workspace(ServerOptions options, Publish publish)
      : options_(std::move(options)), publish_(std::move(publish)) {}

  void open(const std::string& file, std::string uri, std::string text, int64_t version);
  void edit(const std::string& file, std::string text, int64_t version);
  void save(const std::string& file);
  void close(const std::string& file);
  /// Schedules the files whose headers, settings or database changed on disk.
  void noticeChangesOnDisk();

  /// When the next file is due; nothing if all findings are current.
  [[nodiscard]] std::optional<Clock::time_point> nextDue() const;
  /// Lints the file that is due first. `serveClient` is polled meanwhile, and returns false to stop.
  void lintNext(const std::function<bool()>& serveClient);

  /// Nothing while the file's findings are outdated, since their edits would land in the wrong place.
  std::optional<llvm::json::Array> actions(const ActionRequest& request);

  /// The client shows notes by itself.
  bool relatedInformation = false;

private:
  struct Document {
    std::string uri;
    std::string text;
    int64_t version = 0;
    bool modified = false;
    /// Set while `analysis` is outdated.
    std::optional<Clock::time_point> due;
    Analysis analysis;
    /// The last analysis of code that parsed, while the buffer does not.
    std::optional<Analysis> lastComplete;
  };

  /// Schedules `file` and, after it, the open files that read it.
  void invalidate(const std::string& file, Clock::duration delay);
  void accept(const std::string& file, Analysis analysis);
  void publish(const std::string& file);
  /// Calls `visit` with each current analysis that may have findings in `file`, its own first.
  void forEachAnalysis(const std::string& file, llvm::function_ref<void(Analysis&, const Presenter&)> visit);
  [[nodiscard]] std::string uriOf(const std::string& file) const;

  ServerOptions options_;
  Publish publish_;
  std::map<std::string, Document> documents_;
  /// Counts changes of text, so that a lint can tell that it is outdated.
  size_t changes_ = 0;
};

} // namespace cuda_tidy

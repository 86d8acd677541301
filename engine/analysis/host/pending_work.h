#pragma once

#include "engine/analysis/host/run.h"

#include <map>

namespace cuda_tidy::host {

/// The work on the GPU that may still be using memory which the host can reach.
class PendingWork {
public:
  struct Work {
    TermId stream = undefined;
    /// What the work uses, and its length if that is known.
    TermId address = undefined;
    TermId bytes = undefined;
    bool writes = false;
    bool coversAll = false;
    CallPath path;
    Predicate isRunning = Predicate::Never;
    /// Where it began after the last event was recorded, so that no event stands for it.
    Predicate isAfterEvents = Predicate::Never;
  };

  explicit PendingWork(Run& run) : run_(run) {}

  void start(Work work);
  /// Waits for `stream`, or for everything if that is undefined.
  void wait(TermId stream = undefined);
  void waitForEvent();
  /// Without `isCertain`, code that is not followed may have recorded one.
  void recordEvent(bool isCertain);

  void beginCapture();
  [[nodiscard]] bool mayBeCapturing() const { return isCapturing_ != Predicate::Never; }
  void endCapture(TermId graph);
  void instantiate(TermId executable, TermId graph);
  void launchGraph(TermId executable, TermId stream);
  void forgetGraphs() { graphs_.clear(); }

  [[nodiscard]] bool isEmpty() const { return work_.empty(); }
  bool isPending(TermId root);
  /// Records a race if the host does this to `address` while work is sure to be using it.
  void touch(TermId address, Race::Kind kind);
  void drop(TermId root);

private:
  /// Ends each piece of work on the running paths, except on those that `goesOn` returns.
  void finish(llvm::function_ref<Predicate(const Work&)> goesOn);
  TermId createdStream(TermId stream);
  bool meets(const Work& work, TermId address);

  Run& run_;
  std::vector<Work> work_;
  Predicate hasEvents_ = Predicate::Never;
  Predicate isCapturing_ = Predicate::Never;
  /// The work of the running stream capture, and that of each graph by its handle.
  std::vector<Work> captured_;
  std::map<TermId, std::vector<Work>> graphs_;
};

} // namespace cuda_tidy::host

#pragma once

#include "engine/frontend/frontend.h"
#include "tool/run/cache.h"
#include "tool/run/header_sets.h"
#include "tool/run/lint.h"
#include "tool/run/workers.h"

namespace cuda_tidy {

/// Gets the facts of many files: from the cache, or from workers that share precompiled headers.
class Scheduler {
public:
  Scheduler(const LintOptions& options, Sources& sources);

  /// One result for each dialect; nothing if the run was cancelled.
  std::optional<std::vector<Parsed>> parseAll(llvm::ArrayRef<Dialect> dialects);
  /// Whether an earlier run parsed the file in this way.
  [[nodiscard]] bool hasSeen(const Dialect& dialect) const;
  void pruneCache() { cache_.prune(); }

private:
  struct Task {
    const Dialect* dialect;
    Parsed* result;
    HeaderDemand demand;
    /// The cache has facts of an earlier version.
    bool wasEdited = false;
  };
  struct Header {
    Precompiled precompiled;
    Cache::Entry contents;
    /// The cache key of `precompiled.inputs`.
    std::string inputsKey;
  };

  bool loadFromCache(Task& task);
  bool areCurrent(const std::string& inputsKey);
  void schedule(llvm::ArrayRef<Task*> tasks);
  std::shared_ptr<Header> loadHeader(const std::string& key, const HeaderSet& headers);
  void buildHeader(const std::string& key, const HeaderSet& headers, std::vector<Task*> users);
  void addParses(std::vector<Task*> tasks, const std::shared_ptr<Header>& header);

  const LintOptions& options_;
  Sources& sources_;
  Cache cache_;
  InputChecker checker_;
  Workers workers_;
  llvm::StringMap<bool> currentInputs_;
  size_t done_ = 0;
  size_t total_ = 0;
};

} // namespace cuda_tidy

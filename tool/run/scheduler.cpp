#include "tool/run/scheduler.h"

#include "engine/support/sources.h"

#include <llvm/Support/Threading.h>
#include <llvm/Support/xxhash.h>

#include <llvm/Support/TimeProfiler.h>
#include <map>

namespace cuda_tidy {
namespace {

/// A file that keeps changing is likely to change again.
constexpr double parsesOfEditedFile = 8;
constexpr size_t mostHeaderSetsKept = 256;

struct StoredUnit {
  Parsed parsed;
  /// The inputs of the precompiled header that was used, which many units share; or empty.
  std::string sharedInputsKey;
  /// It replaced the facts of an earlier version.
  bool wasEdited = false;
};

struct BuiltHeader {
  Precompiled precompiled;
  std::string contents;
};

std::string libraryKey(const Dialect& dialect) {
  return keyOf(dialect.language) + keyOf(dialect.isClangCuda) + keyOf(dialect.libraryFlags);
}

std::string unitKey(const Dialect& dialect) { return "unit" + keyOf(dialect); }
std::string setsKey(const std::string& key) { return "sets" + key; }
std::string headerKey(const std::string& key, const HeaderSet& headers) {
  return "header" + key + keyOf(headers);
}
std::string inputsKeyOf(const std::string& inputs) { return "inputs" + serialize(llvm::xxh3_64bits(inputs)); }

std::string cacheFolder(const LintOptions& options) {
  if (!options.useCache) return {};
  return options.cacheDir.empty() ? Cache::defaultFolder() : options.cacheDir;
}

} // namespace

Scheduler::Scheduler(const LintOptions& options, Sources& sources)
    : options_(options), sources_(sources), cache_(cacheFolder(options)), checker_(sources),
      workers_(options.workerLimits(), options.isCancelled) {}

bool Scheduler::hasSeen(const Dialect& dialect) const { return cache_.contains(unitKey(dialect)); }

bool Scheduler::areCurrent(const std::string& inputsKey) {
  const auto [known, isNew] = currentInputs_.try_emplace(inputsKey, inputsKey.empty());
  if (isNew && !inputsKey.empty())
    if (const std::optional<Inputs> inputs = cache_.load<Inputs>(inputsKey))
      known->second = checker_.areCurrent(*inputs);
  return known->second;
}

bool Scheduler::loadFromCache(Task& task) {
  std::optional<StoredUnit> stored = cache_.load<StoredUnit>(unitKey(*task.dialect));
  if (stored && checker_.areCurrent(stored->parsed.inputs) && areCurrent(stored->sharedInputsKey)) {
    *task.result = std::move(stored->parsed);
    return true;
  }
  task.wasEdited = stored.has_value();
  if (stored) task.demand.headers = std::move(stored->parsed.libraryIncludes);
  if ((stored && stored->wasEdited) ||
      (cache_.isEnabled() && sources_.unsaved().contains(task.dialect->file)))
    task.demand.parses = parsesOfEditedFile;
  return false;
}

std::optional<std::vector<Parsed>> Scheduler::parseAll(llvm::ArrayRef<Dialect> dialects) {
  std::vector<Parsed> results(dialects.size());
  std::deque<Task> tasks;
  std::map<std::string, std::vector<Task*>> groups;
  for (const auto [dialect, result] : llvm::zip(dialects, results))
    if (Task task{.dialect = &dialect, .result = &result}; !loadFromCache(task))
      groups[libraryKey(dialect)].push_back(&tasks.emplace_back(std::move(task)));
  total_ += tasks.size();

  for (const auto& [key, group] : groups) {
    if (group.size() == 1 && group.front()->demand.parses == 1 && !cache_.read(setsKey(key))) continue;
    for (Task* task : group)
      if (!task->wasEdited)
        workers_.add({.work = [this, task] { return serialize(libraryIncludes(*task->dialect, sources_)); },
                      .done =
                          [task](const WorkResult& result) {
                            task->demand.headers =
                                deserialize<HeaderSet>(result.output).value_or(HeaderSet());
                          }});
  }
  if (!workers_.run()) return std::nullopt;
  for (const auto& [key, group] : groups) schedule(group);
  if (!workers_.run()) return std::nullopt;
  return results;
}

void Scheduler::schedule(llvm::ArrayRef<Task*> tasks) {
  const Dialect& dialect = *tasks.front()->dialect;
  const std::string key = libraryKey(dialect);
  std::vector<HeaderDemand> demands;
  for (const Task* task : tasks) demands.push_back(task->demand);
  // The prelude alone will serve files that are linted later.
  if (cache_.isEnabled()) demands.push_back({.parses = 2});
  std::vector<HeaderSet> known =
      cache_.load<std::vector<HeaderSet>>(setsKey(key)).value_or(std::vector<HeaderSet>());
  const HeaderPlan plan = planHeaderSets(demands, known, dialect.language == Language::Cuda);

  std::vector<std::vector<Task*>> users(plan.sets.size() + 1);
  for (const auto [task, choice] : llvm::zip(tasks, plan.choices)) users[choice].push_back(task);
  const size_t knownCount = known.size();
  for (const auto [index, headers] : llvm::enumerate(plan.sets)) {
    if (users[index].empty()) continue;
    if (index >= knownCount) known.push_back(headers);
    if (const std::shared_ptr<Header> header = loadHeader(key, headers))
      addParses(users[index], header);
    else
      buildHeader(key, headers, users[index]);
  }
  addParses(users.back(), nullptr);
  if (known.size() != knownCount)
    cache_.write(setsKey(key), serialize(llvm::ArrayRef(known).take_back(mostHeaderSetsKept).vec()));
}

std::shared_ptr<Scheduler::Header> Scheduler::loadHeader(const std::string& key, const HeaderSet& headers) {
  std::optional<Precompiled> precompiled = cache_.load<Precompiled>(headerKey(key, headers));
  if (!precompiled) return nullptr;
  const std::string inputsKey = inputsKeyOf(serialize(precompiled->inputs));
  if (!areCurrent(inputsKey)) return nullptr;
  // Naming the inputs pairs the two entries, even when another run replaces one of them.
  std::optional<Cache::Entry> contents = cache_.read(headerKey(key, headers) + inputsKey);
  if (!contents) return nullptr;
  return std::make_shared<Header>(Header{std::move(*precompiled), std::move(*contents), inputsKey});
}

void Scheduler::buildHeader(const std::string& key, const HeaderSet& headers, std::vector<Task*> users) {
  const Dialect* dialect = users.front()->dialect;
  workers_.add({.work =
                    [=, this] {
                      const llvm::TimeTraceScope traced("precompile headers", dialect->file);
                      BuiltHeader built{.precompiled = {.headers = headers}};
                      built.contents = precompile(*dialect, built.precompiled, sources_);
                      return serialize(built);
                    },
                .done =
                    [=, this, users = std::move(users)](const WorkResult& result) {
                      std::optional<BuiltHeader> built = deserialize<BuiltHeader>(result.output);
                      if (!built) return addParses(users, nullptr);
                      const std::string inputs = serialize(built->precompiled.inputs);
                      const std::string inputsKey = inputsKeyOf(inputs);
                      const std::string contentsKey = headerKey(key, headers) + inputsKey;
                      cache_.write(inputsKey, inputs);
                      cache_.write(contentsKey, built->contents);
                      cache_.write(headerKey(key, headers), serialize(built->precompiled));
                      // Mapping the stored file keeps this process, and so every fork of it, small.
                      std::optional<Cache::Entry> contents = cache_.read(contentsKey);
                      if (!contents) {
                        std::shared_ptr<llvm::MemoryBuffer> copy =
                            llvm::MemoryBuffer::getMemBufferCopy(built->contents);
                        contents = {.owner = copy, .bytes = copy->getBuffer()};
                      }
                      addParses(users, std::make_shared<Header>(
                                           Header{std::move(built->precompiled), *contents, inputsKey}));
                    }});
}

void Scheduler::addParses(std::vector<Task*> tasks, const std::shared_ptr<Header>& header) {
  // The longest first, so that no worker is left with one at the end.
  const auto length = [&](const Task* task) {
    return sources_.read(task->dialect->file).value_or("").size();
  };
  std::ranges::stable_sort(tasks, std::greater(), length);
  const bool usesHeader = header && !header->contents.bytes.empty();
  for (Task* task : tasks) {
    const auto work = [=, this] {
      const llvm::TimeTraceScope traced("parse", task->dialect->file);
      if (usesHeader)
        if (std::optional<Parsed> parsed =
                parse(*task->dialect, header->precompiled, header->contents.bytes, sources_))
          return serialize(StoredUnit{std::move(*parsed), header->inputsKey, task->wasEdited});
      return serialize(StoredUnit{.parsed = parse(*task->dialect, sources_), .wasEdited = task->wasEdited});
    };
    const auto done = [=, this](const WorkResult& result) {
      std::optional<StoredUnit> stored =
          result.failure.empty() ? deserialize<StoredUnit>(result.output) : std::nullopt;
      if (stored && stored->parsed.isAnalysed) cache_.write(unitKey(*task->dialect), result.output);
      *task->result =
          stored ? std::move(stored->parsed) : failedParse(task->dialect->file, "parsing " + result.failure);
      if (options_.onProgress) options_.onProgress(++done_, total_, task->dialect->file);
    };
    workers_.add({.work = work, .done = done});
  }
}

} // namespace cuda_tidy

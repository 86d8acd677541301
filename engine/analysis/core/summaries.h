#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <utility>
#include <vector>

namespace cuda_tidy {

/// Works out a value for each key on demand, where one key's value may ask for others', as a function's
/// summary asks for its callees'. Keys that ask for each other are found with Tarjan's method. They all start
/// from `initial`, and are worked out again from the last round's values until none changes. So the answers
/// do not depend on which key is asked for first.
template <class Key, class Value> class Summaries {
public:
  explicit Summaries(std::function<Value(const Key&)> compute, Value initial = {})
      : compute_(std::move(compute)), initial_(std::move(initial)) {}

  /// The reference stays valid. Within a cycle, it is to the last round's value.
  const Value& of(const Key& key) {
    const auto [position, isNew] = entries_.try_emplace(key);
    Entry& entry = position->second;
    if (isNew) solve(position->first, entry);
    if (entry.index != done) {
      lowest_ = std::min(lowest_, entry.index);
      ++provisionalReads_;
    }
    return entry.value;
  }

  /// Grows each time that a value is handed out which a later round may change.
  [[nodiscard]] size_t provisionalReads() const { return provisionalReads_; }

private:
  static constexpr size_t done = SIZE_MAX;
  /// A value that grows in each round is cut off here.
  static constexpr int mostRounds = 16;

  struct Entry {
    const Key* key = nullptr;
    Value value;
    Value next;
    /// Its place on the stack, then the lowest place that it depends on, and at last `done`.
    size_t index = done;
  };

  void solve(const Key& key, Entry& entry) {
    const size_t own = stack_.size();
    entry = {.key = &key, .value = initial_, .index = own};
    stack_.push_back(&entry);
    const size_t outer = std::exchange(lowest_, done);
    entry.next = compute_(key);
    for (int round = 1; lowest_ == own && round < mostRounds && advance(own); ++round)
      // A later round can find more members, which are worked out as they are found.
      for (size_t member = own, end = stack_.size(); member < end; ++member) {
        Entry& each = *stack_[member];
        each.next = compute_(*each.key);
      }
    if (lowest_ < own) {
      entry.index = lowest_;
    } else {
      for (; stack_.size() > own; stack_.pop_back()) {
        stack_.back()->value = std::exchange(stack_.back()->next, {});
        stack_.back()->index = done;
      }
    }
    lowest_ = outer;
  }

  /// Makes the new values those of the last round. False if they were the same.
  bool advance(size_t first) {
    bool changed = false;
    for (size_t member = first; member < stack_.size(); ++member) {
      changed |= !(stack_[member]->value == stack_[member]->next);
      stack_[member]->value = stack_[member]->next;
    }
    return changed;
  }

  std::function<Value(const Key&)> compute_;
  Value initial_;
  std::map<Key, Entry> entries_;
  std::vector<Entry*> stack_;
  /// The lowest place on the stack that the running computation has read.
  size_t lowest_ = done;
  size_t provisionalReads_ = 0;
};

} // namespace cuda_tidy

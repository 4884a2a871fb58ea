#pragma once

#include <map>
#include <set>

#include "analysis/model/thread_names.hpp"

namespace tracelet::analysis {

/// The threads of a run that matter now: those that are alive, or inside a span. The others are
/// forgotten, so that any number of short threads may pass.
class current_threads {
 public:
  struct state {
    std::uint32_t open_spans = 0;
    bool has_whole_spans = false;  // as from the JSON files of a rotation, before its journal
  };

  explicit current_threads(std::set<std::uint64_t> alive) : alive_(std::move(alive)) {}

  void read_name(event const& e) {
    if (e.kind == event_kind::thread_name) state_of(e);
    names_.read(e);
  }

  thread_names const& names() const noexcept { return names_; }

  /// Events come in long runs of one thread.
  state& state_of(event const& e) {
    if (last_ == nullptr || last_key_ != thread_key(e)) {
      if (states_.size() >= most_) forget_others();
      last_key_ = thread_key(e);
      last_ = &states_.try_emplace(last_key_, state{0, has_forgotten_whole_spans_}).first->second;
    }
    return *last_;
  }

  std::vector<std::uint64_t> keys() const {
    std::vector<std::uint64_t> all;
    for (auto const& [key, thread] : states_) {
      if (matters(key, thread)) all.push_back(key);
    }
    return all;
  }

 private:
  // A thread that cannot be seen to be alive may yet go on, so it keeps its name for a while.
  static constexpr std::size_t spare = 4096;

  bool matters(std::uint64_t key, state const& thread) const {
    return thread.open_spans != 0 || alive_.contains(key);
  }

  void forget_others() {
    std::erase_if(states_, [&](auto const& entry) {
      if (matters(entry.first, entry.second)) return false;
      if (entry.second.has_whole_spans) has_forgotten_whole_spans_ = true;
      names_.forget(entry.first);
      return true;
    });
    most_ = 2 * states_.size() + spare;
  }

  std::set<std::uint64_t> alive_;
  thread_names names_;
  std::map<std::uint64_t, state> states_;
  state* last_ = nullptr;
  std::uint64_t last_key_ = 0;
  std::size_t most_ = spare;
  bool has_forgotten_whole_spans_ = false;
};

}  // namespace tracelet::analysis

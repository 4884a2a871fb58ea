#pragma once

#include <set>

#include "analysis/model/trace_model.hpp"

namespace tracelet::analysis {

/// A part of a wait for a lock. If its two threads differ, the lock went from the first to the last
/// at a time that the trace does not tell. A thread that is not known is 0.
struct held_part {
  std::int64_t from_ns, to_ns;
  std::uint32_t first, last;
};

/// Finds who held a lock during a wait. A wait names the first and the last holder, and the end of
/// another thread's wait shows when that one took over.
class lock_holders {
 public:
  explicit lock_holders(trace_model const& model) : model_(&model) {
    model.for_each([&](model_span const& span) {
      span_labels::entry const& label = model.labels()[span.label];
      if (label.role == span_role::lock && !label.is_unfinished)
        ends_[lock_of(span)].push_back(end_of(span));
    });
    for (auto& [lock, ends] : ends_) {
      std::stable_sort(ends.begin(), ends.end(),
                       [](wait_end const& a, wait_end const& b) { return a.time_ns < b.time_ns; });
    }
  }

  /// In the order of time.
  std::vector<held_part> parts_of(model_span const& wait) const {
    wait_end const own = end_of(wait);
    std::vector<held_part> parts = {{wait.start_ns, wait.end_ns, own.holder, own.holder}};
    auto const end_part = [&](wait_end const& at) {
      held_part& part = parts.back();
      part.to_ns = at.time_ns;
      if (at.last_holder != 0) part.last = at.last_holder;
    };
    std::set<std::uint32_t> holders = {own.holder};
    for (wait_end const& other : ends_during(wait)) {
      // Several locks may share a name, but then hardly their holders.
      bool const is_same_lock = holders.contains(other.holder) ||
                                (other.last_holder != 0 && holders.contains(other.last_holder));
      bool const gave_up = own.last_holder != 0 && other.last_holder == 0;
      if (other.holder == 0 || !is_same_lock || gave_up) continue;
      end_part(other);
      parts.push_back({other.time_ns, wait.end_ns, other.thread, other.thread});
      holders.insert(other.thread);
    }
    end_part(own);
    return parts;
  }

 private:
  using lock_key = std::pair<std::uint32_t, std::string_view>;  // its process and its name

  struct wait_end {
    std::int64_t time_ns;
    std::uint32_t thread, holder, last_holder;
  };

  lock_key lock_of(model_span const& wait) const {
    return {pid_of(model_->labels()[wait.label].thread), model_->labels().name(wait.label)};
  }

  wait_end end_of(model_span const& wait) const {
    thread_usage const args = model_->columns().usage(wait.row);
    return {wait.end_ns, tid_of(model_->labels()[wait.label].thread), args.holder,
            args.last_holder};
  }

  std::span<wait_end const> ends_during(model_span const& wait) const {
    auto const found = ends_.find(lock_of(wait));
    if (found == ends_.end()) return {};
    std::vector<wait_end> const& all = found->second;
    auto const first = std::partition_point(
        all.begin(), all.end(), [&](wait_end const& e) { return e.time_ns <= wait.start_ns; });
    return {first, std::partition_point(first, all.end(), [&](wait_end const& e) {
              return e.time_ns < wait.end_ns;
            })};
  }

  trace_model const* model_;
  std::map<lock_key, std::vector<wait_end>> ends_;
};

}  // namespace tracelet::analysis

#pragma once

#include <map>
#include <tracelet/base/buffer.hpp>
#include <tracelet/stats/tie_votes.hpp>

#include "analysis/base/async_ids.hpp"
#include "analysis/base/limits.hpp"

namespace tracelet::analysis {

struct lane_span {
  std::int64_t duration_ns() const noexcept { return end_ns - start_ns; }

  std::int64_t start_ns, end_ns;
  std::uint32_t tag;       // the caller's
  std::uint32_t lane;      // spans nest within one: a thread, a stream, or an async id
  std::uint32_t position;  // in the order of all spans
};

/// The times of a trace's spans, in 16 bytes each. After `finish` they are in nesting order: by
/// lane, and parents before their children. The threads' lanes come first, by `thread_key`.
class span_lanes {
 public:
  /// Tells a span's lane from the others of its kind.
  static std::uint64_t key_of(event const& span) {
    return span.kind == event_kind::async_span ? async_key(span) : thread_key(span);
  }

  /// A begin holds its span's place, so that a recorded trace needs no sorting.
  void announce(event const& begin) {
    thread_lane& lane = lane_of(thread_key(begin));
    lane.open.push_back(lane.entries.size());
    fill(add_to(lane.entries), begin, vacant);
  }

  void add(event const& span, std::uint32_t tag) {
    if (span.kind == event_kind::async_span) {
      is_plain_ = false;
      async_entry& added = add_to(async_);
      added.key = key_of(span);
      return fill(added.packed, span, tag);
    }
    thread_lane& lane = lane_of(thread_key(span));
    if (span.announced && span.depth < lane.open.size()) {
      if (span.depth + 1 != lane.open.size()) is_plain_ = false;
      fill(lane.entries[lane.open[span.depth]], span, tag);
      lane.open.erase(lane.open.begin() + span.depth);
    } else {
      if (!span.announced) is_plain_ = false;
      fill(add_to(lane.entries), span, tag);
    }
  }

  // Until `finish`, async spans are numbered as they came, and may be moved to another lane.

  std::uint32_t async_count() const noexcept { return static_cast<std::uint32_t>(async_.size()); }
  std::uint64_t async_key_of(std::uint32_t number) const noexcept { return async_[number].key; }
  std::pair<std::int64_t, std::int64_t> async_times(std::uint32_t number) const noexcept {
    entry const& e = async_[number].packed;
    return {e.start_ns, e.start_ns + length_of(e)};
  }
  void move_async(std::uint32_t number, std::uint64_t key) noexcept { async_[number].key = key; }

  void finish() {
    for (auto& [key, lane] : threads_) {
      std::span<entry> all(lane.entries.begin(), lane.entries.end());
      if (!lane.open.empty()) {
        all = {all.begin(), std::remove_if(all.begin(), all.end(),
                                           [](entry const& e) { return e.tag == vacant; })};
      }
      add_lane(all, key);
    }
    split_async_lanes();

    tie_votes of_threads, of_async;
    auto const voter = [&](std::uint32_t lane) {
      return lane < thread_count() ? std::pair(&of_threads, key_of(lane))
                                   : std::pair(&of_async, thread_key(lane, 0));
    };
    if (!is_plain_) {
      for_each([&](lane_span const& span) {
        auto const [votes, key] = voter(span.lane);
        votes->add(key, span.start_ns, span.end_ns);
      });
    }
    for (std::uint32_t lane = 0; lane < lanes_.size(); ++lane) {
      auto const [votes, key] = voter(lane);
      order_ties(lanes_[lane].entries, votes->is_children_first(key));
    }
  }

  // The rest is for after `finish`.

  /// Whether each span was announced, and ended as the innermost.
  bool is_plainly_nested() const noexcept { return is_plain_; }
  /// How many have the times of the one before, so that their nesting is in doubt.
  std::uint64_t identical() const noexcept { return identical_; }
  std::uint32_t size() const noexcept { return size_; }
  /// The lanes below this number are not async.
  std::size_t thread_count() const noexcept { return threads_.size(); }

  std::optional<std::uint32_t> lane_of_thread(std::uint64_t thread) const {
    std::span const all = std::span(lanes_).first(thread_count());
    auto const found = std::partition_point(all.begin(), all.end(),
                                            [=](auto const& lane) { return lane.key < thread; });
    if (found == all.end() || found->key != thread) return std::nullopt;
    return static_cast<std::uint32_t>(found - all.begin());
  }

  std::uint64_t key_of(std::uint32_t lane) const noexcept { return lanes_[lane].key; }

  /// A lane's spans have the positions from the first of these up to the second.
  std::pair<std::uint32_t, std::uint32_t> positions(std::uint32_t lane) const noexcept {
    return {lanes_[lane].first, lanes_[lane].first + lanes_[lane].entries.size()};
  }

  std::uint32_t lane_at(std::uint32_t position) const {
    auto const later = std::partition_point(
        lanes_.begin(), lanes_.end(), [=](auto const& lane) { return lane.first <= position; });
    return static_cast<std::uint32_t>(later - lanes_.begin()) - 1;
  }

  /// That of the lane's first span to start later.
  std::uint32_t position_after(std::uint32_t lane, std::int64_t time_ns) const {
    std::span<entry const> const all = lanes_[lane].entries;
    auto const later = std::partition_point(all.begin(), all.end(),
                                            [=](entry const& e) { return e.start_ns <= time_ns; });
    return lanes_[lane].first + static_cast<std::uint32_t>(later - all.begin());
  }

  lane_span at(std::uint32_t lane, std::uint32_t position) const noexcept {
    entry const& e = lanes_[lane].entries[position - lanes_[lane].first];
    return {e.start_ns, e.start_ns + length_of(e), e.tag, lane, position};
  }

  void for_each(std::invocable<lane_span> auto visit) const {
    std::uint32_t position = 0;
    for (std::uint32_t lane = 0; lane < lanes_.size(); ++lane) {
      for (entry const& e : lanes_[lane].entries)
        visit(lane_span{e.start_ns, e.start_ns + length_of(e), e.tag, lane, position++});
    }
  }

 private:
  static constexpr std::uint32_t vacant = UINT32_MAX;  // the tag of a begin without its span
  static constexpr std::uint32_t first_long = 1U << 31U;

  struct entry {
    std::int64_t start_ns;
    std::uint32_t length;  // from `first_long` on, a place in `long_lengths_`
    std::uint32_t tag;
  };
  static_assert(sizeof(entry) == 16);

  struct async_entry {
    std::uint64_t key;
    entry packed;
  };

  struct thread_lane {
    explicit thread_lane(scratch& memory) noexcept : entries(memory) {}

    buffer<entry> entries;  // it grows by `realloc`, and so without a second copy
    std::vector<std::size_t> open;
  };

  struct sorted_lane {
    std::span<entry> entries;
    std::uint64_t key;
    std::uint32_t first;
  };

  template <class T>
  static T& add_to(buffer<T>& list) {
    T* const added = list.extend(1);
    if (added == nullptr) throw std::bad_alloc();
    return *added;
  }

  void fill(entry& place, event const& e, std::uint32_t tag) {
    place.start_ns = e.time_ns;
    place.length = static_cast<std::uint32_t>(e.duration_ns);
    place.tag = tag;
    if (e.duration_ns < first_long) return;
    place.length = first_long + static_cast<std::uint32_t>(long_lengths_.size());
    long_lengths_.push_back(e.duration_ns);
  }

  std::int64_t length_of(entry const& e) const noexcept {
    return e.length < first_long ? e.length : long_lengths_[e.length - first_long];
  }

  thread_lane& lane_of(std::uint64_t thread) {
    if (current_ == nullptr || thread != current_thread_) switch_to(thread);
    return *current_;
  }

  TRACELET_DETAIL_NOINLINE void switch_to(std::uint64_t thread) {
    current_ = &threads_.try_emplace(thread, memory_).first->second;
    current_thread_ = thread;
  }

  void add_lane(std::span<entry> all, std::uint64_t key) {
    auto const by_start = [](entry const& a, entry const& b) { return a.start_ns < b.start_ns; };
    if (!is_plain_ && !std::is_sorted(all.begin(), all.end(), by_start))
      std::stable_sort(all.begin(), all.end(), by_start);
    lanes_.push_back({all, key, size_});
    size_ += static_cast<std::uint32_t>(all.size());
  }

  void split_async_lanes() {
    std::stable_sort(async_.begin(), async_.end(),
                     [](auto const& a, auto const& b) { return a.key < b.key; });
    async_entries_.reserve(async_.size());
    for (std::size_t at = 0, first = 0; at < async_.size(); ++at) {
      async_entries_.push_back(async_[at].packed);
      if (at + 1 == async_.size() || async_[at + 1].key != async_[at].key)
        add_lane(std::span(async_entries_).subspan(std::exchange(first, at + 1)), async_[at].key);
    }
  }

  /// Of the spans that start together, the longer is the parent.
  void order_ties(std::span<entry> lane, bool is_children_first) {
    auto const is_longer = [this](entry const& a, entry const& b) {
      return length_of(a) > length_of(b);
    };
    for (auto first = lane.begin(), last = first; first != lane.end(); first = last) {
      while (last != lane.end() && last->start_ns == first->start_ns) ++last;
      if (last - first == 1) continue;
      if (is_children_first) std::reverse(first, last);
      if (!std::is_sorted(first, last, is_longer)) std::stable_sort(first, last, is_longer);
      for (++first; first != last; ++first)
        identical_ += first->length != 0 && !is_longer(first[-1], *first) ? 1U : 0U;
    }
  }

  scratch memory_;
  std::map<std::uint64_t, thread_lane> threads_;
  thread_lane* current_ = nullptr;
  std::uint64_t current_thread_ = 0;
  buffer<async_entry> async_{memory_};
  std::vector<entry> async_entries_;
  std::vector<std::int64_t> long_lengths_;
  std::vector<sorted_lane> lanes_;
  std::uint64_t identical_ = 0;
  std::uint32_t size_ = 0;
  bool is_plain_ = true;
};

}  // namespace tracelet::analysis

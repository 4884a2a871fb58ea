#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <map>
#include <new>
#include <span>
#include <tracelet/analysis/keyed_list.hpp>
#include <tracelet/base/buffer.hpp>
#include <tracelet/event/thread_key.hpp>
#include <vector>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

struct lane_span {
  std::int64_t start_ns, end_ns;
  std::uint32_t tag;   // the caller's
  std::uint32_t lane;  // spans nest within one: a thread, or an async id

  std::int64_t duration_ns() const noexcept { return end_ns - start_ns; }
};

/// The times of a trace's spans, in 16 bytes each. After `finish` they are in nesting order: by
/// lane, and parents before their children. The threads' lanes come first, by `thread_key`.
class span_lanes {
 public:
  /// The tag of a span that is not kept.
  static constexpr std::uint32_t vacant = UINT32_MAX;

  /// Takes a `begin`, a `span` or an `async_span`. A begin holds its span's place, so that a
  /// recorded trace needs no sorting.
  void write(event const& e, std::uint32_t tag) {
    if (e.kind == event_kind::async_span) {
      if (tag == vacant) return;
      is_plain_ = false;
      async_entry& added = add_to(async_);
      added.key = e.id ^ fingerprint(e.pid, e.category);
      return fill(added.packed, e, tag);
    }
    thread_lane& lane = lane_of(thread_key(e));
    if (e.kind == event_kind::begin) {
      lane.open.push_back(lane.entries.size());
      fill(add_to(lane.entries), e, vacant);
    } else if (e.announced && e.depth < lane.open.size()) {
      if (e.depth + 1 != lane.open.size() || tag == vacant) is_plain_ = false;
      fill(lane.entries[lane.open[e.depth]], e, tag);
      lane.open.erase(lane.open.begin() + e.depth);
    } else if (tag != vacant) {
      if (!e.announced) is_plain_ = false;
      fill(add_to(lane.entries), e, tag);
    }
  }

  void finish() {
    for (auto& [key, lane] : threads_) {
      std::span<entry> const all(lane.entries.begin(), lane.entries.end());
      bool const is_full = is_plain_ && lane.open.empty();
      lanes_.emplace_back(all.begin(),
                          is_full ? all.end()
                                  : std::remove_if(all.begin(), all.end(),
                                                   [](entry const& e) { return e.tag == vacant; }));
    }
    split_async_lanes();
    auto const by_start = [](entry const& a, entry const& b) { return a.start_ns < b.start_ns; };
    for (std::span<entry> const lane : lanes_) {
      if (!is_plain_ && !std::is_sorted(lane.begin(), lane.end(), by_start))
        std::stable_sort(lane.begin(), lane.end(), by_start);
    }
    order_ties();
  }

  /// Whether each span was announced, and ended as the innermost.
  bool is_plainly_nested() const noexcept { return is_plain_; }
  /// How many have the times of the one before, so that their nesting is in doubt.
  std::uint64_t identical() const noexcept { return identical_; }

  bool empty() const noexcept {
    return std::all_of(lanes_.begin(), lanes_.end(), [](auto lane) { return lane.empty(); });
  }

  void for_each(std::invocable<lane_span> auto visit) const {
    for (std::uint32_t lane = 0; lane < lanes_.size(); ++lane) {
      for (entry const& e : lanes_[lane])
        visit(lane_span{e.start_ns, e.start_ns + length_of(e), e.tag, lane});
    }
  }

  /// Keeps the spans for which `change` returns true, as it leaves them. It must not upset their
  /// order.
  void rewrite(std::predicate<lane_span&> auto change) {
    for (std::uint32_t lane = 0; lane < lanes_.size(); ++lane) {
      std::size_t kept = 0;
      for (entry const& e : lanes_[lane]) {
        lane_span span{e.start_ns, e.start_ns + length_of(e), e.tag, lane};
        if (change(span))
          lanes_[lane][kept++] = {span.start_ns, pack_length(span.duration_ns()), span.tag};
      }
      lanes_[lane] = lanes_[lane].first(kept);
    }
  }

 private:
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

  template <class T>
  static T& add_to(buffer<T>& list) {
    T* const added = list.extend(1);
    if (added == nullptr) throw std::bad_alloc();
    return *added;
  }

  void fill(entry& place, event const& e, std::uint32_t tag) {
    place.start_ns = e.time_ns;
    place.length = pack_length(e.duration_ns);
    place.tag = tag;
  }

  std::uint32_t pack_length(std::int64_t length_ns) {
    if (length_ns < first_long) return static_cast<std::uint32_t>(length_ns);
    long_lengths_.push_back(length_ns);
    return first_long + static_cast<std::uint32_t>(long_lengths_.size() - 1);
  }

  std::int64_t length_of(entry const& e) const noexcept {
    return e.length < first_long ? e.length : long_lengths_[e.length - first_long];
  }

  thread_lane& lane_of(std::uint64_t thread) {
    if (current_ == nullptr || thread != current_thread_) {
      current_ = &threads_.try_emplace(thread, memory_).first->second;
      current_thread_ = thread;
    }
    return *current_;
  }

  void split_async_lanes() {
    std::stable_sort(async_.begin(), async_.end(),
                     [](auto const& a, auto const& b) { return a.key < b.key; });
    async_entries_.reserve(async_.size());
    for (std::size_t at = 0, first = 0; at < async_.size(); ++at) {
      async_entries_.push_back(async_[at].packed);
      if (at + 1 < async_.size() && async_[at + 1].key == async_[at].key) continue;
      lanes_.push_back(std::span(async_entries_).subspan(first));
      first = at + 1;
    }
  }

  /// Visits each run of spans that start together on a lane.
  void for_each_tie(std::invocable<std::span<entry>> auto visit) {
    for (std::span<entry> const lane : lanes_) {
      for (std::size_t first = 0, last = 1; first < lane.size(); first = last++) {
        while (last < lane.size() && lane[last].start_ns == lane[first].start_ns) ++last;
        if (last - first > 1) visit(lane.subspan(first, last - first));
      }
    }
  }

  /// Times cannot tell which of two identical spans is the parent. Some tools write parents first,
  /// and others children; the spans that only start together show which kind this is.
  void order_ties() {
    std::int64_t children_first_votes = 0;
    if (!is_plain_)
      for_each_tie([&](std::span<entry> tie) {
        for (std::size_t at = 1; at < tie.size(); ++at) {
          std::int64_t const earlier = length_of(tie[at - 1]), later = length_of(tie[at]);
          // An empty span may as well have ended before the other began.
          if (earlier != later && earlier != 0 && later != 0)
            children_first_votes += earlier < later ? 1 : -1;
        }
      });
    auto const is_longer = [this](entry const& a, entry const& b) {
      return length_of(a) > length_of(b);
    };
    for_each_tie([&](std::span<entry> tie) {
      if (children_first_votes > 0) std::reverse(tie.begin(), tie.end());
      if (!std::is_sorted(tie.begin(), tie.end(), is_longer))
        std::stable_sort(tie.begin(), tie.end(), is_longer);
      for (std::size_t at = 1; at < tie.size(); ++at) {
        if (tie[at].length != 0 && !is_longer(tie[at - 1], tie[at])) ++identical_;
      }
    });
  }

  scratch memory_;
  std::map<std::uint64_t, thread_lane> threads_;
  thread_lane* current_ = nullptr;
  std::uint64_t current_thread_ = 0;
  buffer<async_entry> async_{memory_};
  std::vector<entry> async_entries_;
  std::vector<std::int64_t> long_lengths_;
  std::vector<std::span<entry>> lanes_;
  std::uint64_t identical_ = 0;
  bool is_plain_ = true;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet

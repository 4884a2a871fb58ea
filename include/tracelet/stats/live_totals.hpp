#pragma once

#include <cstdint>
#include <cstdlib>
#include <tracelet/base/buffer.hpp>
#include <tracelet/event/event_sink.hpp>
#include <tracelet/stats/histograms.hpp>
#include <tracelet/stats/name_index.hpp>
#include <tracelet/stats/span_totals.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Folds spans into statistics per name as they arrive, in memory that does not grow with their
/// number. Announced spans nest; the others count as if alone. Percentiles are within 1%.
///
/// If `memory` runs out, which it remembers, some spans are missing from the rows.
class live_totals final : public event_sink {
 public:
  explicit live_totals(scratch& memory) noexcept
      : names_(memory), durations_(memory), tallies_(memory), stack_(memory), parked_(memory) {}

  void write(event const& e) override {
    bool const async = e.kind == event_kind::async_span;
    if (e.kind != event_kind::begin && e.kind != event_kind::span && !async) return;
    std::uint32_t const row = 2 * names_.find(e.name, e.name_id) + (async ? 1 : 0);
    if (!tallies_.cover(row + 1)) return;
    if (e.kind == event_kind::begin) return open(e, row);
    if (async || !e.announced || !close(e, row)) {
      count(tallies_[row], e.duration_ns, e.duration_ns, e.duration_ns);
    }
  }

  /// Replaces `out` by the rows of the spans that have ended, largest self time first. Their names
  /// are valid as long as this object.
  TRACELET_DETAIL_COLD void rows(buffer<span_totals>& out) const noexcept {
    out.clear();
    for (std::uint32_t row = 0; row < tallies_.size(); ++row) {
      tally const& t = tallies_[row];
      if (t.calls == 0) continue;
      out.push({names_.name(row / 2), row % 2 == 1, t.calls, t.total_ns, t.self_ns, t.min_ns,
                mean_time(t.sum_ns, t.calls), percentile(t, 50), percentile(t, 90),
                percentile(t, 99), t.max_ns});
    }
    // Not std::sort, which would cost every traced file more compile time than all of stats/.
    if (!out.empty()) std::qsort(out.data(), out.size(), sizeof(span_totals), compare_rows);
  }

  /// Forgets the spans that have ended. One that is open now counts, whole, when it ends.
  TRACELET_DETAIL_COLD void reset() noexcept {
    for (tally& t : tallies_) t = {};
    durations_.clear();
    for (open_span const& span : stack_) mark_open(span);
  }

 private:
  struct tally {
    std::uint64_t calls;
    std::int64_t total_ns, self_ns, sum_ns, min_ns, max_ns;
    // How many spans of this row the current thread has open, and since when it has had any.
    std::uint32_t open_count;
    std::int64_t open_since_ns;
    histograms::handle durations;
  };

  struct open_span {
    std::uint64_t thread;
    std::uint32_t row;
    std::int64_t start_ns;
    std::int64_t row_open_since_ns;
    std::int64_t innermost_since_ns;
    std::int64_t self_ns;
  };

  void open(event const& e, std::uint32_t row) noexcept {
    select_thread(e);
    while (stack_.size() > e.depth) remove(stack_.size() - 1);  // their ends were lost
    if (!stack_.empty()) stack_.back().self_ns += e.time_ns - stack_.back().innermost_since_ns;
    tally const& t = tallies_[row];
    std::int64_t const since = t.open_count == 0 ? e.time_ns : t.open_since_ns;
    if (stack_.push({thread_, row, e.time_ns, since, e.time_ns, 0})) mark_open(stack_.back());
  }

  /// False if the span's begin is unknown.
  bool close(event const& e, std::uint32_t row) noexcept {
    select_thread(e);
    if (e.depth >= stack_.size() || stack_[e.depth].row != row) return false;
    open_span const span = stack_[e.depth];
    std::int64_t const end_ns = e.time_ns + e.duration_ns;
    bool const innermost = e.depth + 1 == stack_.size();
    remove(e.depth);
    if (innermost && !stack_.empty()) stack_.back().innermost_since_ns = end_ns;
    tally& t = tallies_[row];
    count(t, e.duration_ns, t.open_count == 0 ? end_ns - span.row_open_since_ns : 0,
          span.self_ns + (innermost ? end_ns - span.innermost_since_ns : 0));
    return true;
  }

  void mark_open(open_span const& span) noexcept {
    ++tallies_[span.row].open_count;
    tallies_[span.row].open_since_ns = span.row_open_since_ns;
  }

  void remove(std::size_t depth) noexcept {
    --tallies_[stack_[depth].row].open_count;
    stack_.erase(depth);
  }

  void select_thread(event const& e) noexcept {
    std::uint64_t const thread = std::uint64_t{e.pid} << 32U | e.tid;
    if (thread != thread_) switch_thread(thread);
  }

  // Events come a chunk of one thread at a time, so this is rare. A thread without open spans
  // leaves nothing behind.
  TRACELET_DETAIL_NOINLINE void switch_thread(std::uint64_t thread) noexcept {
    for (open_span const& span : stack_) tallies_[span.row].open_count = 0;
    parked_.append(stack_.view());
    stack_.clear();
    thread_ = thread;
    std::size_t kept = 0;
    for (open_span const& span : parked_) {
      if (span.thread != thread) {
        parked_[kept++] = span;
      } else if (stack_.push(span)) {
        mark_open(span);
      }
    }
    parked_.truncate(kept);
  }

  void count(tally& t, std::int64_t duration_ns, std::int64_t total_ns,
             std::int64_t self_ns) noexcept {
    if (t.calls++ == 0 || duration_ns < t.min_ns) t.min_ns = duration_ns;
    if (duration_ns > t.max_ns) t.max_ns = duration_ns;
    add_time(t.sum_ns, duration_ns);
    add_time(t.total_ns, total_ns);
    add_time(t.self_ns, self_ns);
    durations_.add(t.durations, duration_ns);
  }

  std::int64_t percentile(tally const& t, unsigned percent) const noexcept {
    std::int64_t const estimate = durations_.at_rank(t.durations, nearest_rank(t.calls, percent));
    if (estimate < t.min_ns) return t.min_ns;
    return estimate > t.max_ns ? t.max_ns : estimate;
  }

  static int compare_rows(void const* left, void const* right) noexcept {
    auto const& a = *static_cast<span_totals const*>(left);
    auto const& b = *static_cast<span_totals const*>(right);
    if (a.self_ns != b.self_ns) return a.self_ns > b.self_ns ? -1 : 1;
    if (a.name != b.name) return a.name.compare(b.name);
    return int{a.async} - int{b.async};
  }

  name_index names_;
  histograms durations_;
  buffer<tally> tallies_;     // two per name: spans on threads, then async ones
  std::uint64_t thread_ = 0;  // the current thread, which owns `stack_`
  buffer<open_span> stack_;
  buffer<open_span> parked_;  // the other threads' open spans
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet

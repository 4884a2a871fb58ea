#pragma once

#include <cstdint>
#include <tracelet/base/buffer.hpp>
#include <tracelet/base/heap_sort.hpp>
#include <tracelet/base/intern_table.hpp>
#include <tracelet/event/event_sink.hpp>
#include <tracelet/event/thread_stacks.hpp>
#include <tracelet/stats/histograms.hpp>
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
  /// Spans of later names share the row "(other)".
  static constexpr std::uint32_t name_limit = 4096;

  explicit live_totals(scratch& memory) noexcept
      : names_(memory),
        numbers_by_id_(memory),
        durations_(memory),
        tallies_(memory),
        stacks_(memory) {}

  void write(event const& e) override {
    bool const async = e.kind == event_kind::async_span;
    if (e.kind != event_kind::begin && e.kind != event_kind::span && !async) return;
    std::uint32_t const row = 2 * name_number(e) + (async ? 1 : 0);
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
      out.push({name_of(row / 2), row % 2 == 1, t.calls, t.total_ns, t.self_ns, t.min_ns,
                t.sum.mean(t.calls), percentile(t, 50), percentile(t, 90), percentile(t, 99),
                t.max_ns});
    }
    heap_sort(out.data(), out.size(), comes_first);
  }

  /// Forgets the spans that have ended. One that is open now counts, whole, when it ends.
  TRACELET_DETAIL_COLD void reset() noexcept {
    for (tally& t : tallies_) t = {};
    durations_.clear();
    for (open_span const& span : stacks_.current()) mark_open(span);
  }

 private:
  static constexpr std::uint32_t cached_ids = 1U << 16U;

  struct tally {
    std::uint64_t calls;
    std::int64_t total_ns, self_ns, min_ns, max_ns;
    time_sum sum;
    // How many spans of this row the current thread has open, and since when it has had any.
    std::uint32_t open_count;
    std::int64_t open_since_ns;
    histograms::handle durations;
  };

  struct open_span {
    std::uint32_t row;
    std::int64_t start_ns;
    std::int64_t row_open_since_ns;
    std::int64_t innermost_since_ns;
    std::int64_t self_ns;
  };

  /// From 1, or 0 for a name past the limit. An event's `name_id` saves hashing its name again.
  std::uint32_t name_number(event const& e) noexcept {
    bool const cached =
        e.name_id != 0 && e.name_id < cached_ids && numbers_by_id_.cover(e.name_id + 1);
    if (cached && numbers_by_id_[e.name_id] != 0) return numbers_by_id_[e.name_id];
    std::uint32_t const found = names_.intern(0, e.name, {}, name_limit);
    if (found == intern_table::none) return 0;
    if (cached) numbers_by_id_[e.name_id] = found + 1;
    return found + 1;
  }

  std::string_view name_of(std::uint32_t number) const noexcept {
    return number == 0 ? "(other)" : names_.text(number - 1);
  }

  void open(event const& e, std::uint32_t row) noexcept {
    buffer<open_span>& stack = stack_of(e);
    while (stack.size() > e.depth) remove(stack.size() - 1);  // their ends were lost
    if (!stack.empty()) stack.back().self_ns += e.time_ns - stack.back().innermost_since_ns;
    tally const& t = tallies_[row];
    std::int64_t const since = t.open_count == 0 ? e.time_ns : t.open_since_ns;
    if (stack.push({row, e.time_ns, since, e.time_ns, 0})) mark_open(stack.back());
  }

  /// False if the span's begin is unknown.
  bool close(event const& e, std::uint32_t row) noexcept {
    buffer<open_span>& stack = stack_of(e);
    if (e.depth >= stack.size() || stack[e.depth].row != row) return false;
    open_span const span = stack[e.depth];
    std::int64_t const end_ns = e.time_ns + e.duration_ns;
    bool const innermost = e.depth + 1 == stack.size();
    remove(e.depth);
    if (innermost && !stack.empty()) stack.back().innermost_since_ns = end_ns;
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
    buffer<open_span>& stack = stacks_.current();
    --tallies_[stack[depth].row].open_count;
    stack.erase(depth);
  }

  buffer<open_span>& stack_of(event const& e) noexcept {
    if (thread_key(e) != stacks_.current_thread()) switch_thread(thread_key(e));
    return stacks_.current();
  }

  TRACELET_DETAIL_NOINLINE void switch_thread(std::uint64_t thread) noexcept {
    for (open_span const& span : stacks_.current()) tallies_[span.row].open_count = 0;
    for (open_span const& span : stacks_.of(thread)) mark_open(span);
  }

  void count(tally& t, std::int64_t duration_ns, std::int64_t total_ns,
             std::int64_t self_ns) noexcept {
    if (t.calls == 0 || duration_ns < t.min_ns) t.min_ns = duration_ns;
    ++t.calls;
    if (duration_ns > t.max_ns) t.max_ns = duration_ns;
    t.sum.add(duration_ns);
    add_time(t.total_ns, total_ns);
    add_time(t.self_ns, self_ns);
    durations_.add(t.durations, duration_ns);
  }

  std::int64_t percentile(tally const& t, unsigned percent) const noexcept {
    std::int64_t const estimate = durations_.at_rank(t.durations, nearest_rank(t.calls, percent));
    if (estimate < t.min_ns) return t.min_ns;
    return estimate > t.max_ns ? t.max_ns : estimate;
  }

  intern_table names_;
  buffer<std::uint32_t> numbers_by_id_;
  histograms durations_;
  buffer<tally> tallies_;  // two per name: spans on threads, then async ones
  thread_stacks<open_span> stacks_;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet

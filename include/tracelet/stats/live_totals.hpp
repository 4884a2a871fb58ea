#pragma once

#include <cstdint>
#include <tracelet/base/buffer.hpp>
#include <tracelet/base/heap_sort.hpp>
#include <tracelet/base/intern_table.hpp>
#include <tracelet/event/event_sink.hpp>
#include <tracelet/event/thread_stacks.hpp>
#include <tracelet/stats/histograms.hpp>
#include <tracelet/stats/late_spans.hpp>
#include <tracelet/stats/span_totals.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Folds spans into statistics per name as they arrive, in memory that does not grow with their
/// number. Announced spans nest in each other, and so do those that come late. Percentiles are
/// within 1%. It serves all that cannot hold a model: summaries, totals and `tracelet top`.
///
/// If `memory` runs out, which it remembers, some spans are missing from the rows.
class live_totals final : public event_sink {
 public:
  /// Spans of later names share the row "(other)".
  static constexpr std::uint32_t name_limit = 4096;

  /// How a span counts.
  struct meaning {
    span_place place;
    bool is_work = true;   // or else it has no self time
    bool is_call = true;   // or else it has only that
    bool is_late = false;  // for a `begin`: its span is to nest with the late ones
  };

  explicit live_totals(scratch& memory, std::size_t most_names = name_limit) noexcept
      : most_names_(most_names),
        most_late_(memory.is_static() ? 64U : 65'536U),
        names_(memory),
        rows_by_id_(memory),
        durations_(memory),
        tallies_(memory),
        stacks_(memory),
        late_(memory) {}

  /// Before the events of a further trace. Only its time from `from_ns` on counts, and the calls
  /// that end then.
  TRACELET_DETAIL_COLD void next_trace(std::int64_t from_ns) noexcept {
    settle(true);
    rows_by_id_.clear();
    from_ns_ = from_ns;
  }

  void write(event const& e) override {
    if (e.kind == event_kind::async_span) return add(e, {span_place::async});
    if (e.kind == event_kind::begin || e.kind == event_kind::span)
      add(e, {is_track(e.tid) ? span_place::device : span_place::thread});
  }

  /// Takes a `begin`, a `span` or an `async_span`.
  void add(event const& e, meaning how) noexcept {
    std::uint32_t const row = row_of(e, how.place);
    if (!tallies_.cover(row + 1)) return;
    tallies_[row].place = how.place;
    if (e.kind == event_kind::begin) return open(e, row, how.is_late);
    std::int64_t const end_ns = e.time_ns + e.duration_ns;
    if (how.is_call && end_ns >= from_ns_) count(tallies_[row], e.duration_ns);
    if (how.place == span_place::async) return book(row, e.duration_ns, e.duration_ns);
    if (!e.announced || !close(e, row)) add_late(e, row, how.is_work);
  }

  /// Ends a thread's open spans, which are no calls. `visit` gets each one's name and start,
  /// innermost first.
  template <class Visit>
  void end_open_spans(std::uint64_t thread, std::int64_t end_ns, Visit visit) {
    event e{.pid = pid_of(thread), .tid = tid_of(thread)};
    for (buffer<open_span>& stack = stack_of(e); !stack.empty(); close(e, stack.back().row)) {
      e.depth = static_cast<std::uint32_t>(stack.size() - 1);
      e.time_ns = stack.back().start_ns;
      e.duration_ns = end_ns - e.time_ns;
      visit(name_of(stack.back().row), e.time_ns);
    }
  }

  /// Replaces `out` by the rows of the spans that have ended, largest self time first. Their names
  /// are valid as long as this object.
  TRACELET_DETAIL_COLD void rows(buffer<span_totals>& out) noexcept {
    settle(true);
    out.clear();
    for (std::uint32_t row = 0; row < tallies_.size(); ++row) {
      tally const& t = tallies_[row];
      if (t.calls == 0 && t.self_ns == 0) continue;
      out.push({name_of(row), t.place == span_place::async, t.calls, t.total_ns, t.self_ns,
                t.min_ns, t.sum.mean(t.calls), percentile(t, 50), percentile(t, 90),
                percentile(t, 99), t.max_ns, t.place == span_place::device});
    }
    heap_sort(out.data(), out.size(), comes_first);
  }

  /// Forgets the spans that have ended. One that is open now counts, whole, when it ends.
  TRACELET_DETAIL_COLD void reset() noexcept {
    settle(true);
    for (tally& t : tallies_) t = {};
    durations_.clear();
    for (open_span const& span : stacks_.current()) note_open(span);
  }

  /// A caller with room for all of these may take them, and `book` their times.
  late_spans& late() noexcept { return late_; }

  void book(std::uint32_t row, std::int64_t total_ns, std::int64_t self_ns) noexcept {
    add_time(tallies_[row].total_ns, total_ns);
    add_time(tallies_[row].self_ns, self_ns);
  }

 private:
  static constexpr std::uint32_t cached_ids = 1U << 16U;
  static constexpr std::uint32_t other_rows = 3;  // the first ones, by place

  struct tally {
    std::uint64_t calls;
    std::int64_t total_ns, self_ns, min_ns, max_ns;
    time_sum sum;
    // How many spans of this row the current thread has open, and since when it has had any.
    std::uint32_t open_count;
    std::int64_t open_since_ns;
    // Up to where its late spans cover their thread, which is numbered as it is settled.
    std::uint64_t late_thread;
    std::int64_t late_until_ns;
    span_place place;
    histograms::handle durations;
  };

  struct open_span {
    std::uint32_t row;
    bool is_late;
    std::int64_t start_ns;
    std::int64_t row_open_since_ns;
    std::int64_t innermost_since_ns;
    std::int64_t self_ns;
  };

  /// An event's `name_id` saves hashing its name again.
  std::uint32_t row_of(event const& e, span_place place) noexcept {
    bool const cached = place == span_place::thread && e.name_id != 0 && e.name_id < cached_ids &&
                        rows_by_id_.cover(e.name_id + 1);
    if (cached && rows_by_id_[e.name_id] != 0) return rows_by_id_[e.name_id];
    auto const scope = static_cast<std::uint32_t>(place);
    std::uint32_t const found = names_.intern(scope, e.name, {}, most_names_);
    if (found == intern_table::none) return scope;
    if (cached) rows_by_id_[e.name_id] = other_rows + found;
    return other_rows + found;
  }

  std::string_view name_of(std::uint32_t row) const noexcept {
    return row < other_rows ? "(other)" : names_.text(row - other_rows);
  }

  std::int64_t counted_ns(std::int64_t start_ns, std::int64_t end_ns) const noexcept {
    if (start_ns < from_ns_) start_ns = from_ns_;
    return end_ns > start_ns ? end_ns - start_ns : 0;
  }

  void open(event const& e, std::uint32_t row, bool is_late) noexcept {
    buffer<open_span>& stack = stack_of(e);
    while (stack.size() > e.depth) remove(stack.size() - 1);  // their ends were lost
    if (!stack.empty())
      stack.back().self_ns += counted_ns(stack.back().innermost_since_ns, e.time_ns);
    tally const& t = tallies_[row];
    std::int64_t const since = t.open_count == 0 ? e.time_ns : t.open_since_ns;
    if (stack.push({row, is_late, e.time_ns, since, e.time_ns, 0})) note_open(stack.back());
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
    if (span.is_late) {
      add_late(e, row, true);
      return true;
    }
    book(row, tallies_[row].open_count == 0 ? counted_ns(span.row_open_since_ns, end_ns) : 0,
         span.self_ns + (innermost ? counted_ns(span.innermost_since_ns, end_ns) : 0));
    return true;
  }

  void note_open(open_span const& span) noexcept {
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
    for (open_span const& span : stacks_.of(thread)) note_open(span);
  }

  TRACELET_DETAIL_NOINLINE void add_late(event const& e, std::uint32_t row, bool is_work) noexcept {
    std::int64_t const end_ns = e.time_ns + e.duration_ns;
    if (end_ns >= from_ns_) late_.add({thread_key(e), e.time_ns, end_ns, row, is_work});
    if (late_.size() >= most_late_) settle(false);
  }

  TRACELET_DETAIL_COLD void settle(bool all) noexcept {
    std::uint64_t thread = 0;
    ++late_threads_;
    late_.settle(all, from_ns_, [&](late_spans::span const& span) {
      if (std::exchange(thread, span.thread) != span.thread) ++late_threads_;
      tally& t = tallies_[span.row];
      if (std::exchange(t.late_thread, late_threads_) != late_threads_ ||
          t.late_until_ns < span.start_ns)
        t.late_until_ns = span.start_ns;
      book(span.row, counted_ns(t.late_until_ns, span.end_ns), span.is_work ? span.self_ns : 0);
      if (t.late_until_ns < span.end_ns) t.late_until_ns = span.end_ns;
    });
  }

  void count(tally& t, std::int64_t duration_ns) noexcept {
    if (t.calls == 0 || duration_ns < t.min_ns) t.min_ns = duration_ns;
    ++t.calls;
    if (duration_ns > t.max_ns) t.max_ns = duration_ns;
    t.sum.add(duration_ns);
    durations_.add(t.durations, duration_ns);
  }

  std::int64_t percentile(tally const& t, unsigned percent) const noexcept {
    std::int64_t const estimate = durations_.at_rank(t.durations, nearest_rank(t.calls, percent));
    if (estimate < t.min_ns) return t.min_ns;
    return estimate > t.max_ns ? t.max_ns : estimate;
  }

  std::size_t most_names_, most_late_;
  intern_table names_;
  buffer<std::uint32_t> rows_by_id_;
  histograms durations_;
  buffer<tally> tallies_;
  thread_stacks<open_span> stacks_;
  late_spans late_;
  std::uint64_t late_threads_ = 0;
  std::int64_t from_ns_ = INT64_MIN;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet

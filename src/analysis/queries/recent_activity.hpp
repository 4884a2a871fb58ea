#pragma once

#include <map>
#include <tracelet/stats/live_totals.hpp>

#include "analysis/base/times.hpp"
#include "analysis/dialects/dialect.hpp"
#include "analysis/import/trace_losses.hpp"
#include "analysis/model/thread_names.hpp"
#include "analysis/queries/row_types.hpp"

namespace tracelet::analysis {

struct busy_row {
  BOOST_HANA_DEFINE_STRUCT(busy_row, (std::string, name), (double, calls_per_second),
                           (std::optional<percentage>, self_percent),
                           (std::optional<nanoseconds>, p50), (std::optional<nanoseconds>, p90),
                           (std::optional<nanoseconds>, p99), (std::optional<nanoseconds>, max),
                           (flag, async), (flag, device));
};

struct inside_row {
  BOOST_HANA_DEFINE_STRUCT(inside_row, (std::string, inside), (std::string, thread),
                           (std::optional<nanoseconds>, open_for));
};

/// What some runs did in their last moments. A call counts if it ended then, and self time is cut
/// to the window.
class recent_activity final : public event_sink {
 public:
  /// Before each run. Its last event was at `latest_ns` or later, and it may have idled since.
  void select(std::int64_t from_ns, std::int64_t latest_ns, std::int64_t now_ns) noexcept {
    from_ns_ = from_ns;
    latest_ns_ = latest_ns;
    now_ns_ = now_ns;
  }

  void start(trace_info const& info) override {
    from_ns_ = std::max(from_ns_, whole_from_ns(info));
    totals_.next_trace(from_ns_ > 0 ? from_ns_ : INT64_MIN);  // other tools have times before 0
  }

  void write(event const& e) override {
    if (e.kind != event_kind::begin && !is_span(e)) return names_.read(e);
    std::int64_t const end_ns = e.time_ns + e.duration_ns;
    if (!is_track(e.tid)) now_ns_ = std::max(now_ns_, end_ns);
    if (e.kind != event_kind::begin && !e.announced) return add_whole(e);

    thread_state& thread = thread_of(e);
    thread.time_ns = std::max(thread.time_ns, end_ns);
    bool const is_call = e.args.empty() || e.find(unfinished_arg.key) == nullptr;
    // Readers end the open spans with the last event.
    if (!is_call && end_ns > latest_ns_ - 1000) return;
    totals_.add(e, {span_place::thread, true, is_call, thread.has_whole_spans});
  }

  void finish(trace_info const& /*info*/) override {
    for (auto const& [key, thread] : threads_) describe(key, thread);
    threads_.clear();
    current_ = nullptr;

    std::int64_t const length_ns = std::max<std::int64_t>(now_ns_ - from_ns_, 1);
    longest_ns_ = std::max(longest_ns_, length_ns);
    totals_.rows(rows_);
    if (memory_.exhausted()) throw std::bad_alloc();
    for (span_totals const& row : rows_) {
      call_rate& rate = rates_[{row.name, place_of(row)}];
      rate.per_second += 1e9 *
                         static_cast<double>(row.calls - std::exchange(rate.calls, row.calls)) /
                         static_cast<double>(length_ns);
    }
  }

  /// Of the runs' windows.
  std::int64_t longest_ns() const noexcept { return longest_ns_; }

  std::vector<inside_row> const& inside() const noexcept { return inside_; }

  std::vector<busy_row> busy() const {
    place_times const wholes(rows_.view());
    std::vector<busy_row> all;
    for (span_totals const& row : rows_) {
      auto const time = [&](std::int64_t ns) {
        return row.calls != 0 ? std::optional(nanoseconds(ns)) : std::nullopt;
      };
      // More digits would only flicker.
      double const rate = rates_.at({row.name, place_of(row)}).per_second;
      double const scale = rate < 1 ? 1000 : rate < 100 ? 10 : 1;
      all.push_back({std::string(row.name), std::round(rate * scale) / scale,
                     share_in(place_of(row), row.self_ns, wholes), time(row.p50_ns),
                     time(row.p90_ns), time(row.p99_ns), time(row.max_ns), flag{row.async},
                     flag{row.device}});
    }
    return all;
  }

 private:
  static constexpr std::size_t deepest_shown = 6;

  struct thread_state {
    std::int64_t time_ns = INT64_MIN;
    bool has_whole_spans = false;  // as from the JSON files of a rotation, before its journal
  };

  struct call_rate {
    std::uint64_t calls = 0;
    double per_second = 0;
  };

  thread_state& thread_of(event const& e) {
    if (current_ == nullptr || current_key_ != thread_key(e))
      current_ = &threads_[current_key_ = thread_key(e)];
    return *current_;
  }

  void add_whole(event const& e) {
    span_meaning const meaning = meaning_of({e, names_.process_name(e.pid)});
    if (meaning.role == span_role::repeat || is_off_cpu(meaning.role) ||
        meaning.place == span_place::nowhere)
      return;
    if (meaning.place == span_place::thread)
      thread_of(e) = {std::max(thread_of(e).time_ns, e.time_ns + e.duration_ns), true};
    totals_.add(e, {meaning.place, meaning.role != span_role::overlay, !meaning.is_unfinished});
  }

  void describe(std::uint64_t key, thread_state const& thread) {
    inside_row row{"(nothing)", names_.thread(key), {}};
    std::size_t depth = 0;
    totals_.end_open_spans(key, now_ns_, [&](std::string_view name, std::int64_t start_ns) {
      if (++depth == 1) row = {std::string(name), row.thread, nanoseconds(now_ns_ - start_ns)};
      if (depth > 1 && depth <= deepest_shown + 1)
        row.inside = fmt::format("{} > {}", depth <= deepest_shown ? name : "...", row.inside);
    });
    if (depth != 0 || thread.time_ns >= from_ns_) inside_.push_back(std::move(row));
  }

  scratch memory_;
  live_totals totals_{memory_, {.names = intern_table::none, .late_spans = SIZE_MAX}};
  buffer<span_totals> rows_{memory_};
  std::map<std::pair<std::string_view, span_place>, call_rate> rates_;
  std::vector<inside_row> inside_;
  std::int64_t longest_ns_ = 0;
  thread_names names_;

  // Of the run that is being read.
  std::map<std::uint64_t, thread_state> threads_;
  thread_state* current_ = nullptr;
  std::uint64_t current_key_ = 0;
  std::int64_t from_ns_ = 0, latest_ns_ = 0, now_ns_ = 0;
};

}  // namespace tracelet::analysis

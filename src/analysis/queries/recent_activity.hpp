#pragma once

#include <map>
#include <tracelet/stats/live_totals.hpp>

#include "analysis/base/times.hpp"
#include "analysis/dialects/dialect.hpp"
#include "analysis/dialects/source_sites.hpp"
#include "analysis/import/trace_losses.hpp"
#include "analysis/queries/current_threads.hpp"
#include "analysis/queries/late_self_times.hpp"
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
  /// `alive` has those of its threads that are known to exist.
  void select(std::int64_t from_ns, std::int64_t latest_ns, std::int64_t now_ns,
              std::set<std::uint64_t> alive) {
    threads_.emplace(std::move(alive));
    late_.emplace();
    from_ns_ = from_ns;
    latest_ns_ = latest_ns;
    now_ns_ = now_ns;
  }

  void start(trace_info const& info) override {
    from_ns_ = std::max(from_ns_, whole_from_ns(info));
    totals_.next_trace(counted_from_ns());
  }

  void write(event const& e) override {
    if (e.kind != event_kind::begin && !is_span(e)) return threads_->read_name(e);
    std::int64_t const end_ns = e.time_ns + e.duration_ns;
    if (!is_track(e.tid)) now_ns_ = std::max(now_ns_, end_ns);
    if (e.kind != event_kind::begin && !e.announced) return add_whole(e);

    current_threads::state& thread = threads_->state_of(e);
    bool const is_call = e.args.empty() || e.find(unfinished_arg.key) == nullptr;
    // Readers end the open spans with the last event.
    if (!is_call && end_ns > latest_ns_ - 1000) return;
    if (e.kind == event_kind::begin) ++thread.open_spans;
    if (e.kind != event_kind::begin && thread.open_spans != 0) --thread.open_spans;
    totals_.add(e, {span_place::thread, true, is_call, thread.has_whole_spans});
    if (thread.has_whole_spans) take_late_spans();
  }

  void finish(trace_info const& info) override {
    sites_.add(info.details);
    for (std::uint64_t const thread : threads_->keys()) describe(thread);
    late_->finish(counted_from_ns(),
                  [&](std::uint32_t row, std::int64_t self_ns) { totals_.book(row, 0, self_ns); });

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

  source_sites const& sites() const noexcept { return sites_; }

 private:
  static constexpr std::size_t deepest_shown = 6;

  struct call_rate {
    std::uint64_t calls = 0;
    double per_second = 0;
  };

  /// Other tools have times before 0.
  std::int64_t counted_from_ns() const noexcept { return from_ns_ > 0 ? from_ns_ : INT64_MIN; }

  /// `totals_` would nest them a batch at a time, which is wrong if a parent comes much later.
  void take_late_spans() {
    totals_.late().hand_over([&](late_spans::span const& span) { late_->add(span); });
  }

  void add_whole(event const& e) {
    span_meaning const meaning = meaning_of({e, threads_->names().process_name(e.pid)});
    if (meaning.role == span_role::repeat || is_off_cpu(meaning.role) ||
        meaning.place == span_place::nowhere)
      return;
    if (meaning.place == span_place::thread) threads_->state_of(e).has_whole_spans = true;
    totals_.add(e, {meaning.place, meaning.role != span_role::overlay, !meaning.is_unfinished});
    take_late_spans();
  }

  void describe(std::uint64_t key) {
    inside_row row{"(nothing)", threads_->names().thread(key), {}};
    std::size_t depth = 0;
    totals_.end_open_spans(key, now_ns_, [&](std::string_view name, std::int64_t start_ns) {
      if (++depth == 1) row = {std::string(name), row.thread, nanoseconds(now_ns_ - start_ns)};
      if (depth > 1 && depth <= deepest_shown + 1)
        row.inside = fmt::format("{} > {}", depth <= deepest_shown ? name : "...", row.inside);
    });
    take_late_spans();
    inside_.push_back(std::move(row));
  }

  scratch memory_;
  live_totals totals_{memory_, intern_table::none};
  buffer<span_totals> rows_{memory_};
  std::map<std::pair<std::string_view, span_place>, call_rate> rates_;
  std::vector<inside_row> inside_;
  std::int64_t longest_ns_ = 0;

  // Of the run that is being read.
  std::optional<current_threads> threads_;
  std::optional<late_self_times> late_;
  std::int64_t from_ns_ = 0, latest_ns_ = 0, now_ns_ = 0;
  source_sites sites_;
};

}  // namespace tracelet::analysis

#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <tracelet/analysis/keyed_list.hpp>
#include <tracelet/analysis/read/trace_losses.hpp>
#include <tracelet/analysis/spans/thread_names.hpp>
#include <tracelet/stats/histograms.hpp>
#include <tracelet/stats/span_totals.hpp>
#include <tuple>
#include <utility>
#include <vector>
#include "table/table.hpp"

namespace tracelet::cli {

struct busy_row {
  BOOST_HANA_DEFINE_STRUCT(busy_row, (std::string, name), (double, calls_per_second),
                           (std::optional<percentage>, self_percent),
                           (std::optional<nanoseconds>, p50), (std::optional<nanoseconds>, p90),
                           (std::optional<nanoseconds>, p99), (std::optional<nanoseconds>, max),
                           (mark, async));
};

struct inside_row {
  BOOST_HANA_DEFINE_STRUCT(inside_row, (std::string, inside), (std::string, thread),
                           (std::optional<nanoseconds>, open_for));
};

/// What some runs did in their last moments. A call counts if it ended then, and self time is cut
/// to the window. Memory grows only with the window's spans that were not announced.
class recent_activity final : public event_sink {
 public:
  /// Before each run. It may have been idle since its last event, up to `now_ns`.
  void select(std::int64_t from_ns, std::int64_t now_ns) noexcept {
    from_ns_ = from_ns;
    now_ns_ = now_ns;
  }

  void start(trace_info const& info) override {
    from_ns_ = std::max(from_ns_, whole_from_ns(info));
    latest_ns_ = 0;
    rows_by_id_.clear();
  }

  void write(event const& e) override {
    names_.read(e);
    std::int64_t const end_ns = e.time_ns + e.duration_ns;
    if (e.tid < first_track_id) latest_ns_ = std::max(latest_ns_, end_ns);
    if (e.kind == event_kind::begin) {
      thread_state& thread = thread_of(e);
      advance(thread, e.time_ns);
      thread.open.push_back({row_of(e), e.time_ns});
    } else if (e.kind == event_kind::span || e.kind == event_kind::async_span) {
      take_span(e, end_ns);
    }
  }

  void finish(trace_info const& /*info*/) override {
    std::int64_t const now_ns = std::max(now_ns_, latest_ns_);
    for (auto& [key, thread] : threads_) {
      nest_whole_spans(thread, INT64_MAX);
      // Readers end the open spans with the last event.
      if (thread.open.empty() && latest_ns_ - thread.time_ns < 1000)
        thread.open.assign(thread.unfinished.rbegin(), thread.unfinished.rend());
      if (thread.open.empty() && thread.time_ns < from_ns_) continue;
      advance(thread, now_ns);
      inside_.push_back(describe(key, thread, now_ns));
    }
    threads_.clear();
    current_ = nullptr;
    std::int64_t const length_ns = std::max<std::int64_t>(now_ns - from_ns_, 1);
    longest_ns_ = std::max(longest_ns_, length_ns);
    for (tally& t : tallies_)
      t.rate +=
          1e9 * static_cast<double>(std::exchange(t.run_calls, 0)) / static_cast<double>(length_ns);
  }

  /// Of the runs' windows.
  std::int64_t longest_ns() const noexcept { return longest_ns_; }
  std::vector<inside_row> const& inside() const noexcept { return inside_; }

  std::vector<busy_row> busy() const {
    std::int64_t whole_ns = 0;
    for (tally const& t : tallies_) add_time(whole_ns, t.self_ns);
    std::vector<busy_row> rows;
    for (tally const& t : tallies_) {
      if (t.calls == 0 && t.self_ns == 0) continue;
      auto const percentile = [&](unsigned percent) -> std::optional<nanoseconds> {
        if (t.calls == 0) return std::nullopt;
        return nanoseconds(
            percent == 100
                ? t.max_ns
                : std::clamp(durations_.at_rank(t.durations, nearest_rank(t.calls, percent)),
                             t.min_ns, t.max_ns));
      };
      rows.push_back({t.name, rounded(t.rate),
                      t.async ? std::nullopt : std::optional(share_of(t.self_ns, whole_ns)),
                      percentile(50), percentile(90), percentile(99), percentile(100),
                      mark{t.async}});
    }
    return rows;
  }

 private:
  static constexpr std::size_t deepest_shown = 6;

  struct tally {
    std::string name;
    bool async;
    std::uint64_t calls = 0, run_calls = 0;
    double rate = 0;
    std::int64_t self_ns = 0, min_ns = INT64_MAX, max_ns = 0;
    histograms::handle durations = {};
  };

  struct open_span {
    std::uint32_t row;
    std::int64_t start_ns;
  };

  struct whole_span {
    std::uint32_t row;
    std::int64_t start_ns, end_ns;
  };

  struct thread_state {
    std::vector<whole_span> whole;  // from the rotated files before a journal; the earliest last
    bool is_sorted = true;
    std::vector<open_span> open;
    std::vector<open_span> unfinished;  // those that ended so last, innermost first
    std::int64_t time_ns = 0;
  };

  /// More digits would only flicker.
  static double rounded(double rate) noexcept {
    double const scale = rate < 1 ? 1000 : rate < 100 ? 10 : 1;
    return std::round(rate * scale) / scale;
  }

  std::uint32_t row_of(event const& e) {
    bool const async = e.kind == event_kind::async_span;
    auto const find = [&] {
      return tallies_.number([&] { return tally{std::string(e.name), async}; }, e.name, async);
    };
    if (e.name_id == 0 || async) return find();
    if (e.name_id >= rows_by_id_.size()) rows_by_id_.resize(e.name_id + 1, UINT32_MAX);
    std::uint32_t& known = rows_by_id_[e.name_id];
    return known != UINT32_MAX ? known : known = find();
  }

  thread_state& thread_of(event const& e) {
    if (current_ == nullptr || current_key_ != thread_key(e)) {
      current_key_ = thread_key(e);
      current_ = &threads_[current_key_];
    }
    return *current_;
  }

  void add_self(std::uint32_t row, std::int64_t start_ns, std::int64_t end_ns) {
    add_time(tallies_[row].self_ns, std::max(end_ns, from_ns_) - std::max(start_ns, from_ns_));
  }

  /// JSON and Perfetto's format have whole spans in any order. Those that start before `to_ns` take
  /// their time from each other, and from the innermost open span.
  void nest_whole_spans(thread_state& thread, std::int64_t to_ns) {
    if (!std::exchange(thread.is_sorted, true)) {
      std::sort(thread.whole.begin(), thread.whole.end(), [](auto const& a, auto const& b) {
        return std::tie(b.start_ns, a.end_ns) < std::tie(a.start_ns, b.end_ns);
      });
    }
    std::vector<whole_span> around;
    auto const move_to = [&](std::int64_t time_ns) {
      if (time_ns <= thread.time_ns) return;
      if (!around.empty() || !thread.open.empty())
        add_self(around.empty() ? thread.open.back().row : around.back().row, thread.time_ns,
                 time_ns);
      thread.time_ns = time_ns;
    };
    auto const end_by = [&](std::int64_t time_ns) {
      for (; !around.empty() && around.back().end_ns <= time_ns; around.pop_back())
        move_to(around.back().end_ns);
    };
    for (; !thread.whole.empty() && thread.whole.back().start_ns < to_ns; thread.whole.pop_back()) {
      end_by(thread.whole.back().start_ns);
      move_to(thread.whole.back().start_ns);
      around.push_back(thread.whole.back());
    }
    end_by(INT64_MAX);
  }

  void advance(thread_state& thread, std::int64_t to_ns) {
    if (!thread.whole.empty()) nest_whole_spans(thread, to_ns);
    if (to_ns <= thread.time_ns) return;
    if (!thread.open.empty()) add_self(thread.open.back().row, thread.time_ns, to_ns);
    thread.time_ns = to_ns;
    thread.unfinished.clear();
  }

  void add_whole(event const& e, std::uint32_t row, std::int64_t end_ns) {
    if (is_track(e.tid)) return add_self(row, e.time_ns, end_ns);
    thread_state& thread = thread_of(e);
    thread.whole.push_back({row, e.time_ns, end_ns});
    thread.is_sorted = false;
  }

  void take_span(event const& e, std::int64_t end_ns) {
    bool const is_unfinished = e.find(unfinished_arg.key) != nullptr;
    std::uint32_t row = 0;
    if (e.announced && e.depth < thread_of(e).open.size()) {
      thread_state& thread = thread_of(e);
      advance(thread, end_ns);
      row = thread.open[e.depth].row;
      if (is_unfinished) thread.unfinished.push_back(thread.open[e.depth]);
      thread.open.erase(thread.open.begin() + e.depth);
    } else {
      row = row_of(e);
      if (e.kind == event_kind::span && end_ns >= from_ns_) add_whole(e, row, end_ns);
    }
    if (is_unfinished || end_ns < from_ns_) return;
    tally& t = tallies_[row];
    ++t.calls;
    ++t.run_calls;
    t.min_ns = std::min(t.min_ns, e.duration_ns);
    t.max_ns = std::max(t.max_ns, e.duration_ns);
    durations_.add(t.durations, e.duration_ns);
  }

  inside_row describe(std::uint64_t key, thread_state const& thread, std::int64_t now_ns) const {
    inside_row row{"(nothing)", names_.thread(pid_of(key), tid_of(key)), {}};
    if (thread.open.empty()) return row;
    std::size_t const first = thread.open.size() - std::min(thread.open.size(), deepest_shown);
    row.inside = first != 0 ? "..." : "";
    for (std::size_t depth = first; depth < thread.open.size(); ++depth) {
      row.inside += join({depth != 0 ? " > " : "", tallies_[thread.open[depth].row].name});
    }
    row.open_for = nanoseconds(now_ns - thread.open.back().start_ns);
    return row;
  }

  scratch memory_;
  histograms durations_{memory_};
  keyed_list<tally> tallies_;
  std::vector<inside_row> inside_;
  std::int64_t longest_ns_ = 0;
  thread_names names_;

  // Of the run that is being read.
  std::vector<std::uint32_t> rows_by_id_;
  std::map<std::uint64_t, thread_state> threads_;
  thread_state* current_ = nullptr;
  std::uint64_t current_key_ = 0;
  std::int64_t from_ns_ = 0, now_ns_ = 0, latest_ns_ = 0;
};

}  // namespace tracelet::cli

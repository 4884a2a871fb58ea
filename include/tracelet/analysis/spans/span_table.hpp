#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <tracelet/analysis/keyed_list.hpp>
#include <tracelet/analysis/limits.hpp>
#include <tracelet/analysis/read_options.hpp>
#include <tracelet/analysis/spans/near_matches.hpp>
#include <tracelet/analysis/spans/nesting.hpp>
#include <tracelet/analysis/spans/span_rules.hpp>
#include <tracelet/analysis/spans/thread_names.hpp>
#include <tracelet/analysis/summary_options.hpp>
#include <tracelet/analysis/trace_error.hpp>
#include <tracelet/analysis/value_text.hpp>
#include <tracelet/event/thread_key.hpp>
#include <tracelet/stats/span_totals.hpp>
#include <utility>
#include <vector>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// What many spans have in common.
struct span_label {
  std::string_view name, category;
  std::string_view argument;  // the value of the one that the options group by
  std::uint32_t pid, tid;
};

/// Takes one trace, and holds its selected spans, nested, with times from its first event.
class span_table final : public event_sink {
 public:
  explicit span_table(summary_options options = {}) : options_(std::move(options)) {}

  /// For comparing runs, whose threads and processes have other ids each time.
  void hide_ids() noexcept { threads_.hide_ids(); }

  /// Tells the reader which arguments this needs.
  read_options needed_input() const {
    return {.needed_args = {{std::string(unfinished_mark.key), options_.argument}}};
  }

  void write(event const& e) override {
    origin_.write(e);
    threads_.read(e);
    bool const async = e.kind == event_kind::async_span;
    if (e.kind != event_kind::span && !async) return;
    if (is_clang_total(e)) {
      ++clang_totals_;
      return;
    }
    if (!options_.categories.empty()) categories_.number(e.category);
    if (!in_categories(e.category, options_.categories)) return;
    if (options_.by == group_by::argument && !has_argument_) look_for_argument(e.args);
    if (spans_.size() == limits::span_count) throw trace_error("too many spans");

    whole_microseconds_ = whole_microseconds_ && e.time_ns % 1000 == 0 && e.duration_ns % 1000 == 0;
    auto const arrival = static_cast<std::uint32_t>(spans_.size());
    field const* const mark = e.find(unfinished_mark.key);
    spans_.push_back(
        {.start_ns = e.time_ns,
         .end_ns = e.time_ns + e.duration_ns,
         .self_ns = 0,
         .lane = async ? e.id ^ fingerprint(e.pid, e.category) : thread_key(e),
         .label = label_number(e),
         .order = e.announced ? ~arrival : arrival,  // as JSON would have them: parents first
         .async = async,
         .counted = true,
         .unfinished = mark != nullptr && mark->bits != 0});
  }

  void finish(trace_info const& info) override {
    info_ = info;
    info_.details = {};
    note_what_is_missing();
    if (options_.skip_calls != 0) mark_warm_up();
    sort_for_nesting(spans_);
    for (span_record& span : spans_) {
      span.start_ns -= origin_ns();
      span.end_ns -= origin_ns();
      if (span.unfinished) unfinished_.push_back(span);
    }
    nesting_faults const faults = assign_self_times(spans_);
    if (options_.window != time_window()) cut_to_window();
    note_count(notes_, "spans that partly overlap another, counted whole", faults.overlapping);
    note_count(notes_, "spans with identical times, nested by the file's order", faults.identical);
    note_count(notes_, R"(Clang's "Total ..." rows, left out since they repeat its spans)",
               clang_totals_);
  }

  // The rest is for after `finish`.

  /// By lane, parents first.
  span_records const& spans() const noexcept { return spans_; }
  /// Those still open at the trace's end, in the same order, whatever the window.
  std::vector<span_record> const& unfinished() const noexcept { return unfinished_; }
  span_label const& label(span_record const& span) const { return labels_[span.label]; }
  std::size_t label_count() const noexcept { return labels_.size(); }
  thread_names const& threads() const noexcept { return threads_; }
  /// Without its details.
  trace_info const& info() const noexcept { return info_; }
  trace_notes const& notes() const noexcept { return notes_; }
  /// The time of the first event, as the trace gave it.
  std::int64_t origin_ns() const noexcept { return origin_.origin_ns(); }

  /// How wrong one duration may be. A trace that does not say is judged by its digits.
  double grain_ns() const noexcept {
    double const stated = clock_grain_ns(info_.clock_cost_ns, info_.clock_resolution_ns);
    return stated == 0 && whole_microseconds_ && !spans_.empty() ? 1000 : stated;
  }

  /// The name of the row that the options put this span in.
  std::string group_name(span_record const& span) const {
    span_label const& shared = label(span);
    switch (options_.by) {
      case group_by::name: return std::string(shared.name);
      case group_by::thread: return threads_.thread(shared.pid, shared.tid);
      case group_by::process: return threads_.process(shared.pid);
      default: {
        std::string_view const text =
            options_.by == group_by::category ? shared.category : shared.argument;
        return std::string(text.empty() ? "(none)" : text);
      }
    }
  }

 private:
  std::uint32_t label_number(event const& e) {
    std::string_view name = e.name;
    if (options_.fold_steps) {
      folded_ = fold_step(name);
      name = folded_;
    }
    if (options_.by == group_by::argument) argument_ = member_text(e.args, options_.argument);
    auto const make = [&] {
      return span_label{texts_.keep(name), texts_.keep(e.category), texts_.keep(argument_), e.pid,
                        e.tid};
    };
    return labels_.number(make, name, e.category, argument_, e.pid, e.tid);
  }

  void mark_warm_up() {
    std::sort(spans_.begin(), spans_.end(), [](span_record const& a, span_record const& b) {
      return std::tie(a.start_ns, b.end_ns, a.lane, a.order) <
             std::tie(b.start_ns, a.end_ns, b.lane, b.order);
    });
    keyed_list<std::uint64_t> calls;
    for (span_record& span : spans_) {
      span_label const& shared = label(span);
      std::uint64_t& earlier = calls.at(shared.name, shared.argument, shared.pid, span.async);
      span.counted = earlier >= options_.skip_calls;
      ++earlier;
    }
    if (!spans_.empty() &&
        std::none_of(spans_.begin(), spans_.end(), [](auto const& s) { return s.counted; })) {
      notes_.emplace_back("every call was skipped as warm-up");
    }
  }

  void cut_to_window() {
    time_window const window = origin_.resolve(options_.window);
    std::erase_if(spans_, [window](span_record const& span) {
      return !touches(window, span.start_ns, span.duration_ns());
    });
    for (span_record& span : spans_) {
      span.start_ns = std::max(span.start_ns, window.from_ns);
      span.end_ns = std::min(span.end_ns, window.to_ns);
    }
    assign_self_times(spans_);
    if (spans_.empty()) {
      notes_.emplace_back("no span is in the window; " + origin_.extent_text());
    }
  }

  void look_for_argument(field_list args) {
    has_argument_ = find_field(args, options_.argument) != nullptr;
    for (std::size_t at = 0; at < args.size() && keys_.size() < 1000; at = skip_value(args, at)) {
      if (!is_flow(args[at])) keys_.number(args[at].key);
    }
  }

  void note_what_is_missing() {
    if (spans_.empty()) {
      notes_.push_back(categories_.size() == 0
                           ? "there are no spans"
                           : "no span has that category" +
                                 list_near(options_.categories.front(), categories_));
      return;
    }
    for (std::string const& wanted : options_.categories) {
      bool is_found = false;
      for (std::uint32_t i = 0; i < categories_.size(); ++i)
        is_found = is_found || in_categories(categories_[i], {&wanted, 1});
      if (!is_found)
        notes_.push_back(
            join({"no span has the category \"", wanted, "\"", list_near(wanted, categories_)}));
    }
    if (options_.by == group_by::argument && !has_argument_) {
      notes_.push_back(join({"no span has the argument \"", options_.argument, "\"",
                             list_near(options_.argument, keys_)}));
    }
    if (std::string stray = origin_.stray_text(); !stray.empty())
      notes_.push_back(std::move(stray));
  }

  summary_options options_;
  span_records spans_;
  std::vector<span_record> unfinished_;
  keyed_list<span_label> labels_;
  string_pool texts_;
  string_pool categories_, keys_;  // for notes on options that match nothing
  std::string folded_, argument_;
  origin_finder origin_;
  thread_names threads_;
  trace_info info_;
  trace_notes notes_;
  std::uint64_t clang_totals_ = 0;
  bool whole_microseconds_ = true, has_argument_ = false;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet

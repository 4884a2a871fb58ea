#pragma once

#include <algorithm>
#include <cstdint>
#include <queue>
#include <string>
#include <tracelet/analysis/limits.hpp>
#include <tracelet/analysis/read_options.hpp>
#include <tracelet/analysis/spans/nesting.hpp>
#include <tracelet/analysis/spans/option_matches.hpp>
#include <tracelet/analysis/spans/span_labels.hpp>
#include <tracelet/analysis/spans/step_index.hpp>
#include <tracelet/analysis/trace_error.hpp>
#include <tracelet/event/stored_event.hpp>
#include <tracelet/stats/span_totals.hpp>
#include <tuple>
#include <utility>
#include <vector>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// A span of a `span_table`, with times from the trace's first event.
struct span_record : lane_span {
  std::uint32_t label() const noexcept { return tag >> 1U; }
  /// False for a span that only nests, such as a warm-up call.
  bool counted() const noexcept { return (tag & 1U) == 0; }
};

/// Takes one trace, and holds its selected spans.
class span_table final : public event_sink {
 public:
  explicit span_table(summary_options options = {}) : options_(std::move(options)) {}

  /// For comparing runs, whose threads and processes have other ids each time.
  void hide_ids() noexcept { threads_.hide_ids(); }

  /// For a trace that was made of another's device time. All its spans pass in one place.
  void take_as_device_time() noexcept { is_device_time_ = true; }

  /// Tells the reader which arguments this needs.
  read_options needed_input() const {
    std::vector<std::string> keys(std::begin(device_keys), std::end(device_keys));
    keys.emplace_back(unfinished_arg.key);
    keys.emplace_back(clamped_arg.key);
    keys.emplace_back(step_index::key);
    keys.insert(keys.end(), std::begin(clang_total_keys), std::end(clang_total_keys));
    for (group_key const& key : labels_.keys()) keys.push_back(key.argument);
    return {.needed_args = std::move(keys)};
  }

  void write(event const& e) override {
    origin_.write(e);
    if (needs_steps_) steps_.read(e);
    if (e.kind == event_kind::begin) return lanes_.write(e, span_lanes::vacant);
    if (e.kind != event_kind::span && e.kind != event_kind::async_span) return threads_.read(e);
    if (++span_count_ > limits::span_count) throw trace_error("too many spans");
    whole_microseconds_ = whole_microseconds_ && e.time_ns % 1000 == 0 && e.duration_ns % 1000 == 0;
    bool const is_plain = e.name_id != 0 && e.args.empty() && e.kind == event_kind::span;
    lanes_.write(e, is_plain ? remembered_tag(e) : tag_of(e));
  }

  /// A leaf's place is the next, with no begin to hold it.
  void write_leaves(leaves row) override {
    for (event const& span : row.spans) write(span);
  }

  void finish(trace_info const& info) override {
    details_ = stored_event(info.details);
    info_ = info;
    info_.details = details_.args();
    lanes_.finish();
    is_device_time_ ? labels_.forget_places() : labels_.find_devices(threads_);
    steps_.finish(origin_ns());
    note_what_is_missing();
    if (needs_steps_) apply_steps();
    if (options_.skip_calls != 0) skip_first_calls();
    survey();
    std::uint64_t const overlapping = count_overlapping(lanes_);
    if (options_.window != time_window()) cut_to_window();
    note_count(notes_, "spans that partly overlap another, counted whole", overlapping);
    note_count(notes_, clamped_note, clamped_);
    note_count(notes_, "spans with identical times, nested by the file's order",
               is_device_time_ ? 0 : lanes_.identical());
    note_count(notes_, R"(Clang's "Total ..." rows, left out since they repeat its spans)",
               clang_totals_);
  }

  // The rest is for after `finish`.

  /// By lane, parents first.
  void for_each(std::invocable<span_record> auto visit) const {
    lanes_.for_each([&](lane_span const& span) { visit(record_of(span)); });
  }

  /// See `nest`.
  void walk(std::invocable<span_record, std::uint32_t> auto enter,
            std::invocable<std::uint32_t, std::int64_t> auto leave) const {
    std::vector<bool> open_marks;
    auto const enter_span = [&](lane_span const& span, std::uint32_t parent) {
      span_record const record = record_of(span);
      if (has_device_marks_)
        open_marks.push_back(is_device_mark(labels_.context(record.label()).category));
      return enter(record, parent);
    };
    nest(lanes_, enter_span, [&](std::uint32_t number, std::int64_t self_ns) {
      if (has_device_marks_) {
        if (open_marks.back()) self_ns = 0;
        open_marks.pop_back();
      }
      leave(number, self_ns);
    });
  }

  /// Those still open at the trace's end, in the same order, whatever the window.
  std::vector<span_record> const& unfinished() const noexcept { return unfinished_; }
  span_labels const& labels() const noexcept { return labels_; }
  std::string group_name(std::uint32_t label) const { return labels_.group_name(label, threads_); }
  thread_names const& threads() const noexcept { return threads_; }

  trace_info const& info() const noexcept { return info_; }
  trace_notes const& notes() const noexcept { return notes_; }
  /// These are among the notes too.
  std::vector<unmatched_option> const& unmatched() const noexcept { return unmatched_; }
  /// The time of the first event, as the trace gave it.
  std::int64_t origin_ns() const noexcept { return origin_.origin_ns(); }

  /// How wrong one duration may be. A trace that does not say is judged by its digits.
  double grain_ns() const noexcept {
    double const stated = clock_grain_ns(info_.clock_cost_ns, info_.clock_resolution_ns);
    return stated == 0 && whole_microseconds_ && !lanes_.empty() ? 1000 : stated;
  }

 private:
  static constexpr std::uint32_t uncounted = 1;  // the lowest bit of a tag

  struct known_tag {
    std::uint64_t thread = 0;
    std::uint32_t tag = 0;
    bool is_known = false;
  };

  span_record record_of(lane_span const& span) const noexcept {
    return {{span.start_ns - origin_ns(), span.end_ns - origin_ns(), span.tag, span.lane}};
  }

  std::uint32_t remembered_tag(event const& e) {
    if (e.name_id >= tags_by_id_.size()) tags_by_id_.resize(e.name_id + 1);
    known_tag& known = tags_by_id_[e.name_id];
    if (!known.is_known || known.thread != thread_key(e)) known = {thread_key(e), tag_of(e), true};
    return known.tag;
  }

  TRACELET_DETAIL_NOINLINE std::uint32_t tag_of(event const& e) {
    if (is_clang_total(e)) {
      ++clang_totals_;
      return span_lanes::vacant;
    }
    matches_.see_category(e.category);
    bool const is_mark = is_device_mark(e.category);
    has_device_marks_ = has_device_marks_ || is_mark;
    clamped_ += e.find(clamped_arg.key) != nullptr ? 1U : 0U;
    bool const is_wanted = options_.categories.empty()
                               ? e.category != off_cpu_category
                               : in_categories(e.category, options_.categories);
    if (!is_wanted && !is_launch(e.category)) return span_lanes::vacant;
    if (is_wanted) matches_.see_arguments(e.args);
    std::uint32_t const label = labels_.number(e);
    if (label == is_named_.size())
      is_named_.push_back(in_names(labels_.name(label), options_.names));
    // In a row with real work, a mark would add the idle time that it covers.
    bool const misleads =
        is_mark && !labels_.groups_by(group_by::name) && !labels_.groups_by(group_by::category);
    return label << 1U | (is_wanted && is_named_[label] && !misleads ? 0 : uncounted);
  }

  void apply_steps() {
    bool const groups = labels_.groups_by(group_by::step);
    lanes_.rewrite([&](lane_span& span) {
      std::uint32_t const label = span_record{span}.label(), pid = labels_.context(label).pid;
      if (groups)
        span.tag = labels_.in_step(label, steps_.step_at(pid, span.start_ns)) << 1U |
                   (span.tag & uncounted);
      if (steps_.is_in_first(options_.skip_steps, pid, span.start_ns)) span.tag |= uncounted;
      return true;
    });
  }

  void skip_first_calls() {
    using rank = std::tuple<std::int64_t, std::int64_t, std::uint64_t>;  // earlier, then outer
    keyed_list<std::priority_queue<rank>> firsts;
    std::vector<std::priority_queue<rank>*> firsts_of;
    for (std::uint32_t label = 0; label < labels_.size(); ++label) {
      span_context const& c = labels_.context(label);
      firsts_of.push_back(
          &firsts.at(labels_.name(label), c.arguments, c.pid, static_cast<std::uint8_t>(c.place)));
    }
    std::uint64_t position = 0;
    lanes_.for_each([&](lane_span const& span) {
      rank const own(span.start_ns, -span.end_ns, position++);
      std::priority_queue<rank>& first = *firsts_of[span_record{span}.label()];
      if ((span.tag & uncounted) != 0 || (first.size() == options_.skip_calls && first.top() < own))
        return;
      if (first.size() == options_.skip_calls) first.pop();
      first.push(own);
    });
    position = 0;
    lanes_.rewrite([&](lane_span& span) {
      rank const own(span.start_ns, -span.end_ns, position++);
      std::priority_queue<rank> const& first = *firsts_of[span_record{span}.label()];
      if (!first.empty() && own <= first.top()) span.tag |= uncounted;
      return true;
    });
  }

  void survey() {
    bool any_unfinished = false;
    for (std::uint32_t label = 0; label < labels_.size(); ++label)
      any_unfinished = any_unfinished || labels_.context(label).unfinished;
    bool const skips = options_.skip_calls != 0 || options_.skip_steps != 0;
    if (!any_unfinished && !skips && options_.names.empty()) return;
    bool any_counted = false;
    for_each([&](span_record const& span) {
      if (labels_.context(span.label()).unfinished) unfinished_.push_back(span);
      any_counted = any_counted || span.counted();
    });
    if (!any_counted && !lanes_.empty() && unmatched_.empty()) {
      notes_.emplace_back(skips ? "every call was skipped as warm-up" : "no span is selected");
    }
  }

  void cut_to_window() {
    time_window const window = origin_.resolve(options_.window);
    lanes_.rewrite([&](lane_span& span) {
      span_record const whole = record_of(span);
      if (!touches(window, whole.start_ns, whole.duration_ns())) return false;
      span.start_ns = origin_ns() + std::max(whole.start_ns, window.from_ns);
      span.end_ns = origin_ns() + std::min(whole.end_ns, window.to_ns);
      return true;
    });
    if (lanes_.empty()) notes_.emplace_back("no span is in the window; " + origin_.extent_text());
  }

  void note_what_is_missing() {
    if (span_count_ == clang_totals_) return void(notes_.emplace_back("there are no spans"));
    unmatched_ = matches_.unmatched(labels_.names());
    if (needs_steps_ && steps_.empty())
      unmatched_.push_back({std::string(step_index::missing_note)});
    for (unmatched_option const& option : unmatched_) notes_.push_back(option.what + option.near);
    if (std::string stray = origin_.stray_text(); !stray.empty())
      notes_.push_back(std::move(stray));
  }

  summary_options options_;
  span_lanes lanes_;
  span_labels labels_{options_};
  option_matches matches_{options_};
  std::vector<bool> is_named_;  // by label
  std::vector<known_tag> tags_by_id_;
  std::vector<span_record> unfinished_;
  std::vector<unmatched_option> unmatched_;
  origin_finder origin_;
  thread_names threads_;
  step_index steps_;
  trace_info info_;
  stored_event details_;
  trace_notes notes_;
  std::uint64_t span_count_ = 0, clang_totals_ = 0, clamped_ = 0;
  bool whole_microseconds_ = true, has_device_marks_ = false, is_device_time_ = false;
  bool needs_steps_ = options_.skip_steps != 0 || labels_.groups_by(group_by::step);
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet

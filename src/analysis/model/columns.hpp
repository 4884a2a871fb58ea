#pragma once

#include <deque>

#include "analysis/base/fields.hpp"
#include "analysis/base/key_set.hpp"
#include "analysis/dialects/dialect.hpp"

// What a model holds of single spans beyond their times, if a query asks for it.
namespace tracelet::analysis {

/// What `usage()` or `traced_mutex` says of a span. Chrome's thread time gives the first alone.
struct thread_usage {
  double cpu_ns = 0, runqueue_ns = 0;
  float faults = 0, waits = 0, preemptions = 0;
  std::uint32_t holder = 0, last_holder = 0;
  bool has_time = false, has_counts = false, has_runqueue = false;
};

/// What ties a device's work to its launch.
struct span_links {
  std::optional<std::uint64_t> launch_id, flow;
};

/// One end of an arrow.
struct flow_point {
  std::uint64_t id, thread;
  std::int64_t time_ns;
};

/// Only a span that has something to put into a column gets a row.
class span_columns {
 public:
  static constexpr std::uint32_t no_row = UINT32_MAX;

  /// `for_all` gives each span a row, so that rows count the spans in the file's order.
  span_columns(bool has_usage, bool has_links, bool for_all)
      : has_usage_(has_usage), has_links_(has_links), for_all_(for_all) {
    for (known_argument const& known : known_arguments()) {
      if (known.use == argument_use::launch_id ? has_links
                                               : has_usage && known.use >= argument_use::cpu_ns) {
        uses_.resize(std::max(uses_.size(), keys_.add(known.key) + 1), known.use);
      }
    }
  }

  std::vector<std::string> const& keys() const noexcept { return keys_.all(); }

  /// Returns the span's row, or `no_row`. With `needs_row`, it gets one in any case.
  std::uint32_t add(event const& span, std::uint32_t label, bool needs_row) {
    // An arrow that ends on a track may come as an event of its own.
    bool const is_needed = needs_row || for_all_ || (has_links_ && is_track(span.tid));
    return is_needed || (!uses_.empty() && !span.args.empty()) ? read(span, label, is_needed)
                                                               : no_row;
  }

  /// Of the arrows in arguments, only those from a thread to a track are kept.
  void add_flows(event const& e) {
    if (!has_links_) return;
    if (e.kind >= event_kind::flow_start && e.kind <= event_kind::flow_end) {
      bool const is_start = e.kind == event_kind::flow_start;
      if (e.category == "flow" || is_track(e.tid)) return add_flow(e, is_start, e.id);
      // Another tool's devices are not known yet.
      return (is_start ? flow_starts : flow_ends).push_back({e.id, thread_key(e), e.time_ns});
    }
    if (e.kind != event_kind::span && e.kind != event_kind::instant) return;
    for (field const& f : e.args) {
      if (is_flow(f)) add_flow(e, f.kind == field_kind::flow_out, f.bits);
    }
  }

  std::size_t size() const noexcept { return labels_.size(); }
  std::uint32_t label(std::uint32_t row) const { return labels_[row]; }
  thread_usage usage(std::uint32_t row) const {
    return row != no_row ? usages_[usage_places_[row]] : thread_usage();
  }
  span_links links(std::uint32_t row) const { return row != no_row ? links_[row] : span_links(); }

  /// The ends are those that no span's `flow` has.
  std::vector<flow_point> flow_starts, flow_ends;

 private:
  std::uint32_t read(event const& span, std::uint32_t label, bool is_needed) {
    thread_usage usage;
    span_links links;
    bool has_values = false;
    for_each_value(span.args, [&](field_list value) {
      auto const key = value[0].is_number() ? keys_.find(value[0].key) : std::nullopt;
      if (!key) return;
      if (uses_[*key] == argument_use::launch_id) links.launch_id = value[0].bits;
      take(uses_[*key], value[0].as_real(), usage);
      has_values = true;
    });
    if (!is_needed && !has_values) return no_row;
    last_ = {0, thread_key(span), span.time_ns};
    labels_.push_back(label);
    if (has_usage_) {
      usage_places_.push_back(has_values ? static_cast<std::uint32_t>(usages_.size()) : 0);
      if (has_values) usages_.push_back(usage);
    }
    if (has_links_) links_.push_back(links);
    return static_cast<std::uint32_t>(labels_.size() - 1);
  }

  static void take(argument_use use, double value, thread_usage& usage) {
    if (!(value >= 0 && value < 1e19)) return;
    if (use == argument_use::cpu_ns) usage.cpu_ns = value;
    if (use == argument_use::cpu_us && !usage.has_time) usage.cpu_ns = 1000 * value;
    if (use == argument_use::runqueue_ns) usage.runqueue_ns = value;
    if (use == argument_use::faults) usage.faults = static_cast<float>(value);
    if (use == argument_use::waits) usage.waits = static_cast<float>(value);
    if (use == argument_use::preemptions) usage.preemptions = static_cast<float>(value);
    std::uint32_t const thread = value <= UINT32_MAX ? static_cast<std::uint32_t>(value) : 0;
    if (use == argument_use::holder) usage.holder = thread;
    if (use == argument_use::last_holder) usage.last_holder = thread;
    usage.has_runqueue |= use == argument_use::runqueue_ns;
    usage.has_time |= use == argument_use::cpu_ns || use == argument_use::cpu_us;
    usage.has_counts |= use == argument_use::waits;
  }

  void add_flow(event const& e, bool is_start, std::uint64_t id) {
    if (is_start == is_track(e.tid)) return;
    // An arrow's end comes right behind its span, which tells apart those that start together.
    if (!is_start && last_.thread == thread_key(e) && last_.time_ns == e.time_ns &&
        !links_.back().flow)
      return void(links_.back().flow = id);
    (is_start ? flow_starts : flow_ends).push_back({id, thread_key(e), e.time_ns});
  }

  key_set keys_;
  std::vector<argument_use> uses_;  // by key
  std::deque<std::uint32_t> labels_;
  std::deque<thread_usage> usages_{1};  // the first is for all rows that have none
  std::deque<std::uint32_t> usage_places_;
  std::deque<span_links> links_;
  flow_point last_{};  // the start of the last row's span
  bool has_usage_, has_links_, for_all_;
};

}  // namespace tracelet::analysis

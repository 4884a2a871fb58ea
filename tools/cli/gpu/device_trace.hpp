#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tracelet/analysis/keyed_list.hpp>
#include <tracelet/analysis/read_options.hpp>
#include <tracelet/analysis/spans/step_index.hpp>
#include <tracelet/analysis/spans/thread_names.hpp>
#include <tracelet/analysis/summary_options.hpp>
#include <tracelet/analysis/trace_error.hpp>
#include <tracelet/event/stored_event.hpp>
#include <vector>

#include "gpu/host_spans.hpp"

namespace tracelet::cli {

enum class activity_class : std::uint8_t { compute, memory, communication };

/// What handed an activity to its device.
struct launch {
  std::int64_t start_ns, end_ns;
  std::uint64_t thread;
  host_span const* span;  // the call itself, or else the span that made it. It may be null.
};

/// A kernel, a copy or a fill.
struct activity {
  std::int64_t start_ns, end_ns;  // cut to the window
  std::uint32_t label, stream;
  activity_class kind;
  std::string_view stated_operator = {};  // ONNX Runtime's
  std::optional<launch> origin = {};
  std::int64_t delay_ns = 0;  // from the launch's end to the start
  bool is_shorter_than_launch = false;
};

struct device {
  std::string name;
  std::optional<std::int64_t> rank;
};

struct device_stream {
  std::string name;
  std::uint32_t device;
};

/// Takes one trace, and finds its devices' activities and what launched them.
class device_trace final : public event_sink {
 public:
  /// Of the selection it applies the window and the steps, and keeps the arguments to group by.
  explicit device_trace(summary_options selection) : selection_(std::move(selection)) {}

  read_options needed_input() const;
  void write(event const& e) override;
  void finish(trace_info const& info) override;

  // The rest is for after `finish`.

  /// By their starts.
  std::vector<activity> const& activities() const noexcept { return activities_; }
  std::vector<device> const& devices() const noexcept { return devices_; }
  std::vector<device_stream> const& streams() const noexcept { return streams_; }
  host_spans const& host() const noexcept { return host_; }
  thread_names const& threads() const noexcept { return threads_; }
  step_index const& steps() const noexcept { return steps_; }
  trace_info const& info() const noexcept { return info_; }
  std::int64_t origin_ns() const noexcept { return origin_.origin_ns(); }
  /// Whether there were any, selected or not.
  bool has_activities() const noexcept { return !streams_.empty(); }
  trace_notes notes() const;

  /// A span's name and category, and its arguments that are grouped by.
  event describe(std::uint32_t label) const { return labels_[label].view(); }
  std::string_view name(std::uint32_t label) const { return describe(label).name; }

  /// Cuts a span to the window. False if it is outside, or was issued in a skipped step.
  bool select(std::int64_t& start_ns, std::int64_t& end_ns, std::uint64_t thread,
              std::int64_t issued_ns) const;

  // These look from `span` outward, at that time, and give "(none)" if they find nothing.
  std::string_view operator_at(host_span const* span, std::int64_t time_ns) const;
  std::string_view annotation_at(host_span const* span, std::int64_t time_ns) const;

  std::string_view operator_of(activity const& work) const;
  std::string_view annotation_of(activity const& work) const;

 private:
  /// A span that may be an activity. Only the labels of the processes can tell.
  struct candidate {
    activity work;
    std::uint64_t thread;
    span_place place;
    std::string_view device, stream;  // as its arguments give them
    std::optional<std::uint64_t> correlation, flow = {};
  };

  /// A moment of a thread that has an id.
  struct link {
    std::uint64_t id, thread;
    std::int64_t start_ns, end_ns;
  };

  std::uint32_t label_of(event const& e);
  std::string_view keep_argument(event const& e, std::string_view key);
  void add_span(event const& e);
  void add_flow(event const& e, bool is_start, std::uint64_t id);
  std::string_view scope_of(std::uint64_t thread) const;
  std::uint32_t stream_of(candidate const& found);
  std::optional<launch> launch_by_correlation(candidate const& found) const;
  std::optional<launch> launch_by_flow(candidate const& found) const;
  void accept(candidate const& found);

  summary_options selection_;
  keyed_list<stored_event> labels_;
  string_pool texts_, device_numbers_, stream_numbers_;
  host_spans host_;
  std::vector<candidate> candidates_;
  std::vector<link> calls_, flow_starts_, flow_ends_;
  std::vector<activity> activities_;
  std::vector<device> devices_;
  std::vector<device_stream> streams_;
  thread_names threads_;
  step_index steps_;
  origin_finder origin_;
  time_window window_;
  trace_info info_;
  stored_event details_;
  std::uint64_t clamped_ = 0;
  bool is_from_torch_ = false, is_merged_ = false;
};

/// The name of the row for activities whose launch is not in the trace.
inline constexpr std::string_view no_launch_name = "(no launch)";
/// And for those that were launched outside any such span.
inline constexpr std::string_view no_span_name = "(none)";

}  // namespace tracelet::cli

#pragma once

#include "analysis/model/selection.hpp"

namespace tracelet::analysis {

/// What handed an activity to its device.
struct launch {
  std::int64_t start_ns, end_ns;
  std::uint64_t thread;
  std::optional<model_span> call;    // or else the span that made it
  std::optional<model_span> caller;  // the innermost span then that is no call into the device
};

/// A kernel, a copy or a fill.
struct activity {
  std::int64_t start_ns, end_ns;  // as the window leaves them
  std::uint32_t position, label, stream;
  span_role role;  // by its own name
  bool is_listed;
  bool is_shorter_than_launch;
  std::int64_t delay_ns;  // from the launch's end to the start
  std::optional<launch> origin;
};

struct device {
  std::string name;
  std::optional<std::int64_t> rank;
};

struct device_stream {
  std::string name;
  std::uint32_t device;
};

/// The name of the row for activities whose launch is not in the trace.
inline constexpr std::string_view no_launch_name = "(no launch)";
/// And for those that were launched outside any such span.
inline constexpr std::string_view no_span_name = "(none)";

/// The activities of a trace's devices, and what launched them. One is warm-up if its launch is.
class device_work {
 public:
  static model_needs needs(summary_options options, model_needs more = {}) {
    more.options = std::move(options);
    more.operators = more.links = true;
    return more;
  }

  explicit device_work(selection const& spans);

  selection const& spans() const noexcept { return *spans_; }
  trace_model const& model() const noexcept { return spans_->model(); }
  /// Without the calls into devices, which may return after their callers seem to have ended.
  span_tree const& callers() const noexcept { return *callers_; }

  /// By their starts.
  std::vector<activity> const& activities() const noexcept { return activities_; }
  keyed_list<device> const& devices() const noexcept { return devices_; }
  std::vector<device_stream> const& streams() const noexcept { return streams_; }

  /// Whether there were any, selected or not.
  bool has_any() const noexcept { return !streams_.empty(); }
  void require_any(run_files const& files) const;
  trace_notes notes() const;

  // These look from `caller` outward, and give "(none)" if they find nothing.
  std::string_view operator_at(std::optional<model_span> const& caller) const;
  std::string_view annotation_at(std::optional<model_span> const& caller) const;

  /// Whether it is a kernel of an operator that only moves data between devices.
  bool is_of_collective(activity const& work) const;
  std::string_view operator_of(activity const& work) const;
  std::string_view annotation_of(activity const& work) const;

  /// The innermost span that covers at least half of a time, and its operator and annotation. It
  /// looks at the thread that launched `next`, or else at the busiest.
  std::string host_during(std::int64_t start_ns, std::int64_t length_ns,
                          activity const& next) const;

 private:
  struct device_label {
    std::uint32_t stream;
    std::string_view stated_operator;
    bool is_local;
  };

  std::string_view name_of(std::optional<model_span> const& span) const;
  std::string_view scope_of(std::uint64_t thread) const;
  std::optional<model_span> operator_span(std::optional<model_span> const& caller) const;
  std::pair<std::string_view, std::uint32_t> owner_of(std::uint32_t label,
                                                      span_meaning const& meaning) const;
  void survey_labels();
  device_label describe(std::uint32_t label);
  void index_launches();
  std::optional<launch> launch_by_id(std::uint64_t id, std::uint64_t thread) const;
  std::optional<launch> launch_by_flow(model_span const& work, std::uint64_t thread) const;
  void add(model_span const& span);

  selection const* spans_;
  std::optional<span_tree> hosts_, callers_;  // only if there are activities
  std::map<std::uint32_t, device_label> labels_;
  mutable span_tree::known_answers operators_, annotations_;
  std::vector<bool> communicates_;  // by label
  /// The only device that an owner's spans name, for those that name none. Empty if they name
  /// several.
  std::map<std::pair<std::string_view, std::uint32_t>, std::string> only_devices_;
  std::vector<std::pair<std::uint64_t, model_span>> calls_;  // by their ids, the longest first
  std::vector<flow_point> flow_starts_, flow_ends_;
  string_pool stream_numbers_;
  std::vector<activity> activities_;
  keyed_list<device> devices_;
  std::vector<device_stream> streams_;
  std::optional<std::uint32_t> busiest_lane_;
  bool has_annotations_ = false, is_merged_ = false;
};

}  // namespace tracelet::analysis

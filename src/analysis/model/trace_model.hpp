#pragma once

#include <tracelet/analysis/summary_options.hpp>

#include "analysis/import/runs/trace_input.hpp"
#include "analysis/model/columns.hpp"
#include "analysis/model/counter_table.hpp"
#include "analysis/model/labels.hpp"
#include "analysis/model/lanes.hpp"
#include "analysis/model/longest_calls.hpp"
#include "analysis/model/sample_table.hpp"
#include "analysis/model/selection_rules.hpp"
#include "analysis/model/span_flows.hpp"
#include "analysis/model/span_parts.hpp"
#include "analysis/model/trace_outline.hpp"

namespace tracelet::analysis {

/// What a query needs of a trace, beyond the times and the labels of its spans.
struct model_needs {
  /// Those of the options that it will select by.
  summary_options options = {};
  bool spans = true;
  bool operators = false;  // the texts of `span_meaning`
  bool links = false, usage = false;
  bool parts = false, flows = false;  // between spans
  bool ids = false;  // each span's row is its number in the file, and steps are found
  bool counters = false, samples = false, steps = false;
  /// How many of each name's longest calls keep all their arguments, and of which names.
  std::size_t longest_calls = 0;
  std::function<bool(std::string_view)> is_explained = [](std::string_view) { return true; };
  bool one_place = false;  // for a trace that was made of another's device time
};

/// A span of a model, with the trace's own timestamps.
struct model_span : lane_span {
  std::uint32_t label;
  std::uint32_t row;  // in the columns
};

/// Takes one trace, and holds its spans. It never changes afterwards: a `selection` is a view.
class trace_model final : public event_sink {
 public:
  explicit trace_model(model_needs const& needs = {});
  /// Reads the input.
  trace_model(trace_input& input, model_needs const& needs);

  /// Tells the reader which arguments this needs.
  read_options needed_input() const;

  void write(event const& e) override;
  void write_leaves(leaves row) override;
  void finish(trace_info const& info) override;

  // The rest is for after `finish`.

  /// By lane, parents first.
  void for_each(std::invocable<model_span> auto visit) const {
    lanes_.for_each([&](lane_span const& span) { visit(resolve(span)); });
  }

  model_span at(std::uint32_t lane, std::uint32_t position) const {
    return resolve(lanes_.at(lane, position));
  }

  /// The same with a search for the lane.
  model_span at(std::uint32_t position) const { return at(lanes_.lane_at(position), position); }

  // These two need `parts`, and give positions. A part may lie outside its whole's time, and wholes
  // may form a circle.

  /// In the order of their starts.
  std::span<std::uint32_t const> parts_of(model_span const& whole) const {
    return parts_.parts_of(whole.row);
  }
  std::span<std::uint32_t const> wholes_of(model_span const& part) const {
    return parts_.wholes_of(part.row);
  }
  bool has_parts() const noexcept { return !parts_.empty(); }

  /// Empty without `flows`.
  span_flows const& flows() const noexcept { return flows_; }
  span_lanes const& lanes() const noexcept { return lanes_; }
  span_labels const& labels() const noexcept { return labels_; }
  span_columns const& columns() const noexcept { return columns_; }
  longest_calls const& longest() const noexcept { return longest_; }
  counter_table const& counters() const noexcept { return counters_; }
  sample_table const& samples() const noexcept { return samples_; }
  trace_outline const& outline() const noexcept { return outline_; }
  thread_names const& threads() const noexcept { return threads_; }
  trace_info const& info() const noexcept { return info_; }
  bool is_one_place() const noexcept { return needs_.one_place; }
  /// Those of the first spans, for a note on one that no span has.
  string_pool const& argument_keys() const noexcept { return argument_keys_; }

  /// As `source_sites` has it.
  std::string place_of(std::uint32_t label) const {
    return outline_.sites.place_of(labels_.example(label));
  }
  known_name known_name_of(std::uint32_t label) const {
    return {labels_.name(label), outline_.sites};
  }

  /// How wrong one duration may be. A trace that does not say is judged by its digits.
  double grain_ns() const noexcept;

 private:
  static constexpr std::uint32_t is_row = 1U << 31U;  // of a tag, which otherwise is a label

  struct known_label {
    std::uint64_t thread = 0;
    std::uint32_t label = UINT32_MAX;
  };

  model_span resolve(lane_span const& span) const {
    if (span.tag < is_row) return {span, span.tag, span_columns::no_row};
    return {span, columns_.label(span.tag - is_row), span.tag - is_row};
  }

  void add_span(event const& e);
  std::uint32_t label_of(event const& e);
  void place_links();

  model_needs needs_;
  span_lanes lanes_;
  span_labels labels_;
  span_columns columns_;
  span_parts parts_;
  span_flows flows_;
  longest_calls longest_;
  counter_table counters_;
  sample_table samples_;
  trace_outline outline_;
  thread_names threads_;
  stored_info info_;
  string_pool argument_keys_;
  std::vector<known_label> labels_by_id_;
  std::uint64_t span_count_ = 0, surveyed_ = 0;
  bool whole_microseconds_ = true;
};

}  // namespace tracelet::analysis

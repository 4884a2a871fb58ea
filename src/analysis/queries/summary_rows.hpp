#pragma once

#include "analysis/queries/call_tree.hpp"
#include "analysis/queries/row_types.hpp"
#include "analysis/queries/span_groups.hpp"

namespace tracelet::analysis {

struct summary_row {
  BOOST_HANA_DEFINE_STRUCT(summary_row, (std::string, name), (std::uint64_t, calls),
                           (nanoseconds, total), (nanoseconds, self),
                           (std::optional<percentage>, self_percent), (nanoseconds, min),
                           (nanoseconds, mean), (nanoseconds, p50), (nanoseconds, p90),
                           (nanoseconds, p99), (nanoseconds, max), (flag, async), (flag, too_short),
                           (flag, device));
};

struct tree_row {
  BOOST_HANA_DEFINE_STRUCT(tree_row, (std::string, name), (std::uint64_t, depth),
                           (std::uint64_t, calls), (nanoseconds, total),
                           (std::optional<percentage>, total_percent), (nanoseconds, self),
                           (flag, async), (flag, device), (flag, sampled));
};

struct counter_row {
  BOOST_HANA_DEFINE_STRUCT(counter_row, (std::string, name), (std::uint64_t, samples),
                           (double, min), (double, mean), (double, max), (double, last),
                           (std::string, process), (std::string, unit));
};

struct open_row {
  BOOST_HANA_DEFINE_STRUCT(open_row, (std::string, name), (std::string, thread),
                           (nanoseconds, began), (nanoseconds, open_for), (flag, async));
};

inline summary_row make_summary_row(span_group const& group, span_groups const& among) {
  span_totals const t = group.totals();
  return {std::string(t.name),
          t.calls,
          nanoseconds(t.total_ns),
          nanoseconds(t.self_ns),
          share_in(group.place, t.self_ns, among.wholes()),
          nanoseconds(t.min_ns),
          nanoseconds(t.mean_ns),
          nanoseconds(t.p50_ns),
          nanoseconds(t.p90_ns),
          nanoseconds(t.p99_ns),
          nanoseconds(t.max_ns),
          flag{t.async},
          flag{too_short(t, among.grain_ns())},
          flag{t.device}};
}

/// In the order of the nodes' numbers. With `indent`, names show their depth.
inline std::vector<tree_row> tree_rows(call_tree const& tree, bool indent) {
  constexpr std::uint32_t deepest_indent = 100;  // or the text would grow as the depth squared
  std::vector<tree_row> rows;
  for (std::size_t at = 0; at < tree.size(); ++at) {
    call_node const& node = tree[at];
    std::string const margin(indent ? 2 * std::min(node.depth, deepest_indent) : 0, ' ');
    rows.push_back({fmt::format("{}{}", margin, node.name), node.depth, node.calls,
                    nanoseconds(node.total_ns), share_in(node.place, node.total_ns, tree.wholes()),
                    nanoseconds(node.self_ns), flag{node.place == span_place::async},
                    flag{node.place == span_place::device}, flag{node.is_function}});
  }
  return rows;
}

/// Visits each counter that has samples in the window, with those.
void for_each_counter(selection const& spans,
                      std::invocable<counter_row, std::span<counter_sample const>> auto visit) {
  for (counter_series const& series : spans.model().counters()) {
    auto const first_from = [&](std::int64_t time_ns) {
      return std::partition_point(series.samples.begin(), series.samples.end(),
                                  [=](counter_sample s) { return s.time_ns < time_ns; });
    };
    auto const first = first_from(spans.window().from_ns), end = first_from(spans.window().to_ns);
    if (first >= end) continue;
    std::span const samples(first, end);
    double const last = samples.back().value;
    counter_row row{series.name,
                    samples.size(),
                    last,
                    0,
                    last,
                    last,
                    spans.model().threads().process(series.pid),
                    series.unit};
    long double sum = 0;
    for (counter_sample const& sample : samples) {
      row.min = std::min(row.min, sample.value);
      row.max = std::max(row.max, sample.value);
      sum += sample.value;
    }
    row.mean = static_cast<double>(sum / static_cast<long double>(row.samples));
    visit(row, samples);
  }
}

/// The spans still open at the trace's end: by thread, outermost first.
inline void add_open_rows(std::vector<open_row>& rows, selection const& spans) {
  trace_model const& model = spans.model();
  for (model_span const& span : spans.unfinished()) {
    span_labels::entry const& label = model.labels()[span.label];
    rows.push_back({spans.name(span.label), model.threads().thread(label.thread),
                    nanoseconds(span.start_ns - model.outline().origin_ns()),
                    nanoseconds(span.duration_ns()), flag{label.place == span_place::async}});
  }
}

}  // namespace tracelet::analysis

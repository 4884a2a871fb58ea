#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <tracelet/stats/totals_table.hpp>
#include <vector>

#include "report/report_frames.hpp"
#include "report/report_json.hpp"
#include "report/report_rows.hpp"
#include "report/report_source.hpp"

namespace tracelet::cli {

/// How much a page shows. docs/report.md states the same.
struct report_limits {
  static constexpr std::size_t bytes = 3'000'000;
  static constexpr std::size_t levels = 200;
  static constexpr std::size_t counters = 48;
  static constexpr std::size_t list_items = 40;

  /// These two shrink if long names would take the page past `bytes`.
  std::size_t rows = 3'000, frames = 20'000;
};

/// Turns traces into the JSON that the page's scripts read. Times are in nanoseconds.
class report_data {
 public:
  /// `base` has no files if there is nothing to compare with.
  report_data(report_source const& now, report_source const& base)
      : now_(&now),
        base_(&base),
        changes_(base.files.empty() ? std::vector<name_change>()
                                    : compare_sides(base.runs, now.runs)),
        rows_(all_report_rows(now.groups(), base.groups(), changes_)) {}

  std::string json() {
    for (report_limits most;; most = {most.rows / 2, most.frames / 2}) {
      page_value const all = page_within(most);
      if (all.json().size() <= report_limits::bytes || most.rows == 0) return all.json();
    }
  }

 private:
  using value = page_value;

  value page_within(report_limits most) {
    names_ = {};
    std::vector<report_row> const rows = choose_report_rows(rows_, most.rows);
    flame_graph const flame = make_flame_graph(now_->tree, most.frames, report_limits::levels);
    auto const charts = heaviest(now_->counters.size(), report_limits::counters,
                                 [&](auto at) { return now_->counters[at].what.totals.samples; });

    std::vector<span_totals> const& totals = now_->summary.rows();
    std::uint64_t spans = 0;
    for (span_totals const& row : totals) spans += row.calls;
    // A braced list is evaluated in order, so "names" has all that those before it used.
    return value::object(
        {{"files", list(now_->files)},
         {"base_files", list(base_->files)},
         {"warnings", list(of_both_sides(&report_source::warnings))},
         {"remarks", list(of_both_sides(&report_source::remarks))},
         {"open", list(of_both_sides(&report_source::open))},
         {"duration", now_->longest_ns},
         {"thread_time", thread_time_ns(totals)},
         {"spans", spans},
         {"name_count", totals.size()},
         {"left_out", value::object({{"rows", rows_.size() - rows.size()},
                                     {"counters", now_->counters.size() - charts.size()},
                                     {"narrow_frames", flame.too_narrow},
                                     {"deep_frames", flame.too_deep},
                                     {"below_level", report_limits::levels}})},
         {"counters", value::array(charts, [&](auto at) { return to_value(now_->counters[at]); })},
         {"rows", value::array(rows, [&](auto const& row) { return to_value(row); })},
         {"frames", value::array(flame.frames, [&](auto const& frame) { return to_value(frame); })},
         {"names", value::array(names_, std::identity())}});
  }

  template <class Item>
  std::vector<Item> of_both_sides(std::vector<Item> report_source::*member) const {
    std::vector<Item> items = now_->*member;
    items.insert(items.end(), (base_->*member).begin(), (base_->*member).end());
    return items;
  }

  template <class Item>
  static value list(std::vector<Item> const& items) {
    std::span const first(items.data(), std::min(items.size(), report_limits::list_items));
    return value::object({{"count", items.size()}, {"items", value::array(first, [](Item const& x) {
                                                      return to_value(x);
                                                    })}});
  }

  std::uint32_t number(std::string_view name) {
    return names_.number([name] { return name; }, name);
  }

  static value to_value(std::string const& text) { return text; }

  static value to_value(about_file<std::string> const& note) {
    return value::object({{"file", note.file}, {"text", note.what}});
  }

  static value to_value(about_file<open_row> const& span) {
    return value::object({{"file", span.file},
                          {"name", span.what.name},
                          {"thread", span.what.thread},
                          {"open_for", span.what.open_for.count()}});
  }

  static value to_value(about_file<counter_chart> const& chart) {
    counter_row const& totals = chart.what.totals;
    auto const point = [](counter_sample p) { return value::array({p.time_ns, p.value}); };
    return value::object({{"file", chart.file},
                          {"name", totals.name},
                          {"process", totals.process},
                          {"from", chart.what.extent.from_ns},
                          {"to", chart.what.extent.to_ns},
                          {"samples", totals.samples},
                          {"min", totals.min},
                          {"mean", totals.mean},
                          {"max", totals.max},
                          {"points", value::array(chart.what.points, point)}});
  }

  static value to_value(span_group const* group, duration_bins bins) {
    if (group == nullptr) return {};
    span_totals const t = group->totals();
    return value::object({{"calls", t.calls},
                          {"total", t.total_ns},
                          {"self", t.self_ns},
                          {"min", t.min_ns},
                          {"mean", t.mean_ns},
                          {"p50", t.p50_ns},
                          {"p90", t.p90_ns},
                          {"p99", t.p99_ns},
                          {"max", t.max_ns},
                          {"bins", value::array(bins.fill(group->durations_ns), std::identity())}});
  }

  static value to_value(name_change const& change) {
    return value::object({{"verdict", name_of(change.kind)},
                          {"stands_out", change.stands_out()},
                          {"self", change.self_change_ns()},
                          {"percent", change.percent},
                          {"low", change.low_percent},
                          {"high", change.high_percent}});
  }

  value to_value(report_row const& row) {
    bool const brief =
        row.now != nullptr && too_short(row.now->totals(), now_->groups().grain_ns());
    duration_bins const bins = row.bins();
    return value::object({{"name", number(row.either().name)},
                          {"async", row.either().async},
                          {"too_short", brief},
                          {"scale", value::array({bins.from, bins.to})},
                          {"now", to_value(row.now, bins)},
                          {"base", to_value(row.base, bins)},
                          {"change", row.change != nullptr ? to_value(*row.change) : value()}});
  }

  // There are many, so they go without keys.
  value to_value(flame_frame const& frame) {
    return value::array({frame.node != nullptr ? number(frame.node->name) : value(), frame.parent,
                         frame.async, frame.calls, frame.width_ns, frame.merged});
  }

  report_source const *now_, *base_;
  std::vector<name_change> changes_;
  std::vector<report_row> rows_;
  keyed_list<std::string_view> names_;  // rows and frames refer to them by number
};

}  // namespace tracelet::cli

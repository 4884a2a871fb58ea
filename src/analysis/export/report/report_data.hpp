#pragma once

#include <fmt/core.h>

#include "analysis/export/report/name_sets.hpp"
#include "analysis/export/report/report_findings.hpp"
#include "analysis/export/report/report_frames.hpp"
#include "analysis/export/report/report_json.hpp"
#include "analysis/export/report/report_rows.hpp"
#include "analysis/export/report/report_source.hpp"
#include "analysis/queries/diff/diff_rows.hpp"
#include "analysis/queries/summary_rows.hpp"

namespace tracelet::analysis {

/// How much a page shows. docs/report.md states the same.
struct report_limits {
  static constexpr std::size_t bytes = 3'000'000;  // beside the timelines
  static constexpr std::size_t levels = 200;
  static constexpr std::size_t list_items = 40;

  /// These shrink if the page would pass `bytes`.
  std::size_t rows = 3'000, frames = 20'000, sets = 160'000, stacks = 1'000;

  /// The search's data and the rest take turns.
  report_limits halved() const noexcept {
    return sets > 4 * frames ? report_limits{rows, frames, sets / 2, stacks}
                             : report_limits{rows / 2, frames / 2, sets, stacks / 2};
  }
};

/// Turns traces into the JSON that the page's scripts read. Times are in nanoseconds.
class report_data {
 public:
  /// `base` has no files if there is nothing to compare with.
  report_data(report_source const& now, report_source const& base,
              comparison_rules const& rules = {}, std::string options = {})
      : now_(&now),
        base_(&base),
        rules_(rules),
        options_(std::move(options)),
        compared_(base.files.empty() ? comparison() : compare_sides(base.runs, now.runs, rules)),
        rows_(all_report_rows(now.groups, base.groups, compared_.changes)),
        sets_(name_sets(now.tree)) {}

  std::string json() {
    for (report_limits most;; most = most.halved()) {
      page_value const figures = figures_within(most);
      if (figures.json().size() > report_limits::bytes && most.rows != 0) continue;
      return value::object(
                 {{"figures", figures}, {"timelines", value::array(now_->timelines, timeline)}})
          .json();
    }
  }

 private:
  using value = page_value;

  static value timeline(run_timeline const& own) {
    return value::object({{"run", own.run}, {"file", own.file}, {"data", own.data}});
  }

  value figures_within(report_limits most) {
    names_ = {};
    std::vector<report_row> const rows = choose_report_rows(rows_, most.rows);
    flame_graph const flame = make_flame_graph(now_->tree, most.frames, report_limits::levels);
    std::span const calls(now_->calls.data(), std::min(now_->calls.size(), most.rows / 4));
    std::vector<name_set> const sets = heaviest_sets(sets_, most.sets);
    place_times const wholes = now_->groups.wholes();
    std::uint64_t spans = 0;
    for (span_group const& group : now_->groups) spans += group.durations.size();
    auto remarks = of_both_sides(&report_source::remarks);
    for (std::string& note : now_->groups.notes()) remarks.push_back({"", std::move(note)});
    // A braced list is evaluated in order, so "names" has all that those before it used.
    return value::object(
        {{"files", list(now_->files)},
         {"base_files", list(base_->files)},
         {"warnings", list(of_both_sides(&report_source::warnings))},
         {"remarks", list(remarks)},
         {"open", stacks(most.stacks)},
         {"options", options_},
         {"has_text_arguments", now_->text == text_arguments::shown},
         {"findings", findings()},
         {"tails", value::array(now_->tails, [](auto const& tail) { return to_value(tail); })},
         {"calls", value::array(calls, [this](report_call const& call) { return to_value(call); })},
         {"gpu", gpu()},
         {"duration", now_->longest_ns},
         {"wholes", value::array({wholes[span_place::thread], wholes[span_place::async],
                                  wholes[span_place::device]})},
         {"spans", spans},
         {"name_count", now_->groups.size()},
         {"left_out", value::object({{"rows", rows_.size() - rows.size()},
                                     {"sets", sets_.size() - sets.size()},
                                     {"narrow_frames", flame.too_narrow},
                                     {"deep_frames", flame.too_deep},
                                     {"below_level", report_limits::levels}})},
         {"rows", value::array(rows, [&](auto const& row) { return to_value(row); })},
         {"frames", value::array(flame.frames, [&](auto const& frame) { return to_value(frame); })},
         {"sets", value::array(sets, [&](auto const& set) { return to_value(set); })},
         {"has_all_names",
          2 * most.rows >= report_limits().rows && number_all_names(2 * most.sets)},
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

  /// With them a search knows when a single row has all of its answer.
  bool number_all_names(std::size_t most) {
    if (now_->groups.size() > most) return false;
    for (span_group const& group : now_->groups) number(group.name);
    return true;
  }

  static value to_value(std::string const& text) { return text; }

  static value to_value(about_file<std::string> const& note) {
    return value::object({{"file", note.file}, {"text", note.what}});
  }

  template <table_row Row>
  static value to_value(Row const& row) {
    return value::object(row, {});
  }

  value findings() const {
    auto const of = [](std::vector<std::string> const& lines) {
      return value::array(lines, sentence_value);
    };
    return value::object(
        {{"changes", base_->files.empty() ? of({}) : of(change_findings(compared_, rules_))},
         {"time", of(time_findings(now_->groups, now_->is_device_time))},
         {"gpu", of(gpu_findings(now_->gpu))}});
  }

  value gpu() const {
    return value::object({{"time", list(now_->gpu.time())},
                          {"idle", list(now_->gpu.idle())},
                          {"operators", list(now_->gpu.operators())}});
  }

  /// At most `most` of them, and of the threads and the frames of all of them together ten times
  /// that.
  value stacks(std::size_t most) const {
    auto const all = of_both_sides(&report_source::open);
    std::span const shown(all.data(), std::min(all.size(), most));
    std::size_t const each = 10 * most / std::max<std::size_t>(shown.size(), 1);
    auto const frame = [](open_stack::frame const& f) {
      return value::array({f.name, f.least_ns, f.most_ns});
    };
    auto const stack = [&](about_file<open_stack> const& s) {
      std::span const threads(s.what.threads);
      std::span const frames(s.what.frames);
      return value::object(
          {{"file", s.file},
           {"async", s.what.async},
           {"thread_count", threads.size()},
           {"depth", frames.size()},
           {"threads",
            value::array(threads.first(std::min(threads.size(), each)), std::identity())},
           {"frames", value::array(frames.last(std::min(frames.size(), each)), frame)}});
    };
    std::size_t spans = 0;
    for (auto const& s : all) spans += s.what.threads.size() * s.what.frames.size();
    return value::object(
        {{"count", all.size()}, {"spans", spans}, {"items", value::array(shown, stack)}});
  }

  static value to_value(about_file<worst_calls::name_tail> const& tail) {
    slow_calls const& own = tail.what.calls;
    return value::object({{"file", tail.file},
                          {"name", tail.what.name.first},
                          {"heading", tail_heading(own)},
                          {"calls", own.count},
                          {"typical", own.typical},
                          {"rows", list(own.tail)}});
  }

  value to_value(report_call const& own) const {
    slow_call const& call = own.call;
    bool const is_large = call.row.excess >= now_->calls.front().call.row.excess / 100;
    return value::object(call.row, {{"row", own.row.first},
                                    {"place", static_cast<int>(own.row.second)},
                                    {"run", own.run},
                                    {"number", own.number},
                                    {"at", timestamp_text(call.row.start.count())},
                                    {"advice", call.advice},
                                    {"stands_out", call.is_in_tail && is_large && !own.is_repeat}});
  }

  static value to_value(span_group const* group, span_groups const& among, duration_bins bins) {
    if (group == nullptr) return {};
    return value::object(make_summary_row(*group, among),
                         {{"bins", value::array(bins.fill(group->durations), std::identity())}},
                         "name");
  }

  static value to_value(name_change const& change) {
    return value::object(make_diff_row(change, false), {{"stands_out", change.stands_out()}},
                         "name");
  }

  value spread_of(report_row const& row) const {
    auto const found = now_->spreads.find({std::string(row.either().name), row.either().place});
    if (found == now_->spreads.end()) return {};
    return value::object({{"calls", found->second.calls}, {"excess", found->second.excess_ns}});
  }

  value sites_of(report_row const& row) const {
    auto const found = now_->sites.find(row.either().name);
    if (found == now_->sites.end()) return list(std::vector<std::string>());
    return list(std::vector(found->second.begin(), found->second.end()));
  }

  value to_value(report_row const& row) {
    // The same for both sides, so that one can be drawn over the other.
    std::int64_t least_ns = INT64_MAX, most_ns = 0;
    for (span_group const* side : {row.now, row.base}) {
      if (side == nullptr) continue;
      side->durations.for_each([&](std::int64_t ns) {
        least_ns = std::min(least_ns, ns);
        most_ns = std::max(most_ns, ns);
      });
    }
    duration_bins const bins(least_ns, most_ns);
    return value::object({{"name", number(row.either().name)},
                          {"place", static_cast<int>(row.either().place)},
                          {"sites", sites_of(row)},
                          {"spread", spread_of(row)},
                          {"scale", value::array({bins.from, bins.to})},
                          {"now", to_value(row.now, now_->groups, bins)},
                          {"base", to_value(row.base, base_->groups, bins)},
                          {"change", row.change != nullptr ? to_value(*row.change) : value()}});
  }

  // There are many, so they go without keys.
  value to_value(flame_frame const& frame) {
    return value::array({frame.node != nullptr ? number(frame.node->name) : value(), frame.parent,
                         static_cast<int>(frame.place), frame.calls, frame.width_ns, frame.merged,
                         frame.node != nullptr && frame.node->is_function ? 1 : 0});
  }

  value to_value(name_set const& set) {
    return value::array({number(set.name), set.parent, static_cast<int>(set.place), set.self_ns});
  }

  report_source const *now_, *base_;
  comparison_rules rules_;
  std::string options_;
  comparison compared_;
  std::vector<report_row> rows_;
  std::vector<name_set> sets_;
  keyed_list<std::string_view> names_;  // rows and frames refer to them by number
};

}  // namespace tracelet::analysis

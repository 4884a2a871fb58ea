#pragma once

#include "analysis/base/suffix.hpp"
#include "analysis/import/trace_losses.hpp"
#include "analysis/queries/diff/comparison.hpp"
#include "analysis/queries/selected_trace.hpp"

namespace tracelet::analysis {

/// Reads the sides of a comparison, and sees to it that a gate judges what it was asked to.
class side_reader {
 public:
  side_reader(run_reading how, bool needs_whole_runs, listener& out)
      : how_(std::move(how)), out_(&out), needs_whole_runs_(needs_whole_runs) {
    how_.for_comparison = true;
  }

  void add(std::vector<run_files> const& runs, diff_side& side) {
    for_each_run(runs, how_, *out_, [&](selected_trace& run) {
      std::size_t const before = side.spans();
      side.add_run(run.rows);
      check(run, side.spans() == before);
    });
    runs_ += runs.size();
  }

  /// `base` and `next` are the sides' paths.
  void require_something_to_judge(comparison const& found, std::string const& base,
                                  std::string const& next) const {
    for (auto const& [what, in] : misses_) {
      if (in.is_mistake && in.runs >= runs_)
        throw std::invalid_argument(what + ", so the gate would not judge what it was asked to");
    }
    if (std::any_of(found.changes.begin(), found.changes.end(),
                    [](name_change const& c) { return c.is_shared(); }))
      return;
    throw trace_error(fmt::format(
        "{} and {} have no name in common{}, so there is nothing to judge", input_name(base),
        input_name(next), found.too_small != 0 ? " with that share" : ""));
  }

 private:
  struct miss {
    std::size_t runs = 0;
    bool is_mistake = false;
  };

  void check(selected_trace& run, bool is_empty) {
    trace_notes notes;
    note_count(notes, "spans still open at the end, which look shorter than they were",
               run.spans.unfinished().size());
    run.input.tell(notes);
    for (unmatched_option const& option : run.spans.unmatched()) {
      ++misses_[option.what].runs;
      misses_[option.what].is_mistake |= option.is_mistake;
    }
    std::string_view lack = lack_of(run.model.info());
    if (lack.empty() && is_empty) lack = "has no spans to compare";
    if (needs_whole_runs_ && !lack.empty()) {
      throw trace_error(fmt::format(
          "{}: the trace {}, and may look faster than it was; --allow-incomplete takes it anyway",
          input_name(run.input.files().name()), lack));
    }
    bool const is_open = std::ranges::count(run.input.notes(), open_array_note) != 0;
    if (is_open || has_suffix(run.input.files().paths().back(), "json"))
      (is_open ? open_array_ : closed_) = input_name(run.input.files().name());
    // A program that closes its array when it can has been cut short where it did not.
    if (needs_whole_runs_ && !open_array_.empty() && !closed_.empty()) {
      throw trace_error(fmt::format(
          "{}: the trace has no end, though {} has one, and may look faster than it was; "
          "--allow-incomplete takes it anyway",
          open_array_, closed_));
    }
  }

  run_reading how_;
  listener* out_;
  bool needs_whole_runs_;
  std::size_t runs_ = 0;
  std::string open_array_, closed_;     // the latest run of each kind of JSON
  std::map<std::string, miss> misses_;  // by what matched nothing
};

}  // namespace tracelet::analysis

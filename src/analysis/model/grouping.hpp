#pragma once

#include "analysis/model/selection.hpp"

namespace tracelet::analysis {

/// Puts a selection's spans into rows, as its options say. A row is a name and a place.
class grouping {
 public:
  /// Runs have other ids each time, so to compare them, threads and processes go by their names.
  explicit grouping(selection const& spans, bool hides_ids = false)
      : spans_(&spans),
        keys_(keys_of(spans.options())),
        hides_ids_(hides_ids),
        has_steps_(groups_by(spans.options(), group_by::step)),
        known_(spans.model().labels().size()) {}

  selection const& spans() const noexcept { return *spans_; }

  /// Rows are numbered from 0 as they are met.
  std::uint32_t row_of(selected_span const& span) {
    known_row& known = known_[span.label];
    std::optional<std::int64_t> step;
    if (has_steps_) {
      trace_model const& model = spans_->model();
      step =
          model.outline().steps.step_at(pid_of(model.labels()[span.label].thread), span.start_ns);
    }
    if (known.row == UINT32_MAX || known.step != step)
      known = {names_.number(name_of(span.label, step), static_cast<unsigned>(span.place)), step};
    return known.row;
  }

  std::string_view name(std::uint32_t row) const { return names_[row]; }

 private:
  struct known_row {
    std::uint32_t row = UINT32_MAX;
    std::optional<std::int64_t> step;
  };

  std::string name_of(std::uint32_t label, std::optional<std::int64_t> step) const {
    constexpr std::string_view separator = " / ";
    std::string all;
    for (group_key const& key : keys_) {
      std::string part = part_of(label, step, key);
      if (part.empty() && key.by != group_by::name) part = "(none)";
      if (keys_.size() == 1) return part;
      if (&key != keys_.data()) all += separator;
      all += contains(part, separator) ? json_string(part) : part;
    }
    return all;
  }

  std::string part_of(std::uint32_t label, std::optional<std::int64_t> step,
                      group_key const& key) const {
    thread_names const& threads = spans_->model().threads();
    event const e = spans_->model().labels().example(label);
    auto const bare = [](std::string_view name) {
      return std::string(name.empty() ? "(unnamed)" : name);
    };
    switch (key.by) {
      case group_by::category: return std::string(e.category);
      case group_by::thread:
        return hides_ids_ ? bare(threads.thread_name(thread_key(e)))
                          : threads.thread(thread_key(e));
      case group_by::process:
        return hides_ids_ ? bare(threads.process_name(e.pid)) : threads.process(e.pid);
      case group_by::step: return step ? std::to_string(*step) : "";
      case group_by::argument: return member_text(e.args, key.argument);
      default: return spans_->name(label);
    }
  }

  selection const* spans_;
  std::vector<group_key> keys_;
  bool hides_ids_, has_steps_;
  std::vector<known_row> known_;  // by label: that of its last span
  string_pool names_;
};

}  // namespace tracelet::analysis

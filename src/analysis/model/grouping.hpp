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
        has_steps_(groups_by(spans.options(), group_by::step)) {}

  selection const& spans() const noexcept { return *spans_; }

  /// A small number. All spans that share it are in one row, and a row may have several.
  TRACELET_DETAIL_INLINE std::uint32_t key_of(model_span const& span) {
    return has_steps_ ? key_in_step(span.label, span.start_ns) : span.label;
  }

  /// It is worked out anew, so ask once for each key.
  std::string name(std::uint32_t key) const {
    return has_steps_ ? name_of(stepped_[key].first, stepped_[key].second)
                      : name_of(key, std::nullopt);
  }

 private:
  TRACELET_DETAIL_NOINLINE std::uint32_t key_in_step(std::uint32_t label, std::int64_t start_ns) {
    trace_model const& model = spans_->model();
    auto const step = model.outline().steps.step_at(pid_of(model.labels()[label].thread), start_ns);
    return stepped_.number([&] { return std::pair(label, step); }, label, step.has_value(),
                           step.value_or(0));
  }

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
      case group_by::site: {
        std::string const place = spans_->model().place_of(label);
        return spans_->name(label) + (place.empty() ? "" : " (" + place + ")");
      }
      default: return spans_->name(label);
    }
  }

  selection const* spans_;
  std::vector<group_key> keys_;
  bool hides_ids_, has_steps_;
  keyed_list<std::pair<std::uint32_t, std::optional<std::int64_t>>> stepped_;
};

}  // namespace tracelet::analysis

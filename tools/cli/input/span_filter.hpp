#pragma once

#include <string_view>
#include <tracelet/analysis/read/forwarding_sink.hpp>
#include <tracelet/analysis/read_options.hpp>
#include <tracelet/analysis/spans/span_rules.hpp>
#include <tracelet/analysis/spans/step_index.hpp>
#include <tracelet/analysis/summary_options.hpp>
#include <tracelet/analysis/trace_error.hpp>
#include <utility>

#include "common/library.hpp"

namespace tracelet::cli {

/// A first pass, for what a selection counts from: the first event, and the steps.
class trace_outline : public origin_finder {
 public:
  static read_options needed_input() { return {.needed_args = {{std::string(step_index::key)}}}; }

  void write(event const& e) override {
    origin_finder::write(e);
    steps.read(e);
  }

  void finish(trace_info const& /*info*/) override { steps.finish(origin_ns()); }

  step_index steps;
};

/// Whether anything but a window is selected.
inline bool picks_spans(summary_options const& selection) noexcept {
  return !selection.names.empty() || !selection.categories.empty() || selection.skip_steps != 0;
}

inline bool is_whole_trace(summary_options const& selection) noexcept {
  return selection.window == time_window() && !picks_spans(selection);
}

inline bool is_picked(event const& span, summary_options const& selection,
                      step_index const& steps) {
  return in_categories(span.category, selection.categories) &&
         in_names(span.name, selection.names) &&
         !steps.is_in_first(selection.skip_steps, span.pid, span.time_ns);
}

/// Passes on the spans that are picked, and all other events.
class span_filter final : public forwarding_sink {
 public:
  /// With a `key`, only the spans with that argument are judged.
  span_filter(event_sink& next, summary_options const& selection, step_index const& steps,
              std::string_view key = {})
      : forwarding_sink(next), selection_(&selection), steps_(&steps), key_(key) {}

  void write(event const& e) override {
    if (!picks_spans(*selection_)) return forwarding_sink::write(e);
    // Without their begins, the spans that stay need no new depths.
    if (e.kind == event_kind::begin) return;
    if ((e.kind == event_kind::span || e.kind == event_kind::async_span) &&
        (key_.empty() || e.find(key_) != nullptr)) {
      if (!is_picked(e, *selection_, *steps_)) return;
      is_empty_ = false;
    }
    event whole = e;
    whole.announced = false;
    forwarding_sink::write(whole);
  }

  trace_notes notes() const {
    trace_notes found;
    if (picks_spans(*selection_) && is_empty_) found.emplace_back("no span is selected");
    if (selection_->skip_steps != 0 && steps_->empty())
      found.emplace_back(step_index::missing_note);
    return found;
  }

 private:
  summary_options const* selection_;
  step_index const* steps_;
  std::string_view key_;
  bool is_empty_ = true;
};

}  // namespace tracelet::cli

#pragma once

#include "analysis/base/forwarding_sink.hpp"
#include "analysis/base/times.hpp"
#include "analysis/model/selection_rules.hpp"
#include "analysis/model/trace_outline.hpp"

namespace tracelet::analysis {

/// Passes on the spans that the options pick, and all other events.
class span_filter final : public forwarding_sink {
 public:
  span_filter(event_sink& next, summary_options const& options, trace_outline const& outline)
      : forwarding_sink(next), options_(&options), outline_(&outline) {}

  void write(event const& e) override {
    if (!picks_spans(*options_)) return forwarding_sink::write(e);
    // Without their begins, the spans that stay need no new depths.
    if (e.kind == event_kind::begin) return;
    if (is_span(e)) {
      if (!in_categories(e.category, options_->categories) ||
          !in_names({e.name, outline_->sites}, options_->names) ||
          !has_arguments(e.args, options_->where) ||
          outline_->steps.is_in_first(options_->skip_steps, e.pid, e.time_ns))
        return;
      is_empty_ = false;
    }
    event whole = e;
    whole.announced = false;
    forwarding_sink::write(whole);
  }

  trace_notes notes() const {
    trace_notes found;
    if (picks_spans(*options_) && is_empty_) found.emplace_back("no span is selected");
    if (options_->skip_steps != 0 && outline_->steps.empty())
      found.emplace_back(step_index::missing_note);
    return found;
  }

 private:
  summary_options const* options_;
  trace_outline const* outline_;
  bool is_empty_ = true;
};

}  // namespace tracelet::analysis

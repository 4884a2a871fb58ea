#include "analysis/queries/selected_trace.hpp"

#include "analysis/base/in_parallel.hpp"
#include "analysis/queries/gpu/device_time.hpp"

namespace tracelet::analysis {
namespace {

model_needs needs_of(run_reading const& how) {
  if (how.device_time)
    return {.options = selection_of_device_time(how.selection), .one_place = true};
  model_needs needs = how.needs;
  needs.options = how.selection;
  needs.steps = how.for_comparison;
  return needs;
}

/// Fills the model, and returns the options that are left to apply to it.
summary_options read(selected_trace& trace, run_reading const& how) {
  if (!how.device_time) {
    trace.input.read(trace.model, trace.model.needed_input());
    return how.selection;
  }
  trace_model const& real =
      trace.real.emplace(trace.input, device_work::needs(how.selection, how.needs));
  selection const spans(real,
                        {.window = how.selection.window, .skip_steps = how.selection.skip_steps});
  device_work const work(spans);
  work.require_any(trace.input.files());
  trace.remarks = work.notes();
  write_device_time(work, trace.model);
  return selection_of_device_time(how.selection);
}

}  // namespace

selected_trace::selected_trace(run_files files, run_reading const& how, listener& out)
    : input(std::move(files), out, how.reads),
      model(needs_of(how)),
      spans(model, read(*this, how)),
      rows(spans, how.for_comparison) {
  for (std::string& note : spans.notes_on_nesting()) remarks.push_back(std::move(note));
  for (std::string& note : model.samples().notes()) remarks.push_back(std::move(note));
}

void for_each_run(std::vector<run_files> const& runs, run_reading const& how, listener& out,
                  std::function<void(selected_trace&)> const& visit) {
  in_parallel(
      runs.size(), how.jobs,
      [&](std::size_t at) { return std::make_unique<selected_trace>(runs[at], how, out); },
      [&](std::unique_ptr<selected_trace> const& trace) {
        trace->input.tell(trace->remarks);
        visit(*trace);
      });
}

}  // namespace tracelet::analysis

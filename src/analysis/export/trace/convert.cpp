#include "analysis/export/trace/convert.hpp"

#include "analysis/export/trace/async_arrows.hpp"
#include "analysis/export/trace/span_filter.hpp"
#include "analysis/export/trace/tie_order.hpp"
#include "analysis/export/trace/time_shift.hpp"
#include "analysis/export/trace/window_filter.hpp"

namespace tracelet::analysis {
namespace {

void in_one_pass(run_files const& run, event_sink& sink, listener& out) {
  trace_input input(run, out);
  input.read(sink, {.tensor_data = true});
  input.tell();
}

// Only a whole pass can find the first event, which the window counts from, and the parents that
// must come earlier: in JSON, and wherever the spans that tell them may be left out.
void in_two_passes(trace_input& input, summary_options const& options, std::string_view suffix,
                   event_sink& sink) {
  trace_outline outline(options.skip_steps != 0);
  async_arrow_finder arrows(outline);
  tie_finder ties(arrows);
  bool const is_json = suffix == "json", mends_ties = is_json || !is_whole_trace(options);
  input.read(mends_ties ? static_cast<event_sink&>(ties) : outline, trace_outline::needed_input());

  trace_notes of_arrows;
  async_arrow_marker marker(sink, is_json ? arrows.take(of_arrows) : arrow_ids());
  time_shift shift(marker, suffix == "pftrace" ? outline.origin_ns() : 0);
  span_filter picker(shift, options, outline);
  window_filter filter(picker, options.window, outline);
  tie_mender mender(filter, ties.take_misordered());
  input.read(mender, {.tensor_data = true});
  for (trace_notes const& notes : {of_arrows, picker.notes(), filter.notes(), shift.notes()})
    input.tell(notes);
}

/// False if the trace has a negative time, which Perfetto's format cannot hold as it is.
bool writes_as_it_is(run_files const& run, trace_target const& target, listener& out) {
  try {
    auto const fill = [&](event_sink& sink) {
      negative_time_guard guard(sink);
      in_one_pass(run, guard, out);
    };
    target.write(fill, {}, out);
  } catch (negative_time_guard::found const&) {
    return false;
  }
  return true;
}

}  // namespace

void convert_run(run_files const& run, trace_target const& target, summary_options const& options,
                 listener& out) {
  bool const is_whole = is_whole_trace(options);
  bool const can_try_again = trace_input::is_regular(run) && !target.is_stream();
  std::string_view const suffix = target.suffix;
  if (suffix == "pftrace" && is_whole && can_try_again && writes_as_it_is(run, target, out)) return;
  // Folded stacks select by themselves.
  bool const needs_outline =
      suffix == "json" || suffix == "pftrace" || (!is_whole && suffix != "folded");
  auto const fill = [&](event_sink& sink) {
    if (!needs_outline) return in_one_pass(run, sink, out);
    trace_input input(run, out, passes::several);
    in_two_passes(input, options, suffix, sink);
  };
  target.write(fill, options, out);
}

void read_window(run_files const& run, time_window window, event_sink& sink, listener& out) {
  if (window == time_window()) return in_one_pass(run, sink, out);
  trace_input input(run, out, passes::several);
  read_window(input, window, sink);
}

void read_window(trace_input& input, time_window window, event_sink& sink) {
  in_two_passes(input, {.window = window}, "", sink);
}

}  // namespace tracelet::analysis

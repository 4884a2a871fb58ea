#include "convert/convert.hpp"

#include <memory>
#include <stdexcept>
#include <tracelet/platform/file.hpp>

#include "common/console.hpp"
#include "common/options.hpp"
#include "convert/flatten.hpp"
#include "input/input.hpp"
#include "input/span_filter.hpp"
#include "input/window_filter.hpp"
#include "output/output_file.hpp"
#include "output/output_options.hpp"
#include "output/tie_order.hpp"
#include "output/time_shift.hpp"

namespace tracelet::cli {
namespace {

/// False if the trace has a negative time, or if it could not be read and written again should it
/// have one.
bool in_one_pass(run_files const& run, output_options const& output) {
  if (!rereadable_input::is_regular(run) || output.path() == "-" ||
      platform::is_stream(output.path().c_str()))
    return false;
  try {
    output.write([&](event_sink& out) {
      negative_time_guard guard(out);
      read_input(run, guard, {.tensor_data = true});
    });
  } catch (negative_time_guard::found const&) {
    return false;
  }
  return true;
}

// Only a whole pass can find the first event, which the window counts from, and the parents that
// JSON must have earlier.
void in_two_passes(run_files const& run, summary_options const& selection, std::string_view suffix,
                   event_sink& out) {
  rereadable_input input(run);
  trace_outline outline;
  tie_finder ties(outline);
  input.read(suffix == "json" ? static_cast<event_sink&>(ties) : outline,
             trace_outline::needed_input());
  time_shift shift(out, suffix == "pftrace" ? outline.origin_ns() : 0);
  span_filter picker(shift, selection, outline.steps);
  window_filter filter(picker, selection.window, outline);
  tie_mender mender(filter, ties.take_misordered());
  input.read(mender, {.tensor_data = true});
  print_notes(run.name(), picker.notes());
  print_notes(run.name(), filter.notes());
  print_notes(run.name(), shift.notes());
}

class convert_command final : public subcommand {
 public:
  help describe() const override {
    return {"convert", "Write a trace, or a time window of it, in another format",
            "  tracelet convert huge.json.gz -o piece.json --from 60s --to 61s\n"
            "  tracelet convert logs/ -o recent.pftrace --last 5s\n"
            "  tracelet convert crashed.json -o recovered.pftrace\n"
            "  tracelet convert trace.json -o stacks.folded\n"
            "  tracelet convert trace.json -o events.csv.gz\n"
            "  tracelet convert trace.json -o spans.csv --flatten --skip-steps 1"};
  }

  void declare(option_list& options) override {
    options.value({"FILE", "", "A trace, or a run's folder; - is standard input", true},
                  text_into(file_));
    output_.declare(options);
    options.flag("--flatten",
                 "CSV with a row for each span: its parent, step, self time and arguments",
                 flattens_);
    selection_.declare(options);
  }

  exit_status run() override {
    summary_options const selection = selection_.get();

    run_files const run = one_run_at(file_);
    output_.require_other_than(run, is_whole_trace(selection) && run.paths().size() == 1);
    // Where a journal is read in its place, it may be an earlier run's only trace.
    if (file_ != "-" && output_.path() != "-") require_other_file(output_.path(), file_);
    if (flattens_) return flatten(run, selection);
    convert_run(run, output_, selection);
    return done;
  }

 private:
  exit_status flatten(run_files const& run, summary_options const& selection) const {
    if (output_.suffix(".csv") != "csv")
      throw std::invalid_argument("--flatten writes CSV, so OUT must end in .csv");
    output_.write_bytes([&](byte_sink& out) { write_flat_csv(run, selection, out); });
    return done;
  }

  std::string file_;
  output_options output_;
  selection_options selection_;
  bool flattens_ = false;
};

}  // namespace

void convert_run(run_files const& run, output_options const& output,
                 summary_options const& selection) {
  bool const is_whole = is_whole_trace(selection);
  std::string_view const suffix = output.suffix();
  if (suffix == "pftrace" && is_whole && in_one_pass(run, output)) return;
  // Folded stacks select by themselves.
  bool const needs_outline =
      suffix == "json" || suffix == "pftrace" || (!is_whole && suffix != "folded");
  auto const fill = [&](event_sink& out) {
    if (needs_outline) return in_two_passes(run, selection, suffix, out);
    read_input(run, out, {.tensor_data = true});
  };
  output.write(fill, selection);
}

std::unique_ptr<subcommand> make_convert() { return std::make_unique<convert_command>(); }

}  // namespace tracelet::cli

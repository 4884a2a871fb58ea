#include <filesystem>
#include <memory>
#include <tracelet/platform/file.hpp>

#include "common/console.hpp"
#include "common/options.hpp"
#include "input/input.hpp"
#include "input/window_filter.hpp"
#include "output/output_options.hpp"
#include "output/tie_order.hpp"
#include "output/time_shift.hpp"

namespace tracelet::cli {
namespace {

class convert_command final : public subcommand {
 public:
  help describe() const override {
    return {"convert", "Write a trace, or a time window of it, in another format",
            "  tracelet convert huge.json.gz -o piece.json --from 60s --to 61s\n"
            "  tracelet convert logs/ -o recent.pftrace --last 5s\n"
            "  tracelet convert trace.json.tracelet -o recovered.pftrace\n"
            "  tracelet convert trace.json -o stacks.folded\n"
            "  tracelet convert trace.json -o events.csv.gz"};
  }

  void declare(option_list& options) override {
    options.value({"FILE", "", "A trace, or a folder of rotated files; - is standard input", true},
                  text_into(file_));
    output_.declare(options);
    window_.declare(options);
  }

  exit_status run() override {
    time_window const window = window_.get();
    bool const is_json = output_.suffix() == "json";
    bool const is_filtered = window != time_window() && output_.suffix() != "folded";
    run_files const run = one_run_at(file_);
    output_.require_other_than(run, window == time_window() && run.paths().size() == 1);
    bool const is_perfetto = output_.suffix() == "pftrace";
    if (is_perfetto && !is_filtered && in_one_pass(run)) return done;
    auto const fill = [&](event_sink& out) {
      if (is_json || is_filtered || is_perfetto) return in_two_passes(run, window, out);
      read_input(run, out, {.tensor_data = true});
    };
    output_.write(fill, window);
    return done;
  }

 private:
  /// False if the trace has a negative time, or if it could not be read and written again should it
  /// have one.
  bool in_one_pass(run_files const& run) const {
    std::error_code ignored;
    if (file_ == "-" || !std::filesystem::is_regular_file(run.paths().back(), ignored) ||
        output_.path() == "-" || platform::is_stream(output_.path().c_str()))
      return false;
    try {
      output_.write([&](event_sink& out) {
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
  void in_two_passes(run_files const& run, time_window window, event_sink& out) const {
    bool const mend_ties = output_.suffix() == "json";
    rereadable_input input(run);
    origin_finder origin;
    tie_finder ties(origin);
    input.read(mend_ties ? static_cast<event_sink&>(ties) : origin,
               {.needed_args = std::vector<std::string>()});
    time_shift shift(out, output_.suffix() == "pftrace" ? origin.origin_ns() : 0);
    window_filter filter(shift, window, origin);
    tie_mender mender(filter, ties.take_misordered());
    input.read(mender, {.tensor_data = true});
    print_notes(run.name(), filter.notes());
    print_notes(run.name(), shift.notes());
  }

  std::string file_;
  output_options output_;
  window_options window_;
};

}  // namespace

std::unique_ptr<subcommand> make_convert() { return std::make_unique<convert_command>(); }

}  // namespace tracelet::cli

#include <memory>

#include "common/console.hpp"
#include "common/options.hpp"
#include "input/input.hpp"
#include "input/window_filter.hpp"
#include "output/output_options.hpp"
#include "output/tie_order.hpp"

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
    output_.require_other_than(run);
    auto const fill = [&](event_sink& out) {
      if (is_json || is_filtered) return in_two_passes(run, window, is_json, out);
      read_input(run, out, {.tensor_data = true});
    };
    output_.write(fill, window);
    return done;
  }

 private:
  // Only a whole pass can find the first event, which the window counts from, and the parents that
  // JSON must have earlier.
  static void in_two_passes(run_files const& run, time_window window, bool mend_ties,
                            event_sink& out) {
    rereadable_input input(run);
    origin_finder origin;
    tie_finder ties(origin);
    input.read(mend_ties ? static_cast<event_sink&>(ties) : origin,
               {.needed_args = std::vector<std::string>()});
    window_filter filter(out, window, origin);
    tie_mender mender(filter, ties.take_misordered());
    input.read(mender, {.tensor_data = true});
    print_notes(run.name(), filter.notes());
  }

  std::string file_;
  output_options output_;
  window_options window_;
};

}  // namespace

std::unique_ptr<subcommand> make_convert() { return std::make_unique<convert_command>(); }

}  // namespace tracelet::cli

#include <memory>

#include "common/console.hpp"
#include "common/input.hpp"
#include "common/options.hpp"
#include "convert/window_filter.hpp"
#include "output/output_options.hpp"
#include "output/tie_order.hpp"

namespace tracelet::cli {
namespace {

class convert_command final : public subcommand {
 public:
  help describe() const override {
    return {"convert", "Write a trace, or a time window of it, in another format",
            "  tracelet convert huge.json.gz -o piece.json --from 60s --to 61s\n"
            "  tracelet convert trace.json.tracelet -o recovered.pftrace\n"
            "  tracelet convert trace.json -o stacks.folded\n"
            "  tracelet convert trace.json -o events.csv.gz"};
  }

  void declare(option_list& options) override {
    options.value({"FILE", "", "A trace; - is standard input", true}, text_into(file_));
    output_.declare(options);
    window_.declare(options);
  }

  exit_status run() override {
    time_window const window = window_.get();
    bool const is_json = output_.suffix() == "json";
    bool const is_filtered = window != time_window() && output_.suffix() != "folded";
    output_.require_other_than(file_);
    auto const fill = [&](event_sink& out) {
      if (is_json || is_filtered) return in_two_passes(window, is_json, out);
      read_input(file_, out, {.tensor_data = true});
    };
    output_.write(fill, window);
    return done;
  }

 private:
  // Only a whole pass can find the first event, which the window counts from, and the parents that
  // JSON must have earlier.
  void in_two_passes(time_window window, bool mend_ties, event_sink& out) const {
    rereadable_input input(file_);
    origin_finder origin;
    tie_finder ties(origin);
    input.read(mend_ties ? static_cast<event_sink&>(ties) : origin,
               {.needed_args = std::vector<std::string>()});
    window_filter filter(out, window, origin.origin_ns());
    tie_mender mender(window == time_window() ? out : filter, ties.take_misordered());
    input.read(mender, {.tensor_data = true});
    if (window != time_window() && filter.is_empty()) {
      print_notes(file_, {"no event is in the window; it counts from the first event"});
    }
  }

  std::string file_;
  output_options output_;
  window_options window_;
};

}  // namespace

std::unique_ptr<subcommand> make_convert() { return std::make_unique<convert_command>(); }

}  // namespace tracelet::cli

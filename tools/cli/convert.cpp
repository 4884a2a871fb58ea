#include <memory>
#include <tracelet/analysis/window_filter.hpp>

#include "input.hpp"
#include "output.hpp"
#include "parsers.hpp"

namespace tracelet::inline TRACELET_ABI::cli {
namespace {

class convert_command final : public subcommand {
 public:
  help describe() const override {
    return {"convert", "Write a trace, or a time window of it, in another format",
            "  tracelet convert huge.json.gz -o piece.json --from 60s --to 61s\n"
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
    output_.write([&](event_sink& out) {
      if (window == time_window()) return read_input(file_, out);
      cut(window, out);
    });
    return done;
  }

 private:
  // The window counts from the first event, which only a whole pass can find.
  void cut(time_window window, event_sink& out) const {
    rereadable_input input(file_);
    origin_finder origin;
    input.read(origin);
    window_filter filter(out, window, origin.origin_ns());
    input.read(filter);
  }

  std::string file_;
  output_options output_;
  window_options window_;
};

}

std::unique_ptr<subcommand> make_convert() { return std::make_unique<convert_command>(); }

}

#include <thread>

#include "analysis/base/plain_text.hpp"
#include "analysis/import/live/run_watcher.hpp"
#include "analysis/queries/recent_activity.hpp"
#include "common/console.hpp"
#include "common/options.hpp"
#include "table/table_options.hpp"

namespace tracelet::cli {

namespace {

class top_command final : public subcommand {
 public:
  help describe() const override {
    return {"top",
            "Watch a running program: calls a second, time shares, and what each thread is in",
            "  tracelet top logs/\n"
            "  tracelet top server.json --last 10s --sort p99\n"
            "  tracelet top run.tracelet --count 1 --format csv"};
  }

  void declare(option_list& options) override {
    options.value(
        {"FILE", "", "A running program's output, journal or stream, or their folder", true},
        text_into(path_));
    options.value({"--last", "TIME", "Look back this far (default 5s)"}, time_into(last_ns_));
    options.value({"--every", "TIME", "Pause this long between snapshots (default 1s)"},
                  time_into(pause_ns_));
    options.value({"--count", "N", "Stop after N snapshots, and not only when the program ends"},
                  count_into(count_));
    names_.declare(options);
    order_.declare(options);
    format_.declare(options);
  }

  exit_status run() override {
    order_.check<busy_row>();
    if (last_ns_ == 0 || count_ == 0)
      throw std::invalid_argument("--last and --count must be more than 0");
    watcher_.emplace(path_);
    for (std::uint64_t shown = 1; show_next() && shown < count_ && flush_standard_output();
         ++shown) {
      std::this_thread::sleep_for(nanoseconds(pause_ns_));
    }
    return done;
  }

 private:
  /// False if there is nothing more to wait for.
  bool show_next() {
    bool goes_on = false;
    if (watcher_->look([&](std::vector<sighting> const& runs) { goes_on = show(runs); }))
      return goes_on;
    console().notes(path_, {watcher_->has_running_program()
                                ? "the program still runs, but its trace is gone"
                                : "the program has ended, and removed its journal"});
    return false;
  }

  bool show(std::vector<sighting> const& runs) {
    recent_activity recent;
    std::string programs;
    std::uint64_t dropped = 0;
    for (sighting const& each : runs) {
      std::int64_t const now_ns = each.state->now_ns();
      std::int64_t const from_ns = now_ns - std::min(last_ns_, now_ns);
      recent.select(from_ns, each.state->latest_ns(), now_ns, each.state->live_threads());
      // Only the last event tells which spans are still open, however long ago it was.
      each.run.read_from(std::min(from_ns, each.state->latest_ns() - 1), recent);
      programs += fmt::format("{}{}", programs.empty() ? "" : ", ", each.state->program);
      dropped += each.state->dropped;
    }

    run_state const& newest = *runs.front().state;
    bool const has_moved_on = watcher_->is_left_by(runs.front());
    std::string heading =
        fmt::format("{}, {}: the last {}", printable(programs),
                    has_moved_on ? "goes on in another file; watch the folder" : newest.verdict(),
                    readable_text(nanoseconds(recent.longest_ns())));
    if (dropped != 0) heading += fmt::format("; events dropped lately: {}", dropped);
    std::vector<busy_row> busy = recent.busy();
    std::erase_if(busy, [&, globs = names_.get()](busy_row const& row) {
      return !in_names({row.name, recent.sites()}, globs);
    });
    table tables[] = {
        make_table("spans", heading, busy),
        make_table("threads", "Each thread now, and for how long in its innermost span",
                   recent.inside())};
    tables[0].place_last("device", tables[0].has_flag("device"));
    order_.apply(tables[0], "self_percent");
    print(tables);
    is_first_ = false;
    return newest.goes_on() && !has_moved_on;
  }

  void print(std::span<table, 2> tables) const {
    std::size_t const height = format_.is_text() ? screen_height() : 0;
    if (height == 0) {
      if (!is_first_ && format_.for_people()) standard_output().write("\n");
      return format_.print(tables);
    }
    // Each table has a caption and a heading, with a line between them and one for the cursor.
    std::size_t const room = std::max<std::size_t>(height, 8) - 6;
    std::size_t const threads =
        std::min(tables[1].rows.size(), room - std::min(tables[0].rows.size(), room / 2));
    tables[1].rows.resize(threads);
    tables[0].rows.resize(std::min(tables[0].rows.size(), room - threads));
    string_sink frame;
    write_tables(frame, tables, wants_colour() ? table_format::terminal : table_format::text);
    redraw_screen(frame.text, is_first_);
  }

  std::string path_;
  std::int64_t last_ns_ = 5'000'000'000, pause_ns_ = 1'000'000'000;
  std::uint64_t count_ = UINT64_MAX;
  name_option names_;
  order_options order_;
  format_option format_;
  std::optional<run_watcher> watcher_;
  bool is_first_ = true;
};

}  // namespace

std::unique_ptr<subcommand> make_top() { return std::make_unique<top_command>(); }

}  // namespace tracelet::cli

#include <chrono>
#include <filesystem>
#include <thread>
#include "common/console.hpp"
#include "common/options.hpp"
#include "common/plain_text.hpp"
#include "common/suffix.hpp"
#include "table/table_options.hpp"
#include "top/activity.hpp"
#include "top/run_state.hpp"
#include "top/watched_run.hpp"

namespace tracelet::cli {

namespace {

/// A folder's newest runs, the very newest first. Others may come and go while it is listed.
std::vector<run_files> newest_runs_in(std::string const& folder) {
  constexpr std::size_t most_files = 256, most_runs = 16;
  std::multimap<std::filesystem::file_time_type, std::string, std::greater<>> by_age;
  for (auto const& entry : std::filesystem::directory_iterator(folder)) {
    std::error_code gone;
    auto const changed = entry.last_write_time(gone);
    if (!gone && has_suffix(entry.path().string(), "tracelet"))
      by_age.emplace(changed, entry.path().string());
  }
  std::vector<std::string> paths;
  for (auto const& file : by_age) {
    if (paths.size() < most_files) paths.push_back(file.second);
  }
  trace_notes ignored;
  std::vector<run_files> runs = join_parts(paths, ignored);
  auto const place = [&](run_files const& run) {
    return std::find(paths.begin(), paths.end(), run.paths().back());
  };
  std::sort(runs.begin(), runs.end(),
            [&](auto const& a, auto const& b) { return place(a) < place(b); });
  if (runs.size() > most_runs) runs.erase(runs.begin() + most_runs, runs.end());
  return runs;
}

class top_command final : public subcommand {
 public:
  help describe() const override {
    return {"top",
            "Watch a running program: calls a second, time shares, and what each thread is in",
            "  tracelet top logs/\n"
            "  tracelet top server.json.tracelet --last 10s --sort p99\n"
            "  tracelet top run.tracelet --count 1 --format csv"};
  }

  void declare(option_list& options) override {
    options.value({"FILE", "", "A mapped or streaming file, or a folder of them", true},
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
    require_watchable();
    for (std::uint64_t shown = 1; show_next() && shown < count_ && flush_standard_output();
         ++shown) {
      std::this_thread::sleep_for(nanoseconds(pause_ns_));
    }
    return done;
  }

 private:
  struct sighting {
    explicit sighting(run_files const& files) : run(files) {}

    watched_run run;
    run_state state;
  };

  bool is_folder() const {
    std::error_code ignored;
    return std::filesystem::is_directory(path_, ignored);
  }

  void require_watchable() const {
    std::error_code ignored;
    if (path_ == "-" || std::filesystem::is_other(path_, ignored))
      throw trace_error(input_name(path_) + ": top needs a file that it can read again");
    if (has_suffix(path_, "json")) {
      throw trace_error(path_ +
                        ": top watches the .tracelet file of storage::mapped or "
                        "storage::streaming; for this one, try summary --last 5s");
    }
  }

  /// False if there is nothing more to wait for.
  bool show_next() {
    // Files that are rotated away, or removed at the program's end, may go at any moment.
    for (int tries = 1;; ++tries) {
      try {
        return show(find_runs());
      } catch (trace_error const&) {
        if (tries < 3) continue;
        if (!has_shown_ || (!is_folder() && std::filesystem::exists(path_))) throw;
        print_notes(path_, {"the program has ended, and removed its file"});
        return false;
      }
    }
  }

  /// Those that go on, or else the newest.
  std::deque<sighting> find_runs() const {
    std::vector<run_files> const runs =
        is_folder() ? newest_runs_in(path_) : std::vector<run_files>{path_};
    if (runs.empty()) throw trace_error(path_ + ": this folder holds no .tracelet file");
    std::deque<sighting> found;
    for (run_files const& files : runs) {
      sighting& next = found.emplace_back(files);
      next.run.read_end(next.state);
      if (found.size() > 1 && !next.state.goes_on()) found.pop_back();
    }
    if (found.size() > 1 && !found.front().state.goes_on()) found.pop_front();
    return found;
  }

  bool show(std::deque<sighting> const& runs) {
    activity recent;
    std::string programs;
    std::uint64_t dropped = 0;
    for (sighting const& each : runs) {
      std::int64_t const now_ns = each.state.now_ns();
      recent.select(now_ns - std::min(last_ns_, now_ns), now_ns);
      each.run.read_from(now_ns - std::min(last_ns_, now_ns), recent);
      programs += join({programs.empty() ? "" : ", ", each.state.program});
      dropped += each.state.dropped;
    }

    run_state const& newest = runs.front().state;
    bool const has_moved_on = newest.is_continued && !is_folder();
    std::string heading =
        join({printable(programs), ", ",
              has_moved_on ? "goes on in another file; watch the folder" : newest.verdict(),
              ": the last ", readable_text(nanoseconds(recent.longest_ns()))});
    if (dropped != 0) heading += join({"; events dropped lately: ", decimal(dropped)});
    std::vector<busy_row> busy = recent.busy();
    std::erase_if(
        busy, [globs = names_.get()](busy_row const& row) { return !in_names(row.name, globs); });
    table tables[] = {
        make_table("spans", heading, busy),
        make_table("threads", "Each thread now, and for how long in its innermost span",
                   recent.inside())};
    order_.apply(tables[0], "self_percent");
    print(tables);
    has_shown_ = true;
    return newest.goes_on() && !has_moved_on;
  }

  void print(std::span<table, 2> tables) const {
    std::size_t const height = format_.is_text() ? screen_height() : 0;
    if (height == 0) {
      if (has_shown_ && format_.for_people()) standard_output().write("\n");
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
    redraw_screen(frame.text, !has_shown_);
  }

  std::string path_;
  std::int64_t last_ns_ = 5'000'000'000, pause_ns_ = 1'000'000'000;
  std::uint64_t count_ = UINT64_MAX;
  name_option names_;
  order_options order_;
  format_option format_;
  bool has_shown_ = false;
};

}  // namespace

std::unique_ptr<subcommand> make_top() { return std::make_unique<top_command>(); }

}  // namespace tracelet::cli

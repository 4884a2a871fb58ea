#include <set>
#include <tracelet/base/setting_text.hpp>

#include "analysis/export/follow/follow.hpp"
#include "analysis/import/runs/find_runs.hpp"
#include "common/options.hpp"
#include "slowest/slow_text.hpp"
#include "table/table_options.hpp"

namespace tracelet::cli {

namespace {

struct way_column {
  BOOST_HANA_DEFINE_STRUCT(way_column, (std::string, way));
};

class slowest_command final : public subcommand {
 public:
  help describe() const override {
    return {"slowest", "The slowest calls of a name: where the time went, and why",
            "  tracelet slowest trace.json token --top 5\n"
            "  tracelet slowest trace.json request --rollup\n"
            "  tracelet slowest trace.json request --where rid=20\n"
            "  tracelet slowest logs/ request --follow --above 50ms --save incidents/\n"
            "  tracelet slowest torch.json 'ProfilerStep*' --skip-steps 1 --format csv"};
  }

  void declare(option_list& options) override {
    options.value({"FILE", "", "A trace, or a run's folder; - is standard input", true},
                  text_into(file_));
    options.value({"NAME", "", "The spans' name, or a glob", true}, text_into(name_));
    options.value({"--top", "N", "Explain this many calls (default 10)"},
                  [this](std::string const& text) { count_into(top_.emplace())(text); });
    options.flag("--rollup", "Group all slow calls by place and cause", rolls_up_);
    options.value({"--above", "TIME", "Only calls that take longer than this are slow"},
                  [this](std::string const& text) { time_into(above_ns_.emplace())(text); });
    options.flag("--follow", "Watch a running program, and print each slow call as it ends",
                 follows_);
    options.value({"--save", "FOLDER", "With --follow, keep the time around each slow call here"},
                  path_into(folder_));
    options.value({"--keep", "SIZE", "Remove the oldest of those files beyond this (default 256M)"},
                  [this](std::string const& text) {
                    if (!parse_size(text, kept_bytes_.emplace()) || kept_bytes_ == 0)
                      throw std::invalid_argument("expected a size such as 200M");
                  });
    selection_.declare(options);
    format_.declare(options);
  }

  exit_status run() override {
    summary_options const options = selection_.get();
    check(options);
    slow_search search{.glob = name_,
                       .most = static_cast<std::size_t>(top_.value_or(follows_ ? 100 : 10)),
                       .above_ns = above_ns_,
                       .with_ways = !options.where.empty()};
    if (follows_) return follow(options, search);
    search.with_tail = rolls_up_ || format_.is_text();
    if (rolls_up_) search.most = 0;
    trace_input input(one_run_at(file_, console()), console(), passes_to_explain(options));
    slow_calls const found = find_slow_calls(input, options, search);
    if (rolls_up_) {
      print_tail(found);
    } else if (format_.is_text()) {
      print_text(found);
    } else {
      format_.print(table_of(found.slowest, search), new_advice(found.slowest));
    }
    return done;
  }

 private:
  void check(summary_options const& options) const {
    constexpr std::uint64_t most = 1000;
    auto const require = [](bool holds, std::string const& rule) {
      if (!holds) throw std::invalid_argument(rule);
    };
    require(top_ != 0 && top_ <= most, fmt::format("--top must be from 1 to {}", most));
    require(follows_ || folder_.empty(), "--save needs --follow");
    require(!folder_.empty() || !kept_bytes_, "--keep needs --save");
    if (!follows_) return;
    require(above_ns_.has_value(), "--follow needs --above, such as --above 50ms");
    require(!rolls_up_, "--rollup needs all calls, so it does not go with --follow");
    require(options.window == time_window() && options.skip_steps == 0 && options.skip_calls == 0,
            "--follow takes calls as they end, so it has no window and skips none");
    std::error_code ignored;
    require(!std::filesystem::equivalent(file_, folder_, ignored),
            "--save needs another folder than the one that is watched");
  }

  exit_status follow(summary_options const& options, slow_search const& search) {
    constexpr std::int64_t default_bytes = 256 * limits::mebibyte;
    follow_order order{file_, options, search, {}};
    if (!folder_.empty())
      order.folder.emplace(
          folder_, static_cast<std::uintmax_t>(kept_bytes_.value_or(default_bytes)), console());
    bool is_first = true;
    follow_slow_calls(order, console(), [&](std::vector<slow_call> const& calls) {
      if (format_.is_text()) {
        for (slow_call const& call : calls) {
          if (!std::exchange(is_first, false)) print_line("");
          print_call(call);
        }
        print_advice(calls);
      } else if (!calls.empty()) {
        format_.print_more(table_of(calls, search), std::exchange(is_first, false));
      }
      return flush_standard_output();
    });
    return done;
  }

  static table table_of(std::vector<slow_call> const& calls, slow_search const& search) {
    std::vector<slow_row> rows;
    std::vector<way_column> ways;
    for (slow_call const& call : calls) {
      rows.push_back(call.row);
      ways.push_back({way_text(call.way)});
    }
    table all = make_table("slowest", "", rows);
    if (search.with_ways) all.append_columns(make_table("", "", ways));
    return all;
  }

  /// What has not been given yet.
  std::vector<std::string> new_advice(std::vector<slow_call> const& calls) {
    std::vector<std::string> found;
    for (slow_call const& call : calls) {
      if (!call.advice.empty() && advised_.insert(call.advice).second)
        found.emplace_back(call.advice);
    }
    return found;
  }

  void print_advice(std::vector<slow_call> const& calls) {
    for (std::string const& advice : new_advice(calls))
      standard_output().write(fmt::format("\n{}\n", advice));
  }

  std::string heading(slow_calls const& found) const {
    return fmt::format("{}: {} call{}, of which a typical one takes {}.", name_, found.count,
                       found.count == 1 ? "" : "s", readable_text(found.typical));
  }

  static table top_of_tail(slow_calls const& found, std::size_t most) {
    table rows = make_table("rollup", "", found.tail);
    rows.rows.resize(std::min(rows.rows.size(), most));
    return rows;
  }

  void print_tail(slow_calls const& found) const {
    if (format_.is_text()) {
      print_line(fmt::format("{} {}", heading(found), tail_heading(found)));
      if (found.tail.empty()) return;
      print_line("");
    }
    format_.print(top_of_tail(found, static_cast<std::size_t>(top_.value_or(SIZE_MAX))), {});
  }

  void print_text(slow_calls const& found) {
    constexpr std::size_t most_lines = 5;
    // One call that was asked for is no tail.
    bool const has_tail = found.slowest.size() != 1 || found.slowest[0].way.empty();
    print_line(has_tail ? fmt::format("{} {}", heading(found), tail_heading(found))
                        : heading(found));
    if (has_tail && !found.tail.empty()) {
      print_line("");
      print_indented(top_of_tail(found, most_lines));
      if (found.tail.size() > most_lines)
        print_line(fmt::format("  --rollup shows {} more.", found.tail.size() - most_lines));
    }
    for (slow_call const& call : found.slowest) {
      print_line("");
      print_call(call);
    }
    print_advice(found.slowest);
  }

  std::string file_, name_, folder_;
  std::optional<std::uint64_t> top_;
  std::optional<std::int64_t> above_ns_, kept_bytes_;
  bool rolls_up_ = false, follows_ = false;
  selection_options selection_;
  format_option format_;
  std::set<std::string_view> advised_;
};

}  // namespace

std::unique_ptr<subcommand> make_slowest() { return std::make_unique<slowest_command>(); }

}  // namespace tracelet::cli

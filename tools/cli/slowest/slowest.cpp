#include "analysis/base/plain_text.hpp"
#include "analysis/import/runs/find_runs.hpp"
#include "analysis/queries/slowest/slow_calls.hpp"
#include "common/console.hpp"
#include "common/options.hpp"
#include "table/table_options.hpp"

namespace tracelet::cli {

namespace {

class slowest_command final : public subcommand {
 public:
  help describe() const override {
    return {"slowest", "The slowest calls of a name: where the time went, and why",
            "  tracelet slowest trace.json token --top 5\n"
            "  tracelet slowest torch.json 'ProfilerStep*' --skip-steps 1 --format csv"};
  }

  void declare(option_list& options) override {
    options.value({"FILE", "", "A trace, or a run's folder; - is standard input", true},
                  text_into(file_));
    options.value({"NAME", "", "The spans' name, or a glob", true}, text_into(name_));
    options.value({"--top", "N", "Explain this many calls (default 10)"}, count_into(top_));
    selection_.declare(options);
    format_.declare(options);
  }

  exit_status run() override {
    constexpr std::uint64_t most = 1000;
    if (top_ == 0 || top_ > most)
      throw std::invalid_argument(fmt::format("--top must be from 1 to {}", most));
    summary_options const options = selection_.get();
    trace_input input(one_run_at(file_, console()), console(), passes_to_explain(options));
    slow_calls const found = find_slow_calls(input, options, name_, static_cast<std::size_t>(top_));
    std::vector<std::string> findings;
    for (slow_call const& call : found.slowest) {
      if (!call.advice.empty() && std::count(findings.begin(), findings.end(), call.advice) == 0)
        findings.emplace_back(call.advice);
    }
    if (format_.is_text()) {
      print_text(found, findings);
      return done;
    }
    std::vector<slow_row> rows;
    for (slow_call const& call : found.slowest) rows.push_back(call.row);
    format_.print(make_table("slowest", "", rows), findings);
    return done;
  }

 private:
  void print_text(slow_calls const& found, std::vector<std::string> const& findings) const {
    auto const line = [](std::string const& text) {
      standard_output().write(printable(text) + "\n");
    };
    slow_row const& first = found.slowest[0].row;
    line(fmt::format("{}: {} call{}, of which a typical one takes {}.", name_, found.count,
                     found.count == 1 ? "" : "s", readable_text(first.took - first.excess)));
    for (slow_call const& call : found.slowest) {
      slow_row const& c = call.row;
      line("");
      line(fmt::format("{}, an excess of {}: {} at {} on {}", readable_text(c.took),
                       readable_text(c.excess), c.name, timestamp_text(c.start.count()), c.thread));
      if (c.args != "{}")
        line(fmt::format("  args       {}{}", cut_text(c.args, 400),
                         c.args.size() > 400 ? ellipsis : ""));
      line(c.path == c.name
               ? fmt::format("  where      {} itself, or spread over its spans", c.path)
               : fmt::format("  where      {}: {} (typical {})", c.path, readable_text(call.where),
                             readable_text(call.where_typical)));
      line(fmt::format("  cause      {} - {}", c.cause, c.evidence));
      if (!c.elsewhere.empty()) line("  elsewhere  " + c.elsewhere);
      line("  view       " + c.command);
    }
    for (std::string const& finding : findings)
      standard_output().write(fmt::format("\n{}\n", finding));
  }

  std::string file_, name_;
  std::uint64_t top_ = 10;
  selection_options selection_;
  format_option format_;
};

}  // namespace

std::unique_ptr<subcommand> make_slowest() { return std::make_unique<slowest_command>(); }

}  // namespace tracelet::cli

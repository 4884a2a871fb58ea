#include <algorithm>
#include <functional>
#include <memory>
#include <stdexcept>

#include "common/console.hpp"
#include "common/options.hpp"
#include "common/plain_text.hpp"
#include "slowest/slow_calls.hpp"
#include "table/table_options.hpp"

namespace tracelet::cli {

namespace {

struct slow_row {
  BOOST_HANA_DEFINE_STRUCT(slow_row, (std::string, name), (nanoseconds, start), (nanoseconds, took),
                           (nanoseconds, excess), (std::string, where), (std::string, cause),
                           (std::string, elsewhere), (std::string, path), (std::string, evidence),
                           (std::string, thread), (std::string, args), (std::string, command));
};

constexpr std::string_view usage_hint =
    "To learn a cause that is unknown, give the span the argument tracelet::usage(), or run the "
    "program under `tracelet record --sample`.";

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
      throw std::invalid_argument(join({"--top must be from 1 to ", decimal(most)}));
    rereadable_input input(one_run_at(file_));
    slow_name const found = find_slow_calls(
        input, {{name_}, true, static_cast<std::size_t>(top_), selection_.get()})[0];
    std::vector<std::string> findings;
    if (std::any_of(found.slowest.begin(), found.slowest.end(),
                    std::mem_fn(&slow_call::lacks_usage)))
      findings.emplace_back(usage_hint);
    if (format_.is_text()) {
      print_text(found, findings);
      return done;
    }
    std::vector<slow_row> rows;
    for (slow_call const& c : found.slowest) {
      rows.push_back({c.name, nanoseconds(c.start_ns), nanoseconds(c.took_ns),
                      nanoseconds(c.took_ns - c.typical_ns), c.where, std::string(c.cause),
                      c.elsewhere, c.path, c.evidence, c.thread, c.arguments, c.command});
    }
    format_.print(make_table("slowest", "", rows), findings);
    return done;
  }

 private:
  void print_text(slow_name const& found, std::vector<std::string> const& findings) const {
    auto const line = [](text_parts parts) {
      standard_output().write(printable(join(parts)) + "\n");
    };
    auto const time = [](std::int64_t ns) { return readable_text(nanoseconds(ns)); };
    line({name_, ": ", decimal(found.calls), found.calls == 1 ? " call" : " calls",
          ", of which a typical one takes ", time(found.slowest[0].typical_ns), "."});
    for (slow_call const& c : found.slowest) {
      line({});
      line({time(c.took_ns), ", an excess of ", time(c.took_ns - c.typical_ns), ": ", c.name,
            " at ", timestamp_text(c.start_ns), " on ", c.thread});
      if (c.arguments != "{}")
        line({"  args       ", cut_text(c.arguments, 400),
              c.arguments.size() > 400 ? cut_mark : ""});
      line({"  where      ", c.path,
            c.path == c.name
                ? " itself, or spread over its spans"
                : join({": ", time(c.where_ns), " (typical ", time(c.where_typical_ns), ")"})});
      line({"  cause      ", c.cause, " - ", c.evidence});
      if (!c.elsewhere.empty()) line({"  elsewhere  ", c.elsewhere});
      line({"  view       ", c.command});
    }
    for (std::string const& finding : findings)
      standard_output().write(join({"\n", finding, "\n"}));
  }

  std::string file_, name_;
  std::uint64_t top_ = 10;
  selection_options selection_;
  format_option format_;
};

}  // namespace

std::unique_ptr<subcommand> make_slowest() { return std::make_unique<slowest_command>(); }

}  // namespace tracelet::cli

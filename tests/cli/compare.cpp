// `compare` on real processes. Most only copy a written trace, so that no verdict depends on time.

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "analysis/export/trace/pause_remover.hpp"
#include "run.hpp"

namespace compare_test {
namespace {

using namespace cli_test;

/// A line whose trace has one call of so many microseconds, after doing `first`.
std::string taking(int us, std::string const& first = ":") {
  write_trace(fmt::format("takes{}.json", us),
              fmt::format(R"({{"ph":"X","name":"f","ts":0.001,"dur":{}}})", us));
  return fmt::format(R"('{}; cp takes{}.json "$TRACELET_OUTPUT"')", first, us);
}

result compare(std::string const& base, std::string const& next, std::string const& more = "") {
  return run(fmt::format("tracelet compare {} {} --fail-above 3 {}", base, next, more));
}

TEST_CASE(
    "it stops once all is decided, with diff's table and status, and keeps what is asked for") {
  result const slower =
      compare(taking(1000), taking(1100), "--save 'my runs' --report my.html --format csv");
  CHECK(slower.status == 1);
  CHECK(contains(slower.err, "1 pair of runs in "));
  CHECK(column(parse_csv(slower.out), "change_percent") == "10.00");
  CHECK(slower.out ==
        run("tracelet diff 'my runs/base' 'my runs/new' --paired --fail-above 3 --format csv").out);
  CHECK(run("ls 'my runs/new' | wc -l").out == "4\n");
  CHECK(contains(read_file("my.html"), R"("verdict":"slower")"));
  CHECK(contains(compare(taking(1000), taking(1100), "--save 'my runs'").err, "remove it first"));

  result const same = compare(taking(1000), taking(1010));
  CHECK(same.status == 0);
  CHECK(contains(same.out, "No regression above 3%."));
}

TEST_CASE("a program that fails, leaves no trace or never ends is shown with its output") {
  result const failed = compare(taking(1000), "'echo no model >&2; exit 3'");
  CHECK(failed.status == 2);
  CHECK(contains(failed.err, "| no model\n"));
  CHECK(contains(failed.err, "failed with the status 3"));
  result const silent = compare("'echo hello'", taking(1000));
  CHECK((silent.status == 2 && contains(silent.err, "| hello\n") &&
         contains(silent.err, "wrote no trace")));
  CHECK(contains(compare("'sleep 100'", taking(1000), "--max-time 100ms").err,
                 "did not end in time"));
  CHECK(contains(compare(taking(1000), taking(1000), "--name g").err, "no spans to compare"));
}

constexpr char const* spin = "i=0; while [ $i -lt 30000 ]; do i=$((i + 1)); done";

TEST_CASE("programs that cannot be alive at once run one after the other") {
  auto const hindrance = [](std::string const& first) {
    result const done = compare(taking(1000, first), taking(1000, first), "--turns always");
    CHECK(done.status == 0);
    return done.err;
  };
  CHECK(!contains(hindrance(spin), "one after the other"));
  CHECK(contains(hindrance(fmt::format("mkdir port || exit 1; {}; rmdir port", spin)),
                 "failed while the other was alive"));
  CHECK(
      contains(hindrance(fmt::format("exec 9<takes1000.json; flock 9; {}", spin)), "waited long"));
  CHECK(contains(hindrance("exec 9>>results; sleep 0.1"), "both write "));
}

TEST_CASE("a signal leaves no process and no file") {
  // The second pair's runs never end. Each has a child in a session of its own, which ignores
  // SIGTERM.
  write_file("endless.sh", R"sh(
      cp takes1000.json "$TRACELET_OUTPUT"
      echo >>endless-runs; [ $(wc -l <endless-runs) -gt 2 ] || exit 0
      setsid sh -c 'trap "" TERM; echo $$ >>pids; exec sleep 100' &
      echo $$ >>pids; while :; do :; done)sh");
  taking(1000);
  result const done = run(R"sh(mkdir scratch; : >pids
      TMPDIR=scratch tracelet compare 'sh endless.sh' 'sh endless.sh' --turns always & command=$!
      for _ in $(seq 3000); do [ $(wc -l <pids) = 4 ] && break; sleep 0.01; done
      kill -TERM $command; wait $command; echo $? $(wc -l <pids) $(ls scratch)
      for pid in $(cat pids); do [ ! -e /proc/$pid ] || echo left; done)sh");
  CHECK(done.out == "143 4\n");
}

TEST_CASE("a real program takes turns") {
  result const done = run(
      "tracelet compare example-runtime example-runtime --turns always --max-time 3s --format csv");
  CHECK(done.status == 0);
  csv_row const row = row_named(parse_csv(done.out), "matmul");
  CHECK(row.at("base_calls") == row.at("new_calls"));
}

TEST_CASE("pauses are taken out of the times") {
  using namespace tracelet;
  struct : event_sink {
    void write(event const& e) override {
      text += fmt::format("{}+{} ", e.time_ns / 1'000'000, e.duration_ns / 1'000'000);
    }
    std::string text;
  } times;
  constexpr std::int64_t ms = 1'000'000;
  bool has_run_on = false;
  analysis::pause_remover remover(
      times, {{900 * ms, 950 * ms}, {1010 * ms, 1020 * ms}, {1030 * ms, 1050 * ms}}, has_run_on);
  remover.start({.base_time_ns = 1000 * ms});
  for (auto const& [from, to] : {std::pair(0, 5), {5, 25}, {8, 11}, {25, 60}, {60, 70}})
    remover.write(
        {.kind = event_kind::span, .time_ns = from * ms, .duration_ns = (to - from) * ms});
  CHECK(times.text == "0+5 5+10 8+2 15+15 30+10 ");
  CHECK(!has_run_on);
  remover.write({.kind = event_kind::instant, .time_ns = 40 * ms});
  CHECK(has_run_on);
}

}  // namespace
}  // namespace compare_test

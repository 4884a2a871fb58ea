#include <doctest/doctest.h>

#include <string>

#include "sample.hpp"

namespace {

using namespace cli_test;

TEST_CASE_FIXTURE(sample, "summary prints a table for people") {
  result const done = run("tracelet summary t.json");
  CHECK(done.err.empty());
  CHECK(
      done.out ==
      "calls    total     self  self%      min     mean      p50      p90      p99      max  name\n"
      "    2  70.0 us  70.0 us  63.6%  10.0 us  35.0 us  10.0 us  60.0 us  60.0 us  60.0 us  C\n"
      "    1   100 us  20.0 us  18.2%   100 us   100 us   100 us   100 us   100 us   100 us  A\n"
      "    1  80.0 us  20.0 us  18.2%  80.0 us  80.0 us  80.0 us  80.0 us  80.0 us  80.0 us  B\n"
      "Percentiles are exact.\n");
}

TEST_CASE_FIXTURE(sample, "and for programs") {
  CHECK(
      run("tracelet summary t.json --top 1 --format csv").out ==
      "name,calls,total_us,self_us,self_percent,min_us,mean_us,p50_us,p90_us,p99_us,max_us,async,"
      "too_short\nC,2,70.000,70.000,63.64,10.000,35.000,10.000,60.000,60.000,60.000,false,false\n");
  CHECK(
      run("tracelet summary t.json --counters --format json").out ==
      "[\n"
      R"j({"name":"heap","samples":2,"min":2,"mean":500001,"max":1000000,"last":2,"process":"app (1)"})j"
      "\n]\n");
  CHECK(run("tracelet summary t.json --tree --top 1 --format markdown").out ==
        "| name | depth | calls | total | total% | self |\n|---|--:|--:|--:|--:|--:|\n"
        "| A | 0 | 1 | 100 us | 90.9% | 20.0 us |\n"
        "| &nbsp;&nbsp;B | 1 | 1 | 80.0 us | 72.7% | 20.0 us |\n"
        "| &nbsp;&nbsp;&nbsp;&nbsp;C | 2 | 1 | 60.0 us | 54.5% | 60.0 us |\n");
}

TEST_CASE_FIXTURE(sample, "summary groups, selects and sorts") {
  auto const shown = [](std::string const& options, std::string const& key = "name") {
    return column(rows_of("tracelet summary t.json " + options), key);
  };
  CHECK(shown("--by category", "total_us") == "110.000 80.000");
  CHECK(shown("--by thread") == "main (1/1) 1/2");
  CHECK(shown("--by process") == "app (1)");
  CHECK(shown("--by arg:n") == "3 (none) [1,2]");
  CHECK(shown("--category x", "self_us") == "70.000 40.000");
  CHECK(shown("--category z,y --category x") == "C A B");
  CHECK(shown("--sort total") == "A B C");
  CHECK(shown("--sort p99_us --reverse --top 2") == "C B");
  CHECK(shown("--sort name") == "A B C");
  CHECK(shown("--skip 1", "total_us") == "10.000");
  CHECK(shown("--from 5us --to 0.03ms", "total_us") == "20.000 10.000 25.000");
  CHECK(shown("--tree --reverse") == "C A B C");
  CHECK(shown("--counters --from 1us", "samples") == "1");
  CHECK(shown("t.json", "calls") == "4 2 2");
  CHECK(contains(run("tracelet summary t.json --category z").err, R"(there are "x", "y")"));
}

TEST_CASE_FIXTURE(sample, "standard input, gzip and odd file names") {
  std::string const plain = run("tracelet summary t.json").out;
  CHECK(run("gzip <t.json | tracelet summary -").out == plain);
  CHECK(run("cp t.json 'a, b.json'; tracelet summary 'a, b.json'").out == plain);
  CHECK(run("cp t.json ./-t; tracelet summary -- -t").out == plain);
}

TEST_CASE("short spans, open scopes and losses are pointed out") {
  write_file("open.json", R"({"otherData":{"clock_cost_ns":10,"dropped_events":7},"traceEvents":[
      {"ph":"B","name":"main","ts":0},{"ph":"X","name":"tick","ts":1,"dur":0.02},
      {"ph":"X","name":"wait","ts":2,"dur":3,"args":{"tracelet.unfinished":true}})");
  result const text = run("tracelet summary open.json");
  CHECK(text.status == 0);
  CHECK(contains(text.out, "  tick [too short]\n"));
  CHECK(contains(text.out,
                 "0/0        0 ns   5.00 us  main\n0/0     2.00 us   3.00 us  wait\nOnce its"));
  CHECK(contains(text.err, "open.json: the trace is truncated"));
  CHECK(contains(text.err, "dropped while recording: 7"));
  CHECK(contains(run("tracelet summary open.json --format csv").err, "on thread 0/0: wait"));
}

TEST_CASE("hostile names stay text") {
  write_file("bad.json",
             R"j([{"ph":"X","name":"=cmd(\"a,\n\u001b[2J</script>|)","ts":0,"dur":9}])j");
  auto const shown = [](std::string const& format) {
    return run("tracelet summary bad.json --format " + format).out;
  };
  CHECK(contains(shown("text"), R"j(  =cmd("a,\x0a\x1b[2J</script>|))j"));
  CHECK(column(parse_csv(shown("csv")), "name") == "'=cmd(\"a,\n\\x1b[2J</script>|)");
  CHECK(contains(shown("json"), R"j("=cmd(\"a,\u000a\u001b[2J</script>|)")j"));
  CHECK(contains(shown("markdown"), R"j(\\x1b\[2J&lt;/script&gt;\|) |)j"));
}

TEST_CASE_FIXTURE(sample, "errors have status 2, one line on stderr, and no result") {
  write_file("broken.json", "[{]");
  for (auto const& [arguments, message] :
       std::initializer_list<std::pair<std::string, std::string>>{
           {"summary t.json missing.json", "missing.json: No such file"},
           {"ops .", "folder"},
           {"summary broken.json", "broken.json: byte 2: invalid JSON"},
           {"summary -", "standard input: byte 0: the file is empty"},
           {"summary", "FILE is required"},
           {"summary t.json --sort speed", "one of name, calls"},
           {"summary t.json --top -1", "whole number"},
           {"summary t.json --from 5", "with a unit"},
           {"summary t.json --from 2s --to 1s", "after --from"},
           {"summary t.json --by arg:", "arg:KEY"},
           {"ops t.json --threshold 5", "from 0 to 1"},
           {"summary t.json >/dev/full", "cannot write standard output"},
           {"frobnicate", "frobnicate"}}) {
    result const done = run("tracelet " + arguments);
    CAPTURE(done.err);
    CHECK(done.status == 2);
    CHECK(done.out.empty());
    CHECK(contains(done.err, message));
    CHECK(done.err.find('\n') == done.err.size() - 1);
  }
}

TEST_CASE("help and version") {
  CHECK(run("tracelet --version").out.starts_with("tracelet 0."));
  CHECK(contains(run("tracelet --help").out, "Examples:\n  tracelet summary"));
  CHECK(contains(run("tracelet ops --help").out, "Examples:\n  tracelet ops"));
  CHECK(run("tracelet").status == 2);
}

TEST_CASE("a closed pipe ends the command quietly") {
  std::string json = "[";
  for (int i = 0; i < 3000; ++i) {
    json +=
        R"({"ph":"X","dur":1,"name":)" + std::to_string(i) + R"(,"ts":)" + std::to_string(i) + "},";
  }
  write_file("many.json", json + "]");
  for (std::string const trap : {"", "trap '' PIPE; "}) {
    result const done = run(trap + "tracelet summary many.json | head -c 5");
    CHECK(done.out == "calls");
    CHECK(done.err.empty());
  }
}

}  // namespace

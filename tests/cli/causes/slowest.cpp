// `slowest` on fixed traces, in which the token at 50,000 us takes 1,000 us longer than the others.

#include <doctest/doctest.h>

#include <string>

#include "run.hpp"

namespace {

using namespace cli_test;

std::string span(std::string const& name, int start, int duration, std::string const& more = "",
                 int tid = 1) {
  return R"({"ph":"X","pid":1,"name":")" + name + R"(","tid":)" + std::to_string(tid) +
         R"(,"ts":)" + std::to_string(start) + R"(,"dur":)" + std::to_string(duration) + more +
         "},";
}

std::string usage(int cpu_us, int faults, int waits, int preemptions) {
  return R"(,"args":{"cpu_ns":)" + std::to_string(1000 * cpu_us) + R"(,"faults":)" +
         std::to_string(faults) + R"(,"waits":)" + std::to_string(waits) + R"(,"preemptions":)" +
         std::to_string(preemptions) + "}";
}

/// Each token has two layers, and each of those a long "attend" and a short "norm". Children come
/// first.
csv_row slowest(std::string const& slow_usage, std::string const& more = "",
                std::string const& usual = usage(990, 1, 0, 0)) {
  std::string events = more;
  for (int start = 0; start < 200'000; start += 10'000) {
    int const delay = start == 50'000 ? 1000 : 0;
    events += span("attend", start, 400) + span("norm", start + 400, 50) +
              span("layer", start, 450) + span("attend", start + 500, 400) +
              span("norm", start + 900, 50 + delay) + span("layer", start + 500, 450 + delay) +
              span("token", start, 1000 + delay, delay != 0 ? slow_usage : usual);
  }
  write_trace("tokens.json", events + "{}");
  return rows_of("tracelet slowest tokens.json token --top 1").at(0);
}

TEST_CASE("the place is the deepest span with most of the excess, and no cause is guessed") {
  csv_row const row = slowest("",
                              span("load", 50'000, 5000, "", 2) + span("read", 50'950, 900, "", 2) +
                                  span("earlier", 50'100, 800, "", 2),
                              "");
  CHECK(row.at("start_us") + " " + row.at("took_us") + " " + row.at("excess_us") ==
        "50000.000 2000.000 1000.000");
  CHECK(row.at("where") == "norm");
  CHECK(row.at("path") == "token > layer > norm");
  CHECK(row.at("cause") == "unknown");
  CHECK(row.at("elsewhere") == "1/2 in load > read (85.7%)");
  CHECK(contains(run("cat tokens.json | tracelet slowest - 'tok*'").out, "tracelet::usage()"));
  CHECK(row_named(rows_of(row.at("command") + " && tracelet summary call.pftrace"), "token")
            .at("calls") == "1");
  CHECK(column(rows_of("tracelet slowest tokens.json token --top 1 --from 60ms"), "excess_us") ==
        "0.000");
  CHECK(contains(run("tracelet slowest tokens.json tokn").err, R"(there are "token")"));
  CHECK(contains(run("tracelet report tokens.json -o -").out, R"("path":"token > layer > norm")"));
}

TEST_CASE("usage tells the causes apart") {
  CHECK(slowest(usage(1990, 9, 0, 1)).at("cause") == "work");
  CHECK(slowest(usage(1990, 800, 0, 0)).at("cause") == "faults");
  CHECK(slowest(usage(1000, 800, 1, 0)).at("cause") == "blocked");
  CHECK(slowest(usage(1000, 1, 0, 1)).at("cause") == "preempted");
  // What a typical call does too is no evidence.
  CHECK(slowest(usage(1000, 1, 4, 1), "", usage(990, 1, 4, 0)).at("cause") == "preempted");
  CHECK(slowest(usage(1990, 800, 0, 0), "", usage(990, 800, 0, 0)).at("cause") == "work");
  CHECK(slowest(usage(1000, 1, 1, 1)).at("cause") == "unknown");
  CHECK(slowest(usage(1000, 1, 0, 0)).at("cause") == "unknown");
  CHECK(slowest(R"(,"tts":0,"tdur":1000)", "", R"(,"tts":0,"tdur":990)").at("cause") == "unknown");
}

TEST_CASE("context switches time what counts cannot") {
  std::string const edge =
      R"json({"cat":"off_cpu","name":"(preempted)","pid":1,"tid":1,"id":1,)json";
  CHECK(slowest(usage(1000, 1, 1, 1),
                edge + R"("ph":"b","ts":50910},)" + edge + R"("ph":"e","ts":51900},)")
            .at("cause") == "preempted");
  CHECK(!contains(run("tracelet summary tokens.json").out, "preempted"));
  CHECK(contains(run("tracelet summary tokens.json --category off_cpu").out, "preempted"));
}

TEST_CASE("a lock names what its holder was doing") {
  csv_row const row =
      slowest(usage(1000, 1, 1, 0),
              span("cache", 50'910, 990, R"(,"cat":"lock","args":{"holder":3})") +
                  span("busy", 0, 900'000, "", 2) + span("evict", 50'000, 1900, "", 3));
  CHECK(row.at("where") + " " + row.at("cause") == "cache lock");
  CHECK(row.at("elsewhere") == "held by 1/3, in evict (100.0%)");
}

TEST_CASE("the time for which the tracer held a thread is not the program's") {
  csv_row const row =
      slowest(usage(1000, 1, 1, 0), span("tracelet: journal", 50'910, 990, R"(,"cat":"tracelet")"));
  CHECK(row.at("path") == "token > layer > norm > tracelet: journal");
  CHECK(row.at("cause") == "tracer");
}

TEST_CASE("an excess that is spread is the call's own, and a single call has none") {
  write_trace("spread.json", span("t", 0, 30) + span("t", 100, 30) + span("t", 200, 120) +
                                 span("a", 200, 30) + span("b", 230, 30) + span("c", 260, 30) +
                                 "{}");
  CHECK(column(rows_of("tracelet slowest spread.json t --top 1"), "where") == "t");
  CHECK(column(rows_of("tracelet slowest spread.json a"), "excess_us") == "0.000");
}

TEST_CASE("samples count in their innermost span, and continue the flame graph") {
  auto const sample = [](int time, std::string const& function) {
    return R"({"ph":"i","pid":1,"tid":1,"cat":"sample","name":"f","args":{"period_ns":1000,"stack":["start","main",")" +
           function + R"("]},"ts":)" + std::to_string(time) + "},";
  };
  write_trace("sampled.json", span("outer", 0, 100) + span("inner", 10, 20) + sample(5, "pack") +
                                  sample(15, "dot") + sample(40, "pack") + sample(50, "copy") +
                                  sample(200, "exit") + "{}");
  auto const rows = rows_of("tracelet summary sampled.json --samples");
  CHECK(column(rows, "name") == "outer outer (no span) inner");
  CHECK(column(rows, "function") == "pack copy exit dot");
  CHECK(column(rows, "samples") == "2 1 1 1");
  CHECK(column(rows_of("tracelet summary sampled.json --samples --name inner"), "function") ==
        "dot");
  CHECK(contains(run("tracelet convert sampled.json -o - --format folded").out, ";pack "));
  std::string const page = run("tracelet report sampled.json -o -").out;
  CHECK((contains(page, R"("main")") && contains(page, R"("pack")") &&
         !contains(page, R"("start")"
                         ",\"main")));
}

}  // namespace

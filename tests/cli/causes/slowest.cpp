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

/// Without `runqueue_us`, as releases before that argument wrote it.
std::string usage(int cpu_us, int faults, int waits, int preemptions, int runqueue_us = -1) {
  return R"(,"args":{"cpu_ns":)" + std::to_string(1000 * cpu_us) + R"(,"faults":)" +
         std::to_string(faults) + R"(,"waits":)" + std::to_string(waits) + R"(,"preemptions":)" +
         std::to_string(preemptions) +
         (runqueue_us < 0 ? "" : R"(,"runqueue_ns":)" + std::to_string(1000 * runqueue_us)) + "}";
}

std::string async_span(std::string const& head, int start, int end, std::string const& more = "") {
  std::string const edge = R"({"pid":1,"tid":1,"id":1,)" + head + R"(,"ts":)";
  return edge + std::to_string(start) + R"(,"ph":"b")" + more + "}," + edge + std::to_string(end) +
         R"(,"ph":"e"},)";
}

std::string off_cpu(std::string const& name, int start, int end, std::string const& stack = "") {
  return async_span(R"("cat":"off_cpu","name":")" + name + '"', start, end,
                    stack.empty() ? "" : R"(,"args":{"stack":[)" + stack + "]}");
}

/// A wait for the lock "cache". Without `last_holder`, as earlier releases wrote it.
std::string lock_wait(int start, int end, int tid, int holder, int last_holder = 0) {
  return span("cache", start, end - start,
              R"(,"cat":"lock","args":{"holder":)" + std::to_string(holder) +
                  (last_holder != 0 ? R"(,"last_holder":)" + std::to_string(last_holder) : "") +
                  "}",
              tid);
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
  CHECK(contains(run("cat tokens.json | tracelet slowest - 'tok*'").out, "holds no evidence"));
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
  CHECK(slowest(usage(1990, 800, 0, 0), "", usage(990, 800, 0, 0)).at("cause") == "work");
  CHECK(slowest(usage(1000, 1, 1, 1)).at("cause") == "unknown");
  CHECK(slowest(usage(1000, 1, 0, 0)).at("cause") == "unknown");
  CHECK(slowest(R"(,"tts":0,"tdur":1000)", "", R"(,"tts":0,"tdur":990)").at("cause") == "unknown");
}

TEST_CASE("the time of waiting for a core decides, and counts of both kinds do not") {
  std::string const usual = usage(990, 1, 0, 0, 0);
  CHECK(slowest(usage(1000, 1, 1, 5, 20), "", usual).at("cause") == "blocked");
  CHECK(slowest(usage(1000, 1, 5, 1, 900), "", usual).at("cause") == "preempted");
  // It woke, and found no core.
  CHECK(slowest(usage(1000, 1, 1, 0, 900), "", usual).at("cause") == "preempted");
  CHECK(
      slowest(usage(1000, 1, 1, 0, 900), off_cpu("(blocked)", 50'910, 51'900), usual).at("cause") ==
      "preempted");
  CHECK(contains(slowest(usage(1000, 1, 0, 1, 20), "", usual).at("evidence"), "hypervisor"));
  CHECK(slowest(usage(1400, 1, 1, 1, 300), "", usual).at("cause") == "unknown");

  CHECK(slowest(usage(1000, 1, 1, 5)).at("cause") == "unknown");
  CHECK(slowest(usage(1000, 1, 5, 1)).at("cause") == "unknown");
  CHECK(slowest(usage(1000, 1, 4, 1), "", usage(990, 1, 4, 0)).at("cause") == "unknown");
  // A typical call may have been blocked for as long.
  CHECK(slowest(usage(600, 1, 1, 0), "", usage(100, 1, 1, 1)).at("cause") == "unknown");
}

TEST_CASE("a call takes from the usage around it only what must be its own") {
  slowest(usage(1000, 1, 1, 0, 0), "", usage(990, 1, 0, 0, 0));
  CHECK(column(rows_of("tracelet slowest tokens.json norm --top 1"), "cause") == "unknown");
  write_trace("around.json", span("step", 0, 100) + span("step", 200, 100) +
                                 span("batch", 1000, 5200, usage(300, 0, 1, 0, 0)) +
                                 span("step", 1100, 5000) + "{}");
  CHECK(column(rows_of("tracelet slowest around.json step --top 1"), "cause") == "blocked");
}

TEST_CASE("the usage of a call's parts adds up") {
  std::string events;
  for (int start = 0; start < 5000; start += 1000) {
    int const part = start == 2000 ? 200 : 10;
    events += span("call", start, 3 * part);
    for (int at = 0; at < 3; ++at)
      events += span(std::string(1, "abc"[at]), start + at * part, part, usage(10, 0, 1, 0, 0));
  }
  write_trace("parts.json", events + "{}");
  csv_row const row = rows_of("tracelet slowest parts.json call").at(0);
  CHECK(row.at("where") + " " + row.at("cause") == "call blocked");
}

TEST_CASE("a stall within two calls of one name is listed once") {
  std::string events;
  for (int start = 0; start < 10'000; start += 1000) {
    int const delay = start == 5000 ? 900 : 0;
    events += span("Get", start, 40 + delay, usage(40, 0, delay != 0 ? 1 : 0, 0, 0)) +
              span("Get", start + 1, 10) + span("Get", start + 12, 10) +
              span("Get", start + 23, 10 + delay);
  }
  write_trace("twice.json", events + "{}");
  auto const rows = rows_of("tracelet slowest twice.json Get --top 2");
  CHECK(column(rows, "excess_us") == "900.000 0.000");
  CHECK(rows.at(0).at("path") + " " + rows.at(0).at("cause") == "Get > Get blocked");

  // One that no other call could show is still listed.
  write_trace("root.json", span("visit", 0, 1000) + span("visit", 10, 10) + span("visit", 30, 10) +
                               span("visit", 50, 500) + "{}");
  CHECK(column(rows_of("tracelet slowest root.json visit --top 2"), "excess_us") ==
        "0.000 490.000");
}

TEST_CASE("a collection of garbage stalls the threads and the tasks of its process") {
  auto const collection = [](int length, int tid) {
    return span("gc", 50'910, length, R"(,"cat":"python","args":{"generation":2,"collected":7})",
                tid);
  };
  csv_row const own = slowest(usage(1990, 1, 0, 0, 0), collection(990, 1));
  CHECK(own.at("where") + " " + own.at("cause") == "gc gc");
  CHECK(slowest("", collection(990, 2), "").at("cause") == "gc");
  CHECK(slowest(usage(1000, 1, 1, 0, 0), collection(990, 2)).at("cause") == "gc");
  CHECK(slowest("", collection(300, 2), "").at("cause") == "unknown");
  // A thread that kept running was not stalled.
  CHECK(slowest(usage(1990, 1, 0, 0, 0), collection(990, 2)).at("cause") == "work");
  CHECK(slowest("", span("gc", 50'910, 990, "", 2), "").at("cause") == "unknown");
  CHECK(slowest("",
                R"({"ph":"X","pid":2,"tid":2,"cat":"python","name":"gc","ts":50910,"dur":990},)",
                "")
            .at("cause") == "unknown");

  std::string const request = R"("cat":"python","name":"request")";
  write_trace("tasks.json", async_span(request, 0, 100) + async_span(request, 200, 300) +
                                async_span(request, 50'900, 52'000) + collection(990, 2) + "{}");
  CHECK(column(rows_of("tracelet slowest tasks.json request --top 1"), "cause") == "gc");
}

TEST_CASE("advice fits what recorded the span") {
  auto const advice = [](std::string const& category, std::string const& details) {
    std::string const more = R"(,"cat":")" + category + '"';
    write_trace("advice.json",
                span("t", 0, 10, more) + span("t", 20, 10, more) + span("t", 40, 90, more) + "{}",
                details);
    std::string const text = run("tracelet slowest advice.json t --top 1").out;
    return text.substr(text.rfind("\n\n"));
  };
  auto const site_in = [](std::string const& file) {
    return R"(,"otherData":{"sites":[{"name":"t","cat":"","file":")" + file + R"(","line":1}]})";
  };
  std::string const no_sites = R"(,"otherData":{"sites":[]})";
  CHECK(contains(advice("", site_in("a.cc")), "tracelet::usage()"));
  CHECK(contains(advice("", site_in("a.c")), "tracelet_usage_begin"));
  CHECK(contains(advice("python", no_sites), "usage=True"));
  CHECK(contains(run("tracelet report advice.json -o -").out, "usage=True"));
  CHECK(contains(advice("python", site_in("extension.cpp")), "usage=True"));
  CHECK(contains(advice("user_annotation", ""), "PyTorch's profiler"));
  for (std::string const& text : {advice("", no_sites), advice("", site_in("a.h"))})
    CHECK((contains(text, "--sample") && !contains(text, "usage")));
  for (std::string const& text : {advice("", ""), advice("python", "")})
    CHECK((contains(text, "The tool that wrote") && !contains(text, "usage")));
}

TEST_CASE("samples alone show work, and blocked time has its stack") {
  std::string samples;
  for (int time = 50'950; time < 51'950; time += 100) {
    samples +=
        R"({"ph":"i","pid":1,"tid":1,"cat":"sample","name":"f","args":{"period_ns":100000,"stack":["main","hash"]},"ts":)" +
        std::to_string(time) + "},";
  }
  csv_row const works = slowest("", samples, "");
  CHECK(works.at("cause") == "work");
  CHECK(contains(works.at("evidence"), "in hash (100.0%)"));
  CHECK(slowest("", samples.substr(0, samples.find("{\"ph", 1)), "").at("cause") == "unknown");

  csv_row const waits =
      slowest("",
              off_cpu("(blocked)", 50'910, 51'010, R"("main","usleep")") +
                  off_cpu("(blocked)", 51'020, 51'920, R"("main","save","fsync@GLIBC")"),
              "");
  CHECK(waits.at("cause") == "blocked");
  CHECK(contains(waits.at("evidence"), "in main > save > fsync (90.0%)"));
}

TEST_CASE("context switches time what counts cannot") {
  CHECK(slowest(usage(1000, 1, 1, 1), off_cpu("(preempted)", 50'910, 51'900)).at("cause") ==
        "preempted");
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

TEST_CASE("a wait for a lock is charged to each holder for its part") {
  std::string const work = span("short_hold", 50'000, 1000, "", 2) +
                           span("innocent_work", 51'000, 5000, "", 2) +
                           span("long_hold", 51'010, 890, "", 3);
  auto const holders = [&](std::string const& waits) {
    return slowest("", work + waits, "").at("elsewhere");
  };
  std::string const both =
      "held by 1/3 for 890 us, in long_hold (100.0%); by 1/2 for 100 us, in short_hold (90.0%)";
  CHECK(holders(lock_wait(50'910, 51'900, 1, 2, 3) + lock_wait(50'500, 51'010, 3, 2, 2)) == both);
  CHECK(holders(lock_wait(50'910, 51'900, 1, 2) + lock_wait(50'500, 51'010, 3, 2)) == both);
  // Thread 4 gave up, and thread 5 waited for another lock of the same name.
  CHECK(holders(lock_wait(50'910, 51'900, 1, 2, 3) + lock_wait(50'500, 51'010, 3, 2, 2) +
                lock_wait(50'600, 51'100, 4, 2) + lock_wait(50'600, 51'200, 5, 6, 6)) == both);
  // Thread 3 took it without waiting, so nothing says when.
  CHECK(holders(lock_wait(50'910, 51'900, 1, 2, 3)) == "held by 1/2 and later 1/3");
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

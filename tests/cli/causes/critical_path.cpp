// `slowest` across threads, on fixed traces of twenty requests that begin 10,000 us apart.

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <functional>
#include <random>

#include "run.hpp"

namespace critical_path_test {
namespace {

using namespace cli_test;

constexpr int slow_id = 5;

/// Writes the events of one request. Times count from its start.
struct request {
  std::string context() const { return fmt::format(R"("rid":{0},"tracelet.context":[{0}])", id); }
  std::string part() const { return fmt::format(R"("tracelet.part_of":[{}])", id); }

  void span(int tid, std::string const& name, int from, int to, std::string const& args = "") {
    events +=
        fmt::format(R"({{"ph":"X","pid":1,"tid":{},"name":"{}","ts":{},"dur":{},"args":{{{}}}}},)",
                    tid, name, 10'000 * id + from, to - from, args);
  }

  void async(std::string const& name, int from, int to, std::string const& args) {
    std::string const head =
        fmt::format(R"({{"pid":1,"tid":1,"name":"{}","id":{},)", name, 1000 * id + ++count);
    events += fmt::format(R"({0}"ph":"b","ts":{1},"args":{{{2}}}}},{0}"ph":"e","ts":{3}}},)", head,
                          10'000 * id + from, args, 10'000 * id + to);
  }

  void flow(char phase, int tid, int time, int number = 0) {
    events += fmt::format(
        R"({{"ph":"{}","bp":"e","pid":1,"tid":{},"name":"job","cat":"jobs","id":{},"ts":{}}},)",
        phase, tid, 1000 * id + number, 10'000 * id + time);
  }

  int id = 0;
  int delay = 0;  // 1,000 us in the slow one
  int count = 0;
  std::string events = {};
};

csv_row slowest(std::function<void(request&)> const& write) {
  std::string events;
  for (int id = 1; id <= 20; ++id) {
    request one{id, id == slow_id ? 1000 : 0};
    write(one);
    events += one.events;
  }
  write_trace("served.json", events + "{}");
  return rows_of("tracelet slowest served.json request --top 1").at(0);
}

std::string verdict(csv_row const& row) { return row.at("path") + ": " + row.at("cause"); }

std::string used(int cpu_us, int waits) {
  return fmt::format(R"("cpu_ns":{},"faults":0,"waits":{},"preemptions":0,"runqueue_ns":0)",
                     1000 * cpu_us, waits);
}

void queue_behind_a_prefill(request& r) {
  r.async("request", 0, 300 + r.delay, r.context());
  r.async("queued", 0, 100 + r.delay, r.part());
  r.span(2, "prefill", -10, 95 + r.delay);
  r.span(2, "batch", 105 + r.delay, 290 + r.delay, r.part());
}

TEST_CASE("a request that waits in a queue names the thread that took it up") {
  csv_row const row = slowest(queue_behind_a_prefill);
  CHECK(verdict(row) == "request > queued: waiting");
  CHECK(row.at("elsewhere") == "taken up by 1/2, which was in prefill (99.5%)");
  CHECK(row.at("args") == R"({"rid":5})");
  for (std::string const format : {"tracelet", "pftrace"}) {
    CHECK(verdict(rows_of(fmt::format("tracelet convert served.json -o served.{0} && "
                                      "tracelet slowest served.{0} request",
                                      format))
                      .at(0)) == verdict(row));
  }
  CHECK(contains(run("tracelet report served.json -o -").out, R"("path":"request > queued")"));
}

TEST_CASE("time with no span is waiting, but a span is so only while its taker is busy") {
  auto const serve = [](bool has_span) {
    return slowest([=](request& r) {
      if (r.id == 1) r.span(2, "main_loop", -100, 300'000);
      r.async("request", 0, 300 + r.delay, r.context());
      if (has_span) r.async("fetch", 0, 100 + r.delay, r.part());
      r.span(2, "batch", 100 + r.delay, 290 + r.delay, r.part());
    });
  };
  CHECK(verdict(serve(false)) == "request > (waiting): waiting");
  CHECK(serve(false).at("elsewhere") == "taken up by 1/2, which was in main_loop (100.0%)");
  CHECK(verdict(serve(true)) == "request > fetch: unknown");
}

TEST_CASE("a slow batch is explained by what lies in it, and parts that were cut off are no wait") {
  csv_row const row = slowest([](request& r) {
    r.async("request", 0, 400 + r.delay, r.context());
    r.span(2, "batch", 10, 200 + r.delay, r.part() + "," + used(190 + r.delay, 0));
    r.span(2, "aten::mm", 20, 190 + r.delay);
    r.span(3, "reply", 300 + r.delay, 390 + r.delay, r.part());
  });
  CHECK(verdict(row) == "request > batch > aten::mm: work");
  CHECK(verdict(rows_of("tracelet convert served.json -o cut.json --from @0.05125s && "
                        "tracelet slowest cut.json request")
                    .at(0)) == "request: unknown");
}

TEST_CASE("a part that was killed while it hung has lasted as long as its request") {
  csv_row const row = slowest([](request& r) {
    std::string const open = r.delay != 0 ? R"("tracelet.unfinished":true)" : R"("done":true)";
    r.async("request", 0, 100 + r.delay, r.context() + "," + open);
    r.span(2, "handle", 10, r.delay != 0 ? 20 : 90, r.part() + "," + open);
    r.span(2, "fetch", 20, r.delay != 0 ? 20 : 80, open);
  });
  CHECK(verdict(row) == "request > handle > fetch: unknown");
  CHECK(contains(row.at("evidence"), "it had not ended"));
}

TEST_CASE("of parts that run side by side, the one that held it up counts") {
  auto const serve = [](int other_delay) {
    return slowest([=](request& r) {
      r.async("request", 0, 500 + r.delay, r.context());
      r.async("first", 5, 100 + (r.delay != 0 ? other_delay : 0), r.part());
      r.async("second", 10, 400 + r.delay, r.part());
      r.async("logging", 1, 9000, r.part());  // it outlives the request
    });
  };
  CHECK(serve(0).at("path") == "request > second");
  CHECK(serve(1200).at("path") == "request > second");  // it grew more, but was not waited for
  CHECK(serve(1350).at("path") == "request > first");
}

TEST_CASE("a task is followed beyond the span that started it") {
  CHECK(slowest([](request& r) {
          r.async("request", 0, 500 + r.delay, r.context());
          r.async("start", 5, 20,
                  fmt::format(R"({},"tracelet.context":[{}])", r.part(), 100 + r.id));
          r.async("task", 25, 490 + r.delay, fmt::format(R"("tracelet.part_of":[{}])", 100 + r.id));
        }).at("path") == "request > task");
}

TEST_CASE("a thread's call follows a helper that it waited for, and no other") {
  auto const serve = [](int early, bool computes) {
    return slowest([=](request& r) {
      r.span(1, "request", 0, 500 + r.delay, r.context());
      r.span(1, "join", 50, 450 + r.delay, used(computes ? 400 + r.delay : 5, computes ? 0 : 1));
      r.span(2, "job", 60, 440 + (r.delay != 0 ? r.delay - early : 0),
             r.part() + "," + used(380, 1));
    });
  };
  CHECK(verdict(serve(0, false)) == "request > join > job: blocked");
  CHECK(verdict(serve(400, false)) == "request > join: blocked");
  CHECK(verdict(serve(0, true)) == "request > join: work");
}

TEST_CASE("arrows lead the way too, and through a shared span only the request's own") {
  csv_row const row = slowest([](request& r) {
    r.span(1, "request", 0, 500 + r.delay);
    r.span(4, "other", 0, 20);
    r.span(2, "batch", 50, 200);
    r.span(3, "reply", 210, 480 + r.delay);
    r.span(5, "other_reply", 205, 490 + r.delay);
    for (auto const& [number, from, to] : {std::tuple(0, 1, 3), {1, 4, 5}}) {
      r.flow('s', from, 10, number);
      r.flow('t', 2, 60, number);
      r.flow('f', to, 220, number);
    }
  });
  CHECK(row.at("path") == "request > reply");
}

TEST_CASE("--where picks one request, compares it with all, and prints its way") {
  slowest(queue_behind_a_prefill);
  auto const rows = rows_of("tracelet slowest served.json request --where rid=5");
  CHECK(column(rows, "excess_us") == "1000.000");
  CHECK(column(rows, "way") == "queued 1.10 ms; batch 185 us");
  std::string const text = run("tracelet slowest served.json request --where rid=6").out;
  CHECK(contains(text, "+0 ns    100 us  queued, taken up by 1/2, which was in prefill (95.0%)\n"));
  CHECK(contains(text, "+105 us    185 us  batch, on 1/2\n"));
  CHECK(contains(run("tracelet slowest served.json request --where rid=99").err, "has rid=99"));

  slowest([](request& r) {
    r.async("request", 0, 3000, r.context());
    for (int at = 0; at < 300; ++at)
      r.span(2, at == 250 ? "long" : "step", 10 * at, 10 * at + (at == 250 ? 10 : 9), r.part());
  });
  CHECK(rows_of("tracelet slowest served.json request --where rid=6")
            .at(0)
            .at("way")
            .ends_with("step 9.00 us; (151 more) 1.51 ms; long 10.0 us; (49 more) 489 us"));
}

TEST_CASE("the rollup puts a common small delay before a rare large one") {
  slowest([](request& r) {
    int const queued = r.id % 3 == 0 ? 300 : 0;
    r.async("request", 0, 300 + queued + r.delay, r.context());
    r.span(2, "batch", 10 + queued, 290 + queued + r.delay, r.part() + "," + used(280, 1));
  });
  std::string const line = "tracelet slowest served.json request";
  CHECK(run(line + " --rollup --format csv").out ==
        "where,cause,calls,excess_us\n"
        "request > (waiting),waiting,6,1800.000\n"
        "request > batch,blocked,1,1000.000\n");
  CHECK(column(rows_of(line + " --rollup --above 700us"), "cause") == "blocked");
  CHECK(column(rows_of(line + " --above 700us"), "took_us") == "1300.000");
  CHECK(run(line).out.starts_with(
      "request: 20 calls, of which a typical one takes 300 us. 7 took over 330 us.\n\n"
      "  cause    calls   excess  where\n"
      "  waiting      6  1.80 ms  request > (waiting)\n"));
  CHECK(contains(run(line + " --above 1s").out, "None took over 1.00 s."));
}

TEST_CASE("with any parts, circles too, a way goes forward and stays within its request") {
  std::mt19937 random(29);  // NOLINT(cert-msc51-cpp): a failure must come again
  auto const below = [&](unsigned end) { return static_cast<int>(random() % end); };
  for (int round = 0; round < 10; ++round) {
    slowest([&](request& r) {
      r.async("request", 0, 900,
              fmt::format(R"({},"tracelet.part_of":[{}])", r.context(), 100 * r.id + 1));
      for (int at = 1; at < 30; ++at) {
        int const from = below(900), to = from + below(400), whole = below(30);
        std::string const args =
            fmt::format(R"("tracelet.context":[{}],"tracelet.part_of":[{}])", 100 * r.id + at,
                        whole < 10 ? r.id : 100 * r.id + whole);
        below(2) == 0 ? r.async("task", from, to, args)
                      : r.span(2 + below(3), "job", from, to, args);
      }
    });
    std::string const way =
        run("tracelet slowest served.json request --where rid=7 | "
            R"(awk '/^ +\+/ { print ($2 == "ns" ? 0 : $1 + 0), ($4 == "ns" ? 0 : $3) }' | )"
            "awk '$1 < last || $1 + $2 > 900 { exit 1 } { last = $1 } END { print NR }' || echo "
            "wrong")
            .out;
    CHECK(!contains(way, "wrong"));
    CHECK(std::stoi(way) > 0);
  }
}

}  // namespace
}  // namespace critical_path_test

#include <sys/wait.h>
#include <unistd.h>

#include <functional>
#include <memory>
#include <stdexcept>

#include "../support.hpp"

namespace test {
namespace {

TEST_CASE("a track maps the device's times onto ours, and puts parents first") {
  run([] {
    TRACELET_INSTANT(timed, "start");
    pass(1000);
    track<category<timed, "gpu">> stream("stream 0", 500, 1e8);
    track<timed> const other("delegate", 0);
    TRACELET_TRACK_SPAN(stream, "child", 510, 520);
    TRACELET_TRACK_SPAN(stream, with_id("parent", 4), 510, 530, arg<"bytes">(8));
    TRACELET_TRACK_SPAN(other, "backwards", 50, 40);
    pass(9000);
    stream.synchronize(2000);
    std::thread([&] { TRACELET_TRACK_SPAN(stream, "before the pairing", 1990, 1995); }).join();
  });
  trace_file const file;
  CHECK(file.timeline() == lines{R"(backwards 1050+0 {"tracelet.clamped":true})",
                                 "before the pairing 9900+50", "child 1100+100",
                                 R"(parent 1100+200 {"id":4,"bytes":8})", "start 0+0"});
  CHECK(file.items[1].name == "parent");
  CHECK(file.only("child").category == "gpu");
  CHECK(file.thread_names.at(file.only("before the pairing").tid) == "stream 0");
  CHECK(file.thread_names.at(file.only("backwards").tid) == "delegate");
}

TEST_CASE("a track's span from before the first event keeps its time") {
  run([] {
    pass(500);
    EXPECT(timed::recording());
    pass(30'000);
    track<timed> stream("GPU", 1'030'000);
    TRACELET_TRACK_SPAN(stream, "after the first use", 1'001'000, 1'002'000);
    TRACELET_TRACK_SPAN(stream, "before it", 999'000, 999'300);
  });
  CHECK(trace_file().timeline() ==
        lines{"after the first use 1000+1000", R"(before it 0+300 {"tracelet.clamped":true})"});
}

/// Each reading takes a microsecond, so that the tracer's start takes long.
struct slow_clock {
  static constexpr double ticks_per_second = 1e9;
  static inline std::uint64_t time = 0;
  static std::uint64_t now() noexcept { return time += 1000; }
};

TEST_CASE("the tracer's start does not shift a track that is its first use") {
  run([] {
    using slow = tracer<slow_clock>;
    track<slow> stream("GPU", slow_clock::time + 1000);
    TRACELET_INSTANT(slow, "host");
    std::uint64_t const then = slow_clock::time;
    TRACELET_TRACK_SPAN(stream, "device", then, then);
  });
  CHECK(trace_file().only("device").start == trace_file().only("host").start);
}

TEST_CASE("a track's span with a time that the device did not know is dropped, and counted") {
  run([] {
    constexpr std::uint64_t now = 1'798'303'024'756'915'563;
    track<timed> stream("GPU", now);
    TRACELET_TRACK_SPAN(stream, "neither", 0, 0);
    TRACELET_TRACK_SPAN(stream, "no end", now + 1000, 0);
    TRACELET_TRACK_SPAN(stream, "no begin", 0, now + 1000);
    TRACELET_TRACK_SPAN(stream, "both", now, now + 1000);
  });
  CHECK(trace_file().timeline() == lines{"both 0+1000"});
  CHECK(trace_file().dropped == 3);
}

TEST_CASE("a track's span is judged by the switch when it ran, and by the patterns") {
  run([] {
    track<timed> stream("GPU", 0);
    EXPECT(timed::set_filter("-unwanted"));
    pass(100);
    timed::stop();
    pass(100);
    TRACELET_TRACK_SPAN(stream, "ran while on", 10, 20);
    TRACELET_TRACK_SPAN(stream, "unwanted", 30, 40);
    timed::start();
    TRACELET_TRACK_SPAN(stream, "ran while off", 110, 120, arg<"never">((EXPECT(false), 0)));
    TRACELET_TRACK_SPAN(stream, "on again", 210, 220);
  });
  CHECK(trace_file().timeline() == lines{"on again 210+10", "ran while on 10+10"});
  CHECK(trace_file().dropped == 0);
}

TEST_CASE("the same holds with the default clock, long after the pairing") {
  run([] {
    using namespace std::chrono_literals;
    auto const now = [] {
      return static_cast<std::uint64_t>(std::chrono::steady_clock::now().time_since_epoch() / 1ns);
    };
    track<plain> stream("GPU", now());
    std::this_thread::sleep_for(50ms);
    std::uint64_t const while_on = now();
    std::this_thread::sleep_for(20ms);
    plain::stop();
    std::this_thread::sleep_for(20ms);
    TRACELET_TRACK_SPAN(stream, "on", while_on, while_on + 10);
    TRACELET_TRACK_SPAN(stream, "off", now(), now() + 10);
  });
  CHECK(trace_file().names() == lines{"on"});
}

TEST_CASE("nothing of a track's span is evaluated until recording has been on") {
  run(
      [] {
        track<timed> stream("GPU", 0);
        TRACELET_TRACK_SPAN(stream, (EXPECT(false), "name"), 1, 2);
      },
      {{"TRACELET", "off"}});
  CHECK(files().empty());
}

TEST_CASE("a span from before more flips of the switch than are remembered is counted") {
  run([] {
    track<timed> stream("GPU", 0);
    for (int i = 0; i < 100; ++i) pass(100), timed::stop(), pass(100), timed::start();
    TRACELET_TRACK_SPAN(stream, "forgotten", 10, 20);
    TRACELET_TRACK_SPAN(stream, "remembered", 19'810, 19'820);
  });
  CHECK(trace_file().names() == lines{"remembered"});
  CHECK(trace_file().dropped == 1);
}

TEST_CASE("a track's span never lands in a later window") {
  outcome const result = run(
      [] {
        track<timed> stream("GPU", 0);
        for (std::uint64_t step = 0; step < 4; ++step, pass(100), timed::step()) {
          if (step != 0)
            TRACELET_TRACK_SPAN(stream, with_id("late", step - 1), step * 100 - 50,
                                step * 100 - 40);
          TRACELET_INSTANT(timed, "launch");
        }
      },
      {{"TRACELET_SCHEDULE", "skip=1,active=1,repeat=2"}});
  REQUIRE(files().size() == 2);
  CHECK(trace_file(files()[0]).named("late").empty());
  CHECK(trace_file(files()[0]).dropped == 0);
  CHECK(trace_file(files()[1]).named("late").empty());
  CHECK(trace_file(files()[1]).dropped == 1);
  CHECK(result.lines_with("too late for their file") == 1);
}

TEST_CASE("a flush_hook delivers before each window's end, each dump and the final write") {
  auto const body = [] {
    static track<timed> stream("GPU", 0);
    static std::uint64_t pending = 0;
    static flush_hook const hook(timed{}, [] {
      if (pending != 0)
        TRACELET_TRACK_SPAN(stream, with_id("kernel", pending), pending, pending + 5);
      pending = 0;
    });
    pending = 10;
    pass(100);
    timed::step();
    pending = 110;
    pass(100);
  };
  run(body, {{"TRACELET_SCHEDULE", "active=1"}});
  REQUIRE(files().size() == 2);
  CHECK(trace_file(files()[0]).only("kernel").start == 10);
  CHECK(trace_file(files()[1]).only("kernel").start == 110);

  run([&] {
    body();
    EXPECT(timed::dump("dump.json"));
  });
  CHECK(trace_file("dump.json").only("kernel").start == 110);
  run([&] {
    body();
    EXPECT(timed::shutdown());
  });
  CHECK(trace_file().only("kernel").start == 110);
}

TEST_CASE(
    "a flush_hook may throw or dump, runs last in its destructor, and not in a forked child") {
  outcome const result = run([] {
    int calls = 0;
    {
      flush_hook const dumping(plain{}, [&] { ++calls, EXPECT(plain::dump("inner.json")); });
      flush_hook const throwing(plain{}, [] { throw std::runtime_error("device lost"); });
      EXPECT(plain::dump("outer.json") && calls == 1);
      if (::fork() == 0) ::_exit(plain::dump("child.json") && calls == 1 ? 0 : 1);
      int status = -1;
      EXPECT(::wait(&status) > 0 && status == 0);
    }
    EXPECT(calls == 2 && plain::dump("after.json") && calls == 2);
  });
  CHECK(result.lines_with("a flush_hook failed: device lost") == 2);
}

TEST_CASE("a flush_hook may end itself, and two may dump on two threads") {
  run([] {
    using hook = flush_hook<plain, std::function<void()>>;
    static int calls = 0;
    static std::unique_ptr<hook> once;
    once = std::make_unique<hook>(plain{}, [] { ++calls, once.reset(); });
    EXPECT(plain::dump("/dev/null") && plain::dump("/dev/null") && calls == 1);

    auto const dump = [] { EXPECT(plain::dump("/dev/null")); };
    hook const first(plain{}, dump), second(plain{}, dump);
    in_threads(2, [&](int) {
      for (int i = 0; i < 50; ++i) dump();
    });
  });
}

TEST_CASE("hooks come and go while other threads dump, and none runs twice at once") {
  run([] {
    in_threads(3, [](int) {
      for (int i = 0; i < 30; ++i) {
        int calls = 0;  // not atomic, so that ThreadSanitizer sees a race
        {
          flush_hook const hook(plain{}, [&] { ++calls; });
          EXPECT(plain::dump("/dev/null"));
        }
        EXPECT(calls >= 2);
      }
    });
  });
}

TEST_CASE("a feeder records on a thread of the program, and reports its own losses") {
  run([] {
    std::uint32_t const id = timed::thread_id();
    {
      TRACELET_SCOPE(timed, "operator");
      pass(100);
    }
    std::thread([id] {
      track<timed> calls(on_thread{id}, 5000);
      TRACELET_TRACK_SPAN(calls, "launch", 4910, 4920);
      timed::report_dropped(7);
    }).join();
  });
  trace_file const file;
  CHECK(file.timeline() == lines{"launch 10+10", "operator 0+100"});
  CHECK(file.only("launch").tid == file.only("operator").tid);
  CHECK(file.dropped == 7);
}

}  // namespace
}  // namespace test

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <coroutine>
#include <latch>

#include "support.hpp"

namespace test {
namespace {

constexpr std::uint64_t day = 86'400'000'000'000;

TEST_CASE("spans, instants and counters have the times of their calls") {
  run([] {
    using gpu = category<timed, "gpu">;
    TRACELET_THREAD_NAME(timed, "main thread");
    TRACELET_SCOPE(timed, "outer");
    pass(10);
    {
      TRACELET_SCOPE(gpu, "inner", arg<"n">(3));
      pass(5);
      TRACELET_INSTANT(timed, "moment", arg<"ok">(true));
      TRACELET_COUNTER(timed, "queue", 7);
    }
    TRACELET_SCOPE_DYNAMIC(timed, std::string("layer") + "1", arg<"n">(4));
    pass(1001);
  });
  trace_file const file;
  CHECK(file.timeline() == lines{R"(inner 10+5 {"n":3})", R"(layer1 15+1001 {"n":4})",
                                 R"(moment 15+0 {"ok":true})", "outer 0+1016",
                                 R"(queue 15+0 {"value":7})"});
  CHECK(file.only("inner").category == "gpu");
  CHECK(file.only("moment").phase == 'i');
  CHECK(file.only("queue").phase == 'C');
  CHECK(file.thread_names.at(file.only("outer").tid) == "main thread");
}

constexpr int doubled(int n) {
  TRACELET_FUNCTION(timed, arg<"n">(n));
  TRACELET_SCOPE_DYNAMIC(timed, "dynamic");
  TRACELET_SPAN(span, timed, "first");
  TRACELET_NEXT(span, "second");
  TRACELET_ANNOTATE(span, arg<"n">(n));
  TRACELET_ASYNC(async, timed, "async");
  TRACELET_INSTANT(timed, "instant");
  TRACELET_COUNTER(timed, "counter", n);
  TRACELET_ALLOC(timed, "pool", n);
  TRACELET_VALUE(timed, "value", n);
  TRACELET_THREAD_NAME(timed, "name");
  return 2 * n;
}
static_assert(doubled(2) == 4);

TEST_CASE("a constexpr function records when it is called at run time") {
  run([] { EXPECT(doubled(getpid()) > 0); });
  CHECK(trace_file().names() == lines{"async", "counter", "dynamic", "first", "instant", "pool",
                                      "second", "test::doubled", "value"});
}

TEST_CASE("a parent comes before a child that starts with it") {
  run([] {
    TRACELET_SCOPE(timed, "a");
    {
      TRACELET_SCOPE(timed, "b");
      TRACELET_INSTANT(timed, "c");
      TRACELET_SCOPE(timed, "d");
      pass(1);
    }
    pass(1);
  });
  std::string order;
  for (item const& i : trace_file().items) order += i.name;
  CHECK(order == "abcd");
}

template <class T>
void end_out_of_order() {
  TRACELET_SCOPE(T, "outer");
  TRACELET_SPAN(first, T, "first", arg<"a">(1));
  pass(10);
  TRACELET_SPAN(second, T, "second");
  TRACELET_SCOPE(T, "third", arg<"c">(3));
  TRACELET_ANNOTATE(first, arg<"b">("two"));
  pass(10);
  first.end();
  first.end();
  TRACELET_ANNOTATE(first, arg<"late">(1));
  pass(10);
  TRACELET_NEXT(second, "next", arg<"d">(4));
  pass(10);
}

TEST_CASE_TEMPLATE("a span that ends early keeps its own duration and arguments", T, timed,
                   timed_with<storage::ring<>>) {
  run(end_out_of_order<T>);
  CHECK(trace_file().timeline() == lines{R"(first 0+20 {"a":1,"b":"two"})", R"(next 30+10 {"d":4})",
                                         "outer 0+40", "second 10+20", R"(third 10+30 {"c":3})"});
}

TEST_CASE("a phase that begins inside a scope and outlasts it is carried through a ring") {
  using small = timed_with<storage::ring<4096>>;
  run([] {
    TRACELET_SPAN(phase, small, "first");
    {
      TRACELET_SCOPE(small, "scope");
      pass(1);
      TRACELET_NEXT(phase, "second");
    }
    record_numbered<small>(1000);
    pass(5);
  });
  trace_file const file;
  CHECK(file.only("second").duration == 5);
  CHECK(file.named("scope").empty());
}

TEST_CASE("switching inside a scope leaves no orphan and no false nesting") {
  run([] {
    TRACELET_SPAN(outer, timed, "recorded");
    timed::stop();
    EXPECT(!timed::recording());
    int evaluated = 0;
    {
      TRACELET_SCOPE(timed, "unseen", arg<"n">(++evaluated));
      TRACELET_SCOPE_DYNAMIC(timed, std::to_string(++evaluated));
      timed::start();
      TRACELET_SCOPE(timed, "child");
      pass(5);
      timed::stop();
    }
    pass(5);
    TRACELET_NEXT(outer, "unseen phase");
    pass(5);
    timed::start();
    TRACELET_NEXT(outer, "phase");
    pass(5);
    EXPECT(evaluated == 0);
  });
  CHECK(trace_file().timeline() == lines{"child 0+5", "phase 15+5", "recorded 0+10"});
}

template <class T>
void recurse(int depth) {
  TRACELET_SCOPE(T, "level");
  if (depth > 1) recurse<T>(depth - 1);
}

TEST_CASE_TEMPLATE("a full storage keeps the oldest events, and counts the rest", T,
                   tracer<storage::growing<4096>>, tracer<storage::fixed<4096>>) {
  outcome const result = run([] {
    TRACELET_SCOPE(T, "outer");
    TRACELET_ASYNC(async, T, "async");
    record_numbered<T>(1000);
    recurse<T>(50);
    EXPECT(T::dump("dump.json"));
  });
  trace_file const file;
  CHECK(count_of(file) + file.dropped == 1052);
  CHECK(file.named("work").size() > 100);
  CHECK(file.named("work")[0].number("i") == 0);
  CHECK(is_unbroken(file));
  CHECK(!file.only("outer").unfinished());
  CHECK(!file.only("async").unfinished());
  CHECK(file.nests());
  CHECK(result.lines_with("dropped") == 1);
}

TEST_CASE("recursion deeper than any chunk is kept") {
  run([] {
    // A sanitizer's unoptimized frames take 4 KB each.
    rlimit const stack{32 << 20, 32 << 20};
    EXPECT(::setrlimit(RLIMIT_STACK, &stack) == 0);
    recurse<tracer<storage::growing<65536 * 4>>>(3000);
  });
  trace_file const file;
  CHECK(file.items.size() == 3000);
  CHECK(file.nests());
}

TEST_CASE("a clock that steps back or wraps, and sleeps of days, give right times") {
  run([] {
    clock::manual::set(UINT64_MAX - 99);
    {
      TRACELET_SCOPE(timed, "a wraps");
      pass(300);
    }
    pass(3 * day);
    {
      TRACELET_SCOPE(timed, "b sleeps");
      pass(4 * day + 1);
    }
    {
      TRACELET_SCOPE(timed, "c steps back");
      clock::manual::set(clock::manual::now() - 5000);
    }
    TRACELET_SCOPE(timed, "d after");
    pass(70);
  });
  CHECK(trace_file().timeline() ==
        lines{"a wraps 0+300", "b sleeps 259200000000300+345600000000001",
              "c steps back 604800000000301+0", "d after 604800000000301+70"});
}

struct unrated_clock {
  static std::uint64_t now() noexcept { return clock::steady::now() * 3; }
};

TEST_CASE_TEMPLATE("ticks become the time that the steady clock saw", Clock, clock::fast,
                   clock::steady, unrated_clock) {
  run([] {
    using trace = tracer<Clock>;
    std::uint64_t const before = clock::steady::now();
    TRACELET_SPAN(span, trace, "sleep");
    std::uint64_t const start = clock::steady::now();
    std::this_thread::sleep_for(std::chrono::milliseconds(30));
    std::uint64_t const least = clock::steady::now() - start;
    span.end();
    TRACELET_INSTANT(trace, "bounds", arg<"least">(least),
                     arg<"most">(clock::steady::now() - before));
  });
  trace_file const file;
  CHECK(file.only("sleep").duration >= file.only("bounds").number("least") * 99 / 100);
  CHECK(file.only("sleep").duration <= file.only("bounds").number("most") * 101 / 100);
  CHECK(std::stod(file.other.at("clock_cost_ns")) > 0);
}

struct task {
  struct promise_type {
    static task get_return_object() { return {}; }
    static std::suspend_never initial_suspend() { return {}; }
    static std::suspend_never final_suspend() noexcept { return {}; }
    static void return_void() {}
    static void unhandled_exception() {}
  };
};

/// Leaves the coroutine in `slot`, and gives `value` when it is resumed.
struct park {
  std::coroutine_handle<>* slot;
  int value = 0;
  static bool await_ready() { return false; }
  void await_suspend(std::coroutine_handle<> self) const { *slot = self; }
  int await_resume() const { return value; }
};

task request(std::coroutine_handle<>& slot, int id) {
  TRACELET_ASYNC(span, timed, "request", arg<"id">(id));
  co_await park{&slot};
  TRACELET_SCOPE(timed, "reply");
  TRACELET_ANNOTATE(span, arg<"done">(true));
  pass(1);
}

TEST_CASE("coroutines that interleave or change threads get their own durations") {
  run([] {
    std::coroutine_handle<> first;
    std::coroutine_handle<> second;
    TRACELET_SCOPE(timed, "loop");
    request(first, 1);
    pass(10);
    request(second, 2);
    pass(10);
    first.resume();
    pass(100);
    std::thread([&] { second.resume(); }).join();
  });
  trace_file const file;
  CHECK(file.timeline() == lines{"loop 0+122", "reply 121+1", "reply 20+1",
                                 R"(request 0+21 {"id":1,"done":true})",
                                 R"(request 10+112 {"id":2,"done":true})"});
  CHECK(file.named("request")[0].id != file.named("request")[1].id);
  CHECK(file.nests());
}

template <class T>
task await_in_arguments(std::coroutine_handle<>& slot) {
  TRACELET_INSTANT(T, "instant", arg<"n">(co_await park{&slot, 1}));
  TRACELET_COUNTER(T, "counter", co_await park{&slot, 2});
  TRACELET_SCOPE(T, "scope", arg<"n">(co_await park{&slot, 3}));
  TRACELET_SCOPE_DYNAMIC(T, "dynamic", arg<"n">(co_await park{&slot, 4}));
}

int count_suspensions(task (*coroutine)(std::coroutine_handle<>&)) {
  std::coroutine_handle<> slot;
  coroutine(slot);
  int count = 0;
  for (; slot; ++count) std::exchange(slot, {}).resume();
  return count;
}

TEST_CASE("a co_await in an argument runs once, or not at all when off") {
  run([] {
    EXPECT(count_suspensions(await_in_arguments<timed>) == 4);
    EXPECT(count_suspensions(await_in_arguments<null_tracer>) == 0);
    timed::stop();
    EXPECT(count_suspensions(await_in_arguments<timed>) == 0);
  });
  CHECK(trace_file().timeline() == lines{R"(counter 0+0 {"value":2})", R"(dynamic 0+0 {"n":4})",
                                         R"(instant 0+0 {"n":1})", R"(scope 0+0 {"n":3})"});
}

task suspended_scope(std::coroutine_handle<>& slot) {
  TRACELET_SCOPE(timed, "fetch");
  co_await park{&slot};
}

TEST_CASE("a scope whose coroutine goes on on another thread is async") {
  run([] {
    std::coroutine_handle<> slot;
    suspended_scope(slot);
    pass(50);
    std::thread([&] { slot.resume(); }).join();
  });
  trace_file const file;
  CHECK(file.timeline() == lines{"fetch 0+50"});
  CHECK(file.only("fetch").phase == 'b');
}

TEST_CASE("many async spans may be open at once, and end in any order on any thread") {
  run([] {
    TRACELET_ASYNC(last, timed, "last");
    std::vector<decltype(last)> open;
    for (int i = 0; i < 3000; ++i) {
      TRACELET_ASYNC(span, timed, "work", arg<"i">(i));
      if (i % 3 != 0) open.push_back(std::move(span));
    }
    pass(7);
    EXPECT(timed::dump("dump.json"));
    in_threads(2, [&](int half) {
      for (auto i = static_cast<std::size_t>(half); i < open.size(); i += 2) open[i].end();
    });
    pass(1);
  });
  for (bool const is_dump : {true, false}) {
    std::vector<item> const spans = trace_file(is_dump ? "dump.json" : "out.json").named("work");
    CHECK(spans.size() == 3000);
    CHECK(std::ranges::all_of(spans, [&](item const& span) {
      bool const stayed = span.number("i") % 3 != 0;
      return span.duration == (stayed ? 7 : 0) && span.unfinished() == (stayed && is_dump);
    }));
  }
}

TEST_CASE("a dump has all that threads published, whether they run or are parked") {
  run([] {
    std::latch ready(2);
    std::atomic<bool> done = false;
    in_threads(3, [&](int i) {
      if (i == 2) {
        ready.wait();
        for (char const* const path : {"1.json", "2.json", "3.json"}) EXPECT(plain::dump(path));
        done = true;
        return;
      }
      TRACELET_SCOPE(plain, "open");
      record_numbered<plain>(500);
      ready.count_down();
      for (int n = 500; !done; std::this_thread::sleep_for(std::chrono::microseconds(50))) {
        if (i == 1) record_numbered<plain>(1, n++);
      }
    });
  });
  for (char const* const path : {"1.json", "2.json", "3.json"}) {
    trace_file const file(path);
    CHECK(file.named("work").size() >= 1000);
    CHECK(is_unbroken(file));
    CHECK(std::ranges::count_if(file.named("open"), &item::unfinished) == 2);
    CHECK(file.nests());
  }
}

}  // namespace
}  // namespace test

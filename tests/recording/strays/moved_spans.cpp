// Spans that end on another thread, or that a later span outlives.

#include <ucontext.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <functional>
#include <optional>
#include <random>

#include "loose_scope.hpp"
#include "support.hpp"

namespace test {
namespace {

using timed_memory = timed_with<storage::growing<>>;
using timed_ring = timed_with<storage::ring<>>;
using timed_stream = timed_with<storage::streaming<>, output::binary<>>;

/// "X name start+duration args" for a thread's spans, and "b" in front of the async ones.
lines kinds_and_times(trace_file const& file) {
  lines all;
  for (item const& span : file.items) {
    all.push_back(std::string{span.phase, ' '} + span.name + ' ' + std::to_string(span.start) +
                  '+' + std::to_string(span.duration) + (span.args.empty() ? "" : ' ' + span.args));
  }
  std::sort(all.begin(), all.end());
  return all;
}

template <class T>
auto begin_span(int number) {
  TRACELET_SPAN(span, T, "stored", arg<"i">(number));
  return span;
}

TEST_CASE_TEMPLATE("a span that another thread annotates and ends is async", T, timed, timed_memory,
                   timed_ring) {
  run([] {
    TRACELET_SCOPE(T, "main");
    auto span = begin_span<T>(1);
    TRACELET_ANNOTATE(span, arg<"here">(2));
    TRACELET_SCOPE(T, "unrelated");
    pass(50);
    std::thread([moved = std::move(span)]() mutable {
      TRACELET_ANNOTATE(moved, arg<"there">(3));
      moved.end();
    }).join();
    pass(250);
  });
  CHECK(kinds_and_times(trace_file()) ==
        lines{"X main 0+300", "X unrelated 0+300", R"(b stored 0+50 {"i":1,"here":2,"there":3})"});
  CHECK(trace_file().dropped == 0);
}

TEST_CASE("a span that is only lent to another thread stays, with that thread's note") {
  run([] {
    auto span = begin_span<timed>(1);
    std::thread([&] { TRACELET_ANNOTATE(span, arg<"there">(3)); }).join();
    pass(5);
  });
  CHECK(kinds_and_times(trace_file()) == lines{R"(X stored 0+5 {"i":1,"there":3})"});
}

TEST_CASE("spans that are stored and end in turn stay on their thread") {
  run([] {
    std::vector<decltype(begin_span<timed>(0))> stack;
    for (int i = 0; i < 3; ++i, pass(1)) stack.push_back(begin_span<timed>(i));
    for (; stack.size() > 1; pass(1)) stack.pop_back();
    stack[0] = {};
    pass(100);
  });
  CHECK(kinds_and_times(trace_file()) ==
        lines{R"(X stored 0+5 {"i":0})", R"(X stored 1+3 {"i":1})", R"(X stored 2+1 {"i":2})"});
}

TEST_CASE("a fiber's scope that a later one outlives is async" * doctest::skip(sanitized)) {
  run([] {
    static ucontext_t fiber;
    static ucontext_t home;
    static char stack[1 << 18];
    getcontext(&fiber);
    fiber.uc_stack = {stack, 0, sizeof stack};
    fiber.uc_link = &home;
    makecontext(
        &fiber,
        [] {
          TRACELET_SCOPE(timed, "fetch");
          swapcontext(&fiber, &home);
        },
        0);
    swapcontext(&home, &fiber);
    pass(1);
    TRACELET_SCOPE(timed, "unrelated");
    pass(49);
    swapcontext(&home, &fiber);
    pass(250);
  });
  CHECK(kinds_and_times(trace_file()) == lines{"X unrelated 1+299", "b fetch 0+50"});
}

/// A thread that does what it is given, while the giver waits.
class helper {
 public:
  ~helper() {
    run({});
    thread_.join();
  }
  void run(std::function<void()> work) {
    work_ = std::move(work);
    is_busy_ = true;
    is_busy_.notify_one();
    is_busy_.wait(true);
  }

 private:
  std::function<void()> work_;
  std::atomic<bool> is_busy_ = false;
  std::thread thread_{[this] {
    for (bool goes_on = true; goes_on; is_busy_ = false, is_busy_.notify_one()) {
      is_busy_.wait(false);
      if ((goes_on = work_ != nullptr)) work_();
    }
  }};
};

struct planned {
  int thread, begin, end_thread = 0, end = 0;
};

/// One begin or end at each nanosecond. Most ends are in turn.
std::vector<planned> plan_spans(unsigned seed) {
  std::mt19937 random(seed);
  std::vector<planned> spans;
  std::vector<std::size_t> open;
  for (int time = 0; time < 3000 || !open.empty(); ++time) {
    if (time < 3000 && (open.empty() || random() % 40 >= 10 + open.size())) {
      open.push_back(spans.size());
      spans.push_back({static_cast<int>(random() % 2), time});
      continue;
    }
    auto const chosen = open.end() - 1 -
                        static_cast<std::ptrdiff_t>(random() % 4 == 0 ? random() % open.size() : 0);
    planned& span = spans[*chosen];
    span.end_thread = random() % 8 == 0 ? 1 - span.thread : span.thread;
    span.end = time;
    open.erase(chosen);
  }
  return spans;
}

/// Every third is a span with a name, and the others are scopes of one site.
template <class T>
void record_plan(
    std::vector<planned> const& spans, void (*now_and_then)() = [] {}) {
  std::vector<std::optional<loose_scope<T>>> scopes(spans.size());
  std::vector<decltype(begin_span<T>(0))> named(spans.size());
  std::map<int, std::size_t> by_time;
  for (std::size_t i = 0; i < spans.size(); ++i)
    by_time[spans[i].begin] = by_time[spans[i].end] = i;
  helper threads[2];
  for (auto const& step : by_time) {
    std::size_t const i = step.second;
    if (step.first == spans[i].begin) {
      threads[spans[i].thread].run([&] {
        auto const number = static_cast<int>(i);
        i % 3 == 0 ? void(named[i] = begin_span<T>(number)) : void(scopes[i].emplace(number));
      });
    } else {
      threads[spans[i].end_thread].run([&] { i % 3 == 0 ? named[i].end() : scopes[i]->end(); });
    }
    pass(1);
    if (step.first % 100 == 99) now_and_then();
  }
}

bool is_async(planned const& span, std::vector<planned> const& all) {
  return span.end_thread != span.thread || std::ranges::any_of(all, [&](planned const& other) {
           return other.thread == span.thread && other.end_thread == span.thread &&
                  other.begin > span.begin && other.begin < span.end && other.end > span.end;
         });
}

TEST_CASE_TEMPLATE("in any order and on any thread, each span keeps its times", T, timed,
                   timed_memory, timed_with<storage::ring<256 * 1024>>) {
  for (unsigned seed = 0; seed < (sanitized ? 1U : 4U); ++seed) {
    std::vector<planned> const spans = plan_spans(seed);
    run([&] { record_plan<T>(spans); });
    trace_file file;
    REQUIRE(file.items.size() == spans.size());
    for (item const& found : file.items) {
      planned const& span = spans.at(static_cast<std::size_t>(found.number("i")));
      INFO(found.args, " with the seed ", seed);
      REQUIRE(found.start == span.begin);
      REQUIRE(found.start + found.duration == span.end);
      REQUIRE((found.phase == 'b') == is_async(span, spans));
    }
    CHECK(file.nests());
  }
}

TEST_CASE("a stream that has seen a site's spans move keeps their times across its flushes") {
  std::vector<planned> const spans = plan_spans(7);
  run([&] { record_plan<timed_stream>(spans, [] { EXPECT(timed_stream::dump()); }); });
  trace_file const file;
  REQUIRE(file.items.size() == spans.size());
  for (item const& found : file.items) {
    planned const& span = spans.at(static_cast<std::size_t>(found.number("i")));
    INFO(found.args);
    REQUIRE(found.start == span.begin);
    if (span.begin >= 200) REQUIRE(found.start + found.duration == span.end);
  }
}

TEST_CASE_TEMPLATE("a thread may hand on any number of spans, and end before them", T, timed,
                   timed_memory) {
  run([] {
    std::vector<decltype(begin_span<T>(0))> queue;
    std::thread([&] {
      for (int i = 0; i < 30'000; ++i, pass(1)) queue.push_back(begin_span<T>(i));
    }).join();
    for (auto& span : queue) span.end(), pass(1);
  });
  trace_file const file;
  CHECK(std::ranges::count_if(file.items, [](item const& span) {
          return span.phase == 'b' && span.duration == 30'000;
        }) == 30'000);
}

TEST_CASE("a ring that has overwritten a moved span's end does not show it as unfinished") {
  using small = timed_with<storage::ring<16384>>;
  run([] {
    auto span = begin_span<small>(1);
    std::thread([&] {
      span.end();
      pass(1);
      record_numbered<small>(5000);
    }).join();
  });
  trace_file const file;
  CHECK(file.named("stored").empty());
  CHECK(count_of(file) + file.overwritten == 5001);
}

TEST_CASE("another thread's end finds its span among those that began at the same tick") {
  run([] {
    auto first = begin_span<timed>(1);
    std::thread([] {
      auto second = begin_span<timed>(2);
      pass(1);
      std::thread([&] { second.end(); }).join();
    }).join();
    pass(8);
  });
  CHECK(kinds_and_times(trace_file()) ==
        lines{R"(X stored 0+9 {"i":1})", R"(b stored 0+1 {"i":2})"});
}

TEST_CASE("clear forgets a moved span that has ended, and keeps or counts one that has not") {
  run([] {
    auto ended = begin_span<timed>(1);
    std::thread([&] { ended.end(); }).join();
    pass(1);
    auto open = begin_span<timed>(2);
    decltype(open) orphan;
    std::thread([&] { orphan = begin_span<timed>(3); }).join();
    pass(1);
    timed::clear();
    pass(5);
  });
  trace_file const file;
  CHECK(kinds_and_times(file) == lines{R"(X stored 1+6 {"i":2})"});
  CHECK(file.dropped == 1);
}

}  // namespace
}  // namespace test

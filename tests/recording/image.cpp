// storage::image on a desktop. tests/firmware runs it on a Cortex-M.

#include <algorithm>
#include <atomic>
#include <fstream>
#include <memory>
#include <random>

#include <optional>

#include "../firmware/every_event.hpp"
#include "support.hpp"

struct sensor {
  template <class T>
  static void read() {
    using tracelet::arg;
    TRACELET_FUNCTION(T, arg<"last">(std::optional<int>()),
                      arg<"wait">(std::chrono::milliseconds(5)),
                      arg<"words">(std::array{"a", "b"}));
  }
};

namespace test {
namespace {

using small = timed_with<storage::image<4096>>;

template <class T>
std::string copy_of() {
  return {reinterpret_cast<char const*>(T::image().data()), T::image().size()};
}
void save(std::string const& bytes) { std::ofstream("image.bin", std::ios::binary) << bytes; }

/// Saves the image when `body` has returned.
template <class T = small>
trace_file image_after(auto const& body) {
  run([&] {
    body();
    save(copy_of<T>());
  });
  return trace_file("image.bin");
}

static_assert(!tracer<storage::image<4096>, filter::null>::enabled);

TEST_CASE("an image holds the same events as any other storage, and so does one of version 1") {
  run([] { record_every_event<timed>(pass); });
  lines const expected = trace_file().timeline();
  CHECK(expected.size() == 9);
  for (trace_file const& file : {image_after([] { record_every_event<small>(pass); }),
                                 trace_file(FIXTURES_DIR "/../../firmware/image-1.bin")}) {
    CHECK(file.timeline() == expected);
    CHECK(file.only("conv").category == "op");
    CHECK(file.thread_names.at(file.only("outer").tid) == "first");
    CHECK(file.other.at("metadata") == R"({"layers":3,"model":"keyword"})");
  }
}

TEST_CASE("an image holds functions and standard types, and so does one of version 2") {
  for (trace_file const& file :
       {image_after(sensor::read<small>), trace_file(FIXTURES_DIR "/../../firmware/image-2.bin")}) {
    REQUIRE(file.items.size() == 1);
    CHECK(file.items[0].name.starts_with("sensor::read<"));
    CHECK(file.items[0].args == R"({"last":null,"wait":{"ms":5},"words":["a","b"]})");
  }
}

TEST_CASE("a name that is given again takes no more room, and an image counts memory") {
  trace_file const file = image_after([] {
    for (int i = 0; i < 1000; ++i) TRACELET_THREAD_NAME(small, i == 1 ? "other" : "timer");
    TRACELET_ALLOC(small, "arena", 100);
    pass(1);
    TRACELET_FREE(small, "arena", 30);
  });
  CHECK(file.named("arena").back().args == R"({"live":70,"peak":100})");
  CHECK(file.thread_names.begin()->second == "timer");
}

TEST_CASE("an image is a trace before any event, and a null tracer's is empty") {
  CHECK(image_after([] {}).items.empty());
  CHECK(null_tracer::image().empty());
}

TEST_CASE_TEMPLATE("an image keeps the newest events and the open spans, and counts the rest", T,
                   small, timed_with<storage::image<1027>>, timed_with<storage::image<70'000>>) {
  run([] {
    TRACELET_ASYNC(request, T, "request");
    TRACELET_SCOPE(T, "open", arg<"n">(1));
    {
      TRACELET_SCOPE(T, "long");
      record_numbered<T>(10'000);
      pass(std::uint64_t{5} << 32U);
    }
    save(copy_of<T>());
  });
  trace_file const file("image.bin");
  CHECK(is_unbroken(file));
  CHECK(file.named("work").back().number("i") == 9999);
  CHECK(count_of(file) + file.overwritten == 10'003);
  CHECK(file.dropped == 0);
  CHECK(file.only("long").duration == std::int64_t{5} << 32U);
  CHECK(file.only("open").unfinished());
  CHECK(file.only("request").unfinished());
}

TEST_CASE("tasks' spans nest on timelines of their own, whenever they are switched") {
  using scope = std::unique_ptr<small::source::scope>;
  using here = detail::site<small::source, "task", "", 1>;
  trace_file const file = image_after([] {
    std::minstd_rand random(15);
    std::vector<scope> stacks[3];
    for (int turn = 0; turn < 5000; ++turn) {
      auto const task = static_cast<std::uint32_t>(random() % 3);
      small::set_task(task);
      std::vector<scope>& own = stacks[task];
      if (own.size() == 3 || (!own.empty() && random() % 2 == 0)) {
        own.pop_back();
      } else {
        here::scope(*own.emplace_back(new small::source::scope), arg<"task">(task),
                    arg<"depth">(static_cast<int>(own.size())));
      }
      pass(1);
    }
    for (std::vector<scope>& own : stacks) {
      for (; !own.empty(); own.pop_back()) pass(1);
    }
  });
  CHECK(file.items.size() > 30);
  CHECK(file.dropped == 0);
  CHECK(file.nests());
  for (item const& span : file.items) {
    REQUIRE(!span.unfinished());
    REQUIRE(file.thread_names.at(span.tid) == "task " + std::to_string(span.number("task")));
  }
}

void descend(int depth) {
  TRACELET_SCOPE(small, "level", arg<"depth">(depth));
  pass(1);
  if (depth < 99) descend(depth + 1);
  pass(1);
}

TEST_CASE("what an image cannot hold is counted, and harms nothing else") {
  trace_file const file = image_after([] {
    descend(0);
    TRACELET_INSTANT(small, "large", arg<"text">(std::string(1000, 'x')));
    for (int i = 0; i < 100; ++i) small::set_metadata("key", i);
    TRACELET_INSTANT(small, "a name for which the facts have left no room");
  });
  CHECK(file.items.size() >= 10);
  CHECK(count_of(file) + file.dropped == 102);
  for (item const& span : file.items) REQUIRE(span.duration == 200 - 2 * span.number("depth"));
}

template <int Bits>
struct wrapping {
  static constexpr double ticks_per_second = 1e9;
  static constexpr int counter_bits = Bits;
  static std::uint64_t now() noexcept {
    return (clock::manual::now() + 77) % (std::uint64_t{1} << Bits);
  }
};

TEST_CASE_TEMPLATE("a counter that wraps gives right times if it is read once in each turn", Clock,
                   wrapping<24>, wrapping<32>) {
  using T = tracer<storage::image<4096>, Clock>;
  constexpr std::int64_t longest = (std::int64_t{1} << Clock::counter_bits) - 1;
  trace_file const file = image_after<T>([] {
    TRACELET_SCOPE(T, "idle");
    for (int turn = 0; turn < 1000; ++turn) {
      T::keep_time();
      pass(longest);
    }
  });
  CHECK(file.only("idle").duration == 1000 * longest);
}

TEST_CASE("an image measures a clock that does not know its rate") {
  struct doubled {
    static std::uint64_t now() noexcept { return 2 * clock::steady::now(); }
  };
  using T = tracer<storage::image<4096>, doubled>;
  trace_file const file = image_after<T>([] {
    T::keep_time();
    std::uint64_t const start = clock::steady::now();
    TRACELET_SPAN(span, T, "sleep");
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    TRACELET_ANNOTATE(span, arg<"ns">(clock::steady::now() - start));
  });
  item const span = file.only("sleep");
  CHECK(std::abs(span.duration - span.number("ns")) < span.number("ns") / 4);
}

using shared = tracer<storage::image<32 * 1024>>;

TEST_CASE("threads share an image") {
  trace_file const file =
      image_after<shared>([] { in_threads(4, [](int /*i*/) { record_numbered<shared>(5000); }); });
  CHECK(is_unbroken(file));
  CHECK(count_of(file) + file.overwritten == 20'000);
  CHECK(file.nests());
}

/// A clock that acts in the middle of a recording call.
struct meddling {
  static constexpr double ticks_per_second = 1e9;
  static inline void (*act)() = nullptr;
  static std::uint64_t now() noexcept {
    if (auto* const once = std::exchange(act, nullptr)) once();
    return 0;
  }
};
using meddled = tracer<storage::image<4096>, meddling>;

TEST_CASE("an event that comes inside another of its thread is counted, and does not wait") {
  trace_file const file = image_after<meddled>([] {
    meddled::keep_time();
    meddling::act = [] { TRACELET_INSTANT(meddled, "inner"); };
    TRACELET_INSTANT(meddled, "outer");
  });
  CHECK(file.names() == lines{"outer"});
  CHECK(file.dropped == 1);
}

TEST_CASE("a thread that is stuck in an image holds the others up only once") {
  static std::atomic<int> stage = 0;
  trace_file const file = image_after<meddled>([] {
    meddled::keep_time();
    meddling::act = [] {
      stage = 1;
      wait_until([] { return stage == 2; });
    };
    std::thread stuck([] { TRACELET_INSTANT(meddled, "stuck"); });
    wait_until([] { return stage == 1; });
    record_numbered<meddled>(1000);
    stage = 2;
    stuck.join();
    TRACELET_INSTANT(meddled, "after");
  });
  CHECK(file.names() == lines{"after", "stuck"});
  CHECK(file.dropped == 1000);
}

TEST_CASE("an image that is cut, or copied while it changes, gives only true events") {
  run([] {
    record_numbered<small>(500);
    std::ofstream("first.bin", std::ios::binary) << copy_of<small>();
    record_numbered<small>(50, 500);
    save(copy_of<small>());
  });
  auto const load = [](char const* path) {
    std::string bytes(4096, '\0');
    std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes));
    return bytes;
  };
  std::string const first = load("first.bin");
  std::string const later = load("image.bin");
  std::size_t most = 0;
  int torn = 0;
  for (std::size_t at = 56; at < first.size(); at += 13) {
    save(first.substr(0, at));
    trace_file const cut("image.bin");
    REQUIRE(is_unbroken(cut));
    REQUIRE(cut.other.contains("truncated"));
    most = std::max(most, cut.items.size());

    save(first.substr(0, at) + later.substr(at));
    trace_file const mixed("image.bin");
    REQUIRE(is_unbroken(mixed));
    REQUIRE(mixed.named("work").front().number("i") == mixed.overwritten);
    torn += mixed.other.contains("truncated") ? 1 : 0;
  }
  CHECK(most >= 60);
  CHECK(torn > 0);
}

}  // namespace
}  // namespace test

// usage() and traced_mutex. No test here depends on how long anything takes.

#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <condition_variable>
#include <mutex>
#include <shared_mutex>

#include "support.hpp"

namespace test {
namespace {

static_assert(std::is_same_v<traced_mutex<null_tracer, "m", std::mutex>, std::mutex>);
static_assert(
    std::is_same_v<traced_mutex<tracer<filter::categories<"other">>, "m", std::mutex>, std::mutex>);

void nap() { std::this_thread::sleep_for(std::chrono::milliseconds(5)); }

bool has_usage(item const& span) { return span.args.find(R"("cpu_ns":)") != std::string::npos; }

TEST_CASE_TEMPLATE("usage() adds what the thread used, to any kind of span", T, plain,
                   tracer<storage::ring<>>) {
  run([] {
    constexpr std::size_t size = 1 << 20;
    {
      TRACELET_SCOPE(T, "touches", arg<"n">(1), usage());
      void* const pages = ::mmap(nullptr, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      std::memset(pages, 1, size);
      TRACELET_SCOPE(T, "inner");
    }
    {
      TRACELET_SCOPE_DYNAMIC(T, "sleeps", usage());
      for (int i = 0; i < 3; ++i) nap();
    }
    TRACELET_SPAN(phase, T, "first", usage());
    TRACELET_NEXT(phase, "bare");
    TRACELET_NEXT(phase, "last", usage());
    TRACELET_ANNOTATE(phase, arg<"n">(2));
    phase.end();
    T::stop();
    TRACELET_SCOPE(T, "off", usage());
  });
  trace_file const file;
  CHECK(file.names() == lines{"bare", "first", "inner", "last", "sleeps", "touches"});
  CHECK(file.nests());
  CHECK(file.only("touches").number("n") == 1);
  CHECK(file.only("touches").number("faults") >= 16);  // with pages of 64 KiB
  CHECK(file.only("sleeps").number("waits") >= 1);
  CHECK(file.only("sleeps").number("cpu_ns") > 0);
  CHECK((has_usage(file.only("first")) && has_usage(file.only("last")) &&
         !has_usage(file.only("bare"))));
}

struct cpu_clock {
  static constexpr double ticks_per_second = 1e9;
  static std::uint64_t now() noexcept { return detail::platform::thread_cpu_ns(); }
};

TEST_CASE_TEMPLATE("usage() takes its readings outside the span", T, tracer<cpu_clock>,
                   tracer<cpu_clock, storage::ring<>>) {
  run([] {
    TRACELET_INSTANT(T, "first");
    for (int i = 0; i < 5; ++i) TRACELET_SCOPE(T, "empty", usage());
  });
  std::vector<item> const spans = trace_file().named("empty");
  REQUIRE(spans.size() == 5);
  // Both are by one clock, so this is the order of the readings.
  for (item const& span : spans) CHECK(span.duration <= span.number("cpu_ns"));
}

TEST_CASE("usage() keeps the order of a thread's records as its chunks fill") {
  run([] {
    TRACELET_SCOPE(plain, "all", usage());
    for (int i = 0; i < 5000; ++i) TRACELET_SCOPE(plain, "one", usage());
  });
  trace_file const file;
  CHECK(file.nests());
  CHECK(std::ranges::count_if(file.items, has_usage) == 5001);
}

bool const lacks_schedstat = ::access("/proc/thread-self/schedstat", R_OK) != 0;

TEST_CASE("usage() times the wait for a core" * doctest::skip(lacks_schedstat)) {
  run([] {
    cpu_set_t one{};
    CPU_SET(static_cast<std::size_t>(::sched_getcpu()), &one);
    EXPECT(::sched_setaffinity(0, sizeof one, &one) == 0);
    TRACELET_SCOPE(plain, "shares", usage());
    // The other thread can only run while this one, which never sleeps, waits for their core.
    std::atomic<bool> has_run = false;
    std::jthread const other([&] { has_run = true; });
    while (!has_run) ::sched_yield();
  });
  CHECK(trace_file().only("shares").number("runqueue_ns") > 0);
}

TEST_CASE("usage() keeps no descriptor, and does without one" *
          doctest::skip(lacks_schedstat || needs_descriptors)) {
  run([] {
    auto const next_descriptor = [] {
      int const number = ::dup(STDERR_FILENO);
      ::close(number);
      return number;
    };
    TRACELET_INSTANT(plain, "first");
    int const free_before = next_descriptor();
    {
      TRACELET_SCOPE(plain, "with", usage());
      nap();
    }
    EXPECT(next_descriptor() == free_before);
    rlimit limit{};
    ::getrlimit(RLIMIT_NOFILE, &limit);
    rlimit const none{0, limit.rlim_max};
    ::setrlimit(RLIMIT_NOFILE, &none);
    {
      TRACELET_SCOPE(plain, "without", usage());
      nap();
      errno = EDOM;
    }
    EXPECT(errno == EDOM);
    ::setrlimit(RLIMIT_NOFILE, &limit);
  });
  trace_file const file;
  CHECK(file.only("with").args.find("runqueue_ns") != std::string::npos);
  CHECK(file.only("without").args.find("runqueue_ns") == std::string::npos);
  CHECK(file.only("without").number("waits") >= 1);
}

/// Lets a test know that a thread has begun to wait.
template <class Mutex>
struct watched : Mutex {
  void lock() {
    is_waiting = true;
    Mutex::lock();
  }
  void lock_shared() {
    is_waiting = true;
    Mutex::lock_shared();
  }

  std::atomic<bool> is_waiting = false;
};

TEST_CASE("a traced mutex records only its waits, with the holder") {
  run([] {
    traced_mutex<plain, "cache", watched<std::shared_mutex>> mutex;
    auto const contend = [&mutex](auto const& take) {
      std::unique_lock held(mutex);
      mutex.is_waiting = false;
      std::thread other(take);
      wait_until([&] { return mutex.is_waiting.load(); });
      held.unlock();
      other.join();
    };
    contend([&] { std::scoped_lock const writing(mutex); });
    contend([&] { std::shared_lock const reading(mutex); });
    for (int i = 0; i < 100; ++i) std::shared_lock const reading(mutex);
    TRACELET_INSTANT(plain, "main");
  });
  trace_file const file;
  REQUIRE(file.names() == lines{"cache", "cache", "main"});
  for (item const& wait : file.named("cache")) {
    CHECK(wait.category == "lock");
    CHECK(wait.number("holder") == file.only("main").tid);
    CHECK(wait.number("last_holder") == file.only("main").tid);
  }
}

TEST_CASE("it works with timeouts and with a condition variable, and excludes") {
  run([] {
    traced_mutex<plain, "timed", std::timed_mutex> timed_lock;
    timed_lock.lock();
    std::thread([&] {
      EXPECT(!timed_lock.try_lock_until(std::chrono::system_clock::now()));
    }).join();
    timed_lock.unlock();

    static constinit traced_mutex<plain, "turns", std::mutex> mutex;
    std::condition_variable_any changed;
    int turn = 0;
    in_threads(4, [&](int own) {
      for (int round = 0; round < 50; ++round) {
        std::unique_lock held(mutex);
        changed.wait(held, [&] { return turn % 4 == own; });
        ++turn;
        changed.notify_all();
      }
    });
    EXPECT(turn == 200);
  });
  CHECK(trace_file().only("timed").args.find("last_holder") == std::string::npos);
}

}  // namespace
}  // namespace test

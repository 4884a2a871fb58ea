// usage() and traced_mutex. No test here depends on how long anything takes.

#include <sys/mman.h>

#include <atomic>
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
  CHECK(trace_file().named("timed").size() == 1);
}

}  // namespace
}  // namespace test

#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <set>
#include <tracelet/chunks/chunk_manager.hpp>

#include "support.hpp"

namespace test {
namespace {

using streamed = tracer<storage::streaming<>, output::binary<>>;

#define ALL_THAT_KEEP_EVENTS \
  plain, tracer<storage::fixed<>>, tracer<storage::ring<>>, tracer<storage::mapped<>>, streamed

TEST_CASE("events in static constructors and destructors are in one trace, from every library") {
  run_program("statics", {}, no_output_setting);
  CHECK(files() == lines{"declared.json", "out.json"});
  CHECK(trace_file("declared.json").names() == lines{"declared in library", "declared in main"});
  CHECK(trace_file().names() == lines{"library", "library constructor", "library destructor",
                                      "main", "main constructor", "main destructor",
                                      "shared inline", "shared inline"});
}

TEST_CASE("a plugin shares the trace of a host that exports its symbols, and may be unloaded") {
  run_program("host-exporting", {PROGRAMS_DIR "/plugin.so"});
  CHECK(files() == lines{"out.json"});
  CHECK(trace_file().names() == lines{"host", "plugin", "plugin", "plugin destructor",
                                      "plugin destructor", "plugin thread", "plugin thread"});
}

TEST_CASE("otherwise a plugin writes a file of its own when it is unloaded") {
  run_program("host", {PROGRAMS_DIR "/plugin.so"});
  REQUIRE(files() == lines{"out-2.json", "out-3.json", "out.json"});
  CHECK(trace_file("out.json").names() == lines{"plugin", "plugin destructor", "plugin thread"});
  CHECK(trace_file("out-2.json").names() == lines{"plugin", "plugin destructor", "plugin thread"});
  CHECK(trace_file("out-3.json").names() == lines{"host"});
}

TEST_CASE("storage::fixed uses no heap up to the end of a binary dump" * doctest::skip(sanitized)) {
  run_program("no-heap");
  trace_file const file("dump.tracelet");
  CHECK(file.named("work").size() > 1000);
  CHECK(count_of(file) + file.dropped == 20'004);
}

TEST_CASE("a traced operator new does not come back into the tracer" * doctest::skip(sanitized)) {
  run_program("traced-new", {}, {{"TRACELET_FILTER", "heap,a pattern long enough to allocate"}});
  CHECK(trace_file().named("heap").size() >= 10'000);
}

TEST_CASE("settings are ignored in a set-uid program" * doctest::skip(getuid() != 0 || sanitized)) {
  run([] {
    write_file("program", read_file(PROGRAMS_DIR "/host"));
    EXPECT(chown("program", 0, 65534) == 0 && chmod("program", 02755) == 0);
    execl("./program", "program", nullptr);
    EXPECT(false);
  });
  REQUIRE(files().size() == 2);
  CHECK(files()[1].starts_with("trace-program-"));
}

TEST_CASE_TEMPLATE("events in thread_local destructors are on their thread", T,
                   ALL_THAT_KEEP_EVENTS) {
  run([] {
    struct farewell {
      ~farewell() { TRACELET_SCOPE(T, "farewell"); }
    };
    std::thread([] {
      [[maybe_unused]] thread_local farewell const last;
      pthread_setname_np(pthread_self(), "named by the OS");
      TRACELET_SCOPE(T, "body");
    }).join();
  });
  trace_file const file;
  CHECK(file.only("farewell").tid == file.only("body").tid);
  CHECK(file.thread_names.at(file.only("body").tid) == "named by the OS");
}

TEST_CASE_TEMPLATE("exit while threads record leaves a valid file", T,
                   tracer<storage::growing<1 << 18>>, tracer<storage::ring<1 << 16>>,
                   tracer<storage::mapped<1 << 16>>,
                   tracer<storage::streaming<1 << 16, when_full::wait>, output::binary<>>) {
  run([] {
    static std::atomic<int> running = 0;
    for (int i = 0; i < 3; ++i) {
      std::thread([] {
        TRACELET_SCOPE(T, "forever");
        for (int n = 0;; n += 100, running += n == 100 ? 1 : 0) record_numbered<T>(100, n);
      }).detach();
    }
    while (running < 3) std::this_thread::yield();
  });
  CHECK(files() == lines{"out.json"});
  trace_file const file;
  CHECK(is_unbroken(file));
  CHECK(file.nests());
  CHECK(count_of(file) + file.dropped + file.overwritten >= 303);
}

TEST_CASE_TEMPLATE("events after shutdown harm nothing", T, ALL_THAT_KEEP_EVENTS,
                   tracer<filter::all>) {
  outcome const result = run([] {
    TRACELET_SCOPE(T, "open");
    EXPECT(T::shutdown().path() == "out.json");
    EXPECT(!T::recording());
    record_numbered<T>(10'000);
    in_threads(2, [](int) { record_numbered<T>(10); });
    EXPECT(T::shutdown());
  });
  CHECK(files() == lines{"out.json"});
  CHECK(trace_file().names() == lines{"open"});
  CHECK(result.errors.ends_with("tracelet: wrote out.json\n"));
  CHECK(result.lines_with("tracelet:") == 1 + result.lines_with("gets the format"));
}

TEST_CASE("10,000 short threads keep their events and names in under 10 MB") {
  constexpr int count = sanitized ? 500 : 10'000;
  run([] {
    long const before = resident_bytes();
    for (int i = 0; i < count; ++i) {
      std::thread([i] {
        TRACELET_THREAD_NAME(plain, std::to_string(i));
        record_numbered<plain>(1, i);
      }).join();
    }
    EXPECT(plain::shutdown());
    EXPECT_RESIDENT_BELOW(before + 10'000'000);
  });
  trace_file const file;
  CHECK(file.items.size() == count);
  CHECK(std::ranges::all_of(file.items, [&](item const& span) {
    return file.thread_names.at(span.tid) == std::to_string(span.number("i"));
  }));
}

TEST_CASE("a thread id that the system uses twice names two threads") {
  detail::blueprint plan{};
  plan.clock.now = &clock::manual::now;
  detail::chunk_manager chunks(plan, {});
  std::set<std::uint32_t> ids;
  for (std::uint32_t const id : {7U, 8U, 7U, 7U}) ids.insert(chunks.add_thread(id)->tid);
  CHECK(ids.size() == 4);
  CHECK(ids.contains(7));
}

void wait_for(pid_t child) {
  int status = -1;
  EXPECT(waitpid(child, &status, 0) == child && status == 0);
}

TEST_CASE_TEMPLATE("a forked child has its own file, with nothing of its parent's", T,
                   ALL_THAT_KEEP_EVENTS) {
  outcome const result = run([] {
    // The host's fork handlers are traced, and run while the tracer holds its lock.
    constexpr auto handler = [] { TRACELET_SCOPE(T, "handler"); };
    pthread_atfork(handler, handler, handler);
    std::thread([] { TRACELET_SCOPE(T, "other thread"); }).join();
    TRACELET_ASYNC(async, T, "the parent's");
    TRACELET_SCOPE(T, "outer", arg<"n">(1));
    record_numbered<T>(3000);
    if (pid_t const idle = fork()) {
      wait_for(idle);
    } else {
      _exit(0);
    }
    if (pid_t const child = fork()) {
      TRACELET_SCOPE(T, "parent");
      wait_for(child);
    } else {
      for (int i = 0; i < 3000; ++i) TRACELET_SCOPE(T, "child");
    }
  });
  REQUIRE(files().size() == 2);
  trace_file const parent("out.json");
  trace_file const child(files()[0]);
  CHECK(parent.items.size() == 3004);
  CHECK(parent.only("outer").pid == result.pid);
  CHECK(child.items.size() == 3000);
  CHECK(child.named("child").size() == 3000);
  CHECK(files()[0] == "out-" + std::to_string(child.items.at(0).pid) + ".json");
  CHECK(child.dropped + child.overwritten == 0);
}

// The sanitizers' allocators are not safe in the child of a program whose other threads use them.
TEST_CASE_TEMPLATE("forks during dumps and refills do not hang" * doctest::skip(sanitized), T,
                   tracer<storage::growing<1 << 16>>, tracer<storage::ring<1 << 16>>,
                   tracer<storage::mapped<1 << 16>>,
                   tracer<storage::streaming<1 << 16>, output::binary<"/dev/null">>) {
  run(
      [] {
        std::atomic<bool> done = false;
        in_threads(3, [&](int role) {
          while (role == 1 && !done) T::dump("dump");
          while (role == 2 && !done) record_numbered<T>(100);
          for (int i = 0; role == 0 && i < 20; done = ++i == 20) {
            if (pid_t const child = fork()) {
              wait_for(child);
              continue;
            }
            alarm(60);
            T::set_output("child" + std::to_string(i));
            TRACELET_INSTANT(T, "child");
            _exit(T::shutdown() ? 0 : 1);
          }
        });
      },
      no_output_setting);
  for (int i = 0; i < 20; ++i)
    CHECK(trace_file("child" + std::to_string(i)).names() == lines{"child"});
}

TEST_CASE("a child writes its trace while a thread of the parent holds the time zone lock" *
          doctest::skip(sanitized)) {
  run([] {
    TRACELET_INSTANT(plain, "parent");
    // glibc reads the zone's file under its lock, and this pipe never has anything to read.
    EXPECT(mkfifo("zone", 0600) == 0);
    setenv("TZ", std::filesystem::absolute("zone").c_str(), 1);
    std::thread reader(tzset);
    int const zone = open("zone", O_WRONLY);  // returns once the reader has opened it too
    pid_t const child = fork();
    if (child == 0) {
      alarm(10);
      TRACELET_INSTANT(plain, "child");
      _exit(plain::dump("child.json") && !plain::dump("zone/impossible.json") ? 0 : 1);
    }
    wait_for(child);
    unlink("zone");
    close(zone);
    reader.join();
  });
  CHECK(trace_file("child.json").names() == lines{"child"});
}

TEST_CASE("the writer's thread does not outlive a main thread that leaves" *
          doctest::skip(sanitized)) {
  for (char const* const signals : {"off", "on"}) {
    run_program("main-leaves", {}, {{"TRACELET_SIGNALS", signals}});
    CHECK(trace_file().names() == lines{"last"});
  }
}

}  // namespace
}  // namespace test

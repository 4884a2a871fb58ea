// The default tracer's journal: however a program ends.

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <filesystem>
#include <random>

#include "support.hpp"

namespace test {
namespace {

std::string const journal = "out.json.tracelet";

void die() { raise(SIGKILL); }

/// In an empty folder.
outcome run_to_death(std::function<void()> const& body, settings const& given = {}) {
  enter_empty_folder();
  outcome result = finish(start(
      [&] {
        body();
        die();
      },
      given));
  INFO(result.errors);
  REQUIRE(result.signal == SIGKILL);
  return result;
}

TEST_CASE("however it ends, the journal has the finished events and the open scopes") {
  std::function<void()> const ends[] = {[] { raise(SIGINT); },
                                        [] { raise(SIGTERM); },
                                        [] { raise(SIGSEGV); },
                                        [] { std::abort(); },
                                        [] { _exit(0); },
                                        die,
                                        [] { execl("/bin/true", "true", nullptr); }};
  for (auto const& end : ends) {
    enter_empty_folder();
    finish(start([&] {
      rlimit const no_core{};
      setrlimit(RLIMIT_CORE, &no_core);
      TRACELET_SCOPE(timed, "main", arg<"port">(80));
      record_numbered<timed>(5000);
      pass(7);
      TRACELET_INSTANT(timed, "last");
      end();
    }));
    REQUIRE(files() == lines{journal});
    trace_file const file(journal);
    CHECK(file.named("work").size() == 5000);
    CHECK(file.only("main").args == R"({"port":80,"tracelet.unfinished":true})");
    CHECK(file.only("main").duration == 7);
    CHECK(file.other.at("output") == R"("out.json")");
    CHECK(!file.other.contains("truncated"));
  }
}

TEST_CASE("a short run's journal is small, and a restart does not replace it") {
  run_to_death([] { record_numbered<plain>(100); });
  CHECK(std::filesystem::file_size(journal) <= 128 * 1024);
  finish(start([] { record_numbered<plain>(2), die(); }));
  finish(start([] { record_numbered<plain>(3); }));
  REQUIRE(files() == lines{"out-2.json.tracelet", "out.json", journal});
  CHECK(trace_file(journal).items.size() == 100);
  CHECK(trace_file("out-2.json.tracelet").items.size() == 2);
}

TEST_CASE("a child that records leaves its own journal, and one that does not leaves nothing") {
  run([] {
    TRACELET_ASYNC(request, plain, "request");
    TRACELET_SPAN(outer, plain, "outer");
    record_numbered<plain>(3000);
    for (bool const records : {false, true}) {
      if (fork() != 0) {
        wait(nullptr);
        continue;
      }
      TRACELET_ANNOTATE(outer, arg<"child">(true));
      outer.end();
      request.end();
      if (records) record_numbered<plain>(2000, 3000);
      records ? die() : std::exit(0);
    }
    record_numbered<plain>(1, 3000);
  });
  REQUIRE(files().size() == 2);
  trace_file const child(files()[0]);
  CHECK(files()[0] == "out-" + child.other.at("pid") + ".json.tracelet");
  CHECK(child.items.size() == 2000);
  CHECK(child.overwritten == 0);
  CHECK(trace_file().named("work").size() == 3001);
  CHECK(trace_file().only("outer").args.empty());
}

TEST_CASE("a threaded, forking program that is killed at any moment has every span that ended" *
          doctest::skip(thread_sanitized)) {
  constexpr int lanes = 4;  // two processes of two threads
  auto* const done = static_cast<std::atomic<int>*>(
      mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  auto const work = [&](int lane) {
    TRACELET_SCOPE(plain, "lane", arg<"lane">(lane));
    for (int n = 0; n < 40'000; done[lane] = ++n) {
      // Short threads too, whose chunks are logged as they end.
      if (n % 5000 == 4999) std::thread([] { TRACELET_SCOPE(plain, "short"); }).join();
      TRACELET_SCOPE(plain, "work", arg<"i">(n), arg<"lane">(lane));
    }
    pause();
  };
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  std::mt19937 random(1);
  for (int round = 0; round < (sanitized ? 8 : 40); ++round) {
    enter_empty_folder();
    std::fill_n(done, lanes, 0);
    pid_t const group = start([&] {
      setpgid(0, 0);
      TRACELET_INSTANT(plain, "start");
      std::thread const busy(work, 0);
      bool const is_child = fork() == 0;
      std::thread const other(work, is_child ? 2 : 1);
      is_child ? work(3) : void(pause());
    });
    auto const moment = static_cast<int>(random() % (1U << random() % 16));
    while (done[round % lanes] <= moment) std::this_thread::yield();
    kill(-group, SIGKILL);
    while (waitpid(-group, nullptr, 0) > 0) continue;

    std::int64_t counts[lanes]{};
    for (std::string const& path : files()) {
      if (std::filesystem::is_empty(path)) continue;
      trace_file const file(path);
      CHECK(is_unbroken(file));
      CHECK(file.nests());
      CHECK(!file.other.contains("truncated"));
      for (item const& span : file.named("work"))
        counts[span.number("lane")] += span.unfinished() ? 0 : 1;
    }
    for (int lane = 0; lane < lanes; ++lane) {
      CHECK(counts[lane] >= done[lane]);
      CHECK(counts[lane] <= done[lane] + 1);
    }
  }
  prctl(PR_SET_CHILD_SUBREAPER, 0);
  munmap(done, 4096);
}

TEST_CASE("past its limit it keeps the newest events and the open scopes, and counts the rest") {
  auto const record = [] {
    TRACELET_SCOPE(timed, "main");
    for (int i = 0; i < 300; ++i) std::thread([] { record_numbered<timed>(10); }).join();
    record_numbered<timed>(100'000);
    EXPECT(std::filesystem::file_size(journal) <= 1 << 20);
    EXPECT(timed::dump("dump.json"));
    die();
  };
  run_to_death(record, {{"TRACELET_LIMIT", "1M"}});
  for (std::string const& path : files()) {
    trace_file const file(path);
    CHECK(count_of(file) + file.overwritten == 103'001);
    CHECK(count_of(file) > 25'000);
    CHECK(file.named("work").back().number("i") == 99'999);
    CHECK(file.only("main").unfinished());
    CHECK(is_unbroken(file));
    CHECK(file.other.contains("complete_from_ns"));
  }
}

TEST_CASE("a flight recorder is whole when it is read or dumped while it runs") {
  run(
      [] {
        std::atomic<bool> goes_on = true;
        record_numbered<plain>(1);
        std::thread busy([&] {
          for (int i = 0; goes_on; ++i) record_numbered<plain>(1, i);
        });
        for (int i = 0; i < 5; ++i) {
          usleep(3000);
          EXPECT(plain::dump("dump-{n}.json"));
        }
        goes_on = false;
        busy.join();
      },
      {{"TRACELET_LIMIT", "512k"}});
  for (std::string const& path : files()) CHECK(!trace_file(path).other.contains("truncated"));
  CHECK(files().size() == 6);
}

TEST_CASE("resident memory stays flat, with many events and with many short threads") {
  run([] {
    record_numbered<plain>(100'000);
    long const before = resident_bytes();
    record_numbered<plain>(sanitized ? 100'000 : 3'000'000);
    for (int i = 0; i < 2000; ++i) std::thread([] { record_numbered<plain>(1); }).join();
    EXPECT_RESIDENT_BELOW(before + 2'000'000);
    _exit(0);
  });
}

TEST_CASE("a limit that makes no sense gets one line") {
  CHECK(run([] { record_numbered<plain>(1); }, {{"TRACELET_LIMIT", "big"}})
            .lines_with("TRACELET_LIMIT=big is ignored") == 1);
}

TEST_CASE("a pipe as the output, or no file at exit, makes no journal and says nothing") {
  CHECK(run_to_death([] { record_numbered<plain>(3000); }, {{"TRACELET_OUTPUT", "/dev/null"}})
            .errors.empty());
  CHECK(files().empty());
  run_to_death([] { record_numbered<tracer<output::on_demand<output::json<>>>>(1); });
  CHECK(files().empty());
}

TEST_CASE("where no file can be made, it says so and records in memory" *
          doctest::skip(needs_descriptors)) {
  outcome const result = run([] {
    rlimit limit{0, RLIM_INFINITY};
    getrlimit(RLIMIT_NOFILE, &limit);
    rlimit const none{3, limit.rlim_max};
    EXPECT(setrlimit(RLIMIT_NOFILE, &none) == 0);
    record_numbered<plain>(50'000);
    EXPECT(setrlimit(RLIMIT_NOFILE, &limit) == 0);
  });
  CHECK(result.lines_with("kept in memory") == 1);
  CHECK(trace_file().items.size() == 50'000);
}

TEST_CASE("a file that cannot grow keeps the newest events") {
  run_to_death([] {
    rlimit const limit{2 << 20, 2 << 20};
    setrlimit(RLIMIT_FSIZE, &limit);
    record_numbered<timed>(200'000);
  });
  trace_file const file(journal);
  CHECK(count_of(file) + file.overwritten == 200'000);
  CHECK(file.items.back().number("i") == 199'999);
}

TEST_CASE("when its file can no longer be written, it goes on in memory") {
  run([] {
    record_numbered<timed>(30'000);
    rlimit limit{0, RLIM_INFINITY};
    setrlimit(RLIMIT_FSIZE, &limit);
    record_numbered<timed>(30'000, 30'000);
    limit.rlim_cur = RLIM_INFINITY;
    setrlimit(RLIMIT_FSIZE, &limit);
  });
  trace_file const file;
  CHECK(count_of(file) + file.overwritten == 60'000);
  CHECK(count_of(file) > 30'000);
}

TEST_CASE("a daemon that closes its descriptors and leaves its folder keeps its journal") {
  auto const daemon = [] {
    record_numbered<timed>(20'000);
    closefrom(STDERR_FILENO + 1);
    write_file("own", "");
    EXPECT(open("own", O_WRONLY) == STDERR_FILENO + 1 && mkdir("elsewhere", 0777) == 0 &&
           chdir("elsewhere") == 0);
    record_numbered<timed>(20'000, 20'000);
  };
  run_to_death(daemon);
  CHECK(trace_file(journal).items.size() == 40'000);
  run(daemon);
  CHECK(files() == lines{"out.json", "own"});
  CHECK(trace_file().items.size() == 40'000);
  CHECK(read_file("own").empty());
}

TEST_CASE_TEMPLATE("a relative path counts from the first event, or from set_output", T, plain,
                   tracer<storage::growing<>>, tracer<storage::fixed<>>) {
  auto const go_deeper = [] { EXPECT(mkdir("in", 0777) == 0 && chdir("in") == 0); };
  run([&] {
    record_numbered<T>(1);
    go_deeper();
    EXPECT(T::dump("here.json"));
  });
  CHECK(files() == lines{"in/here.json", "out.json"});
  run(
      [&] {
        record_numbered<T>(1);
        go_deeper();
        T::set_output("a.json");
        go_deeper();
      },
      no_output_setting);
  CHECK(files() == lines{"in/a.json"});
}

TEST_CASE("the journal of a private output is private") {
  run_to_death([] {
    write_file("out.json", "earlier");
    EXPECT(chmod("out.json", 0600) == 0);
    record_numbered<plain>(1);
  });
  using std::filesystem::perms;
  CHECK(std::filesystem::status(journal).permissions() == (perms::owner_read | perms::owner_write));
}

TEST_CASE("many names and a large event fit") {
  run_to_death([] {
    for (int i = 0; i < 20'000; ++i)
      TRACELET_SCOPE_DYNAMIC(timed, timed::intern(std::to_string(i)));
    std::string const text(4096, 'x');
    auto const four = fields(arg<"a">(text), arg<"b">(text), arg<"c">(text), arg<"d">(text));
    TRACELET_SCOPE(timed, "large", arg<"a">(four), arg<"b">(four), arg<"c">(four), arg<"d">(four),
                   arg<"e">(four));
    record_numbered<timed>(20'000);
    die();
  });
  trace_file const file(journal);
  CHECK(file.named("19999").size() == 1);
  CHECK(file.only("large").args.size() > 20 * 4096);
  CHECK(file.items.size() == 40'001);
}

/// Each reading inside the tracer takes 2 ms, once `is_slow`.
struct slow_clock {
  static constexpr double ticks_per_second = 1e9;
  static inline bool is_slow = false;
  static inline std::uint64_t ns = 0;
  static std::uint64_t now() noexcept;
};
using stalling = tracer<slow_clock>;
std::uint64_t slow_clock::now() noexcept {
  return ns += is_slow && stalling::source::trace::is_busy() ? 2'000'000U : 1U;
}

TEST_CASE("when the tracer holds a thread for over a millisecond, the trace shows that") {
  run([] {
    TRACELET_SCOPE(stalling, "request");
    record_numbered<stalling>(1);
    slow_clock::is_slow = true;
    record_numbered<stalling>(200, 1);  // one refill
    slow_clock::is_slow = false;
  });
  trace_file const file;
  REQUIRE(file.delays.size() == 1);
  CHECK(file.delays[0].duration > file.only("request").duration / 2);
  CHECK(file.delays[0].tid == file.only("request").tid);
  CHECK(file.named("work").size() == 201);
}

TEST_CASE("the journal of version 3 is still read") {
  trace_file const file(FIXTURES_DIR "/mapped-3.tracelet.gz");
  CHECK(file.named("work").size() == 2000);
  CHECK(is_unbroken(file));
  CHECK(file.only("serve").args == R"({"port":80,"tracelet.unfinished":true})");
  CHECK(file.only("handed on").phase == 'b');
  CHECK(file.only("handed on").duration == 10);
  CHECK(file.only("request").unfinished());
  CHECK(file.thread_names.at(file.only("serve").tid) == "server");
  CHECK(file.other.at("metadata") == R"({"model":"tiny"})");
  CHECK(!file.other.contains("truncated"));
}

TEST_CASE("a journal that is cut off says so") {
  run_to_death([] { record_numbered<timed>(50'000); });
  std::filesystem::resize_file(journal, 1 << 20);
  trace_file const file(journal);
  CHECK(file.other.contains("truncated"));
  CHECK(count_of(file) > 5000);
}

}  // namespace
}  // namespace test

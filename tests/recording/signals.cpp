// TRACELET_SIGNALS and handle_signals.

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <filesystem>
#include <iterator>

#include "support.hpp"

namespace test {
namespace {

settings const asked{{"TRACELET_SIGNALS", "on"}};

outcome run_to_end(std::function<void()> const& body, settings const& given = asked) {
  enter_empty_folder();
  return finish(start(body, given));
}

[[noreturn]] void die_by(int number) {
  kill(getpid(), number);
  for (;;) pause();
}

long entries_in(char const* folder) {
  return std::distance(std::filesystem::directory_iterator(folder), {});
}

TEST_CASE_TEMPLATE("a signal writes the trace, and then ends the program", T, plain,
                   tracer<storage::ring<>>, tracer<storage::mapped<>>,
                   tracer<storage::streaming<>, output::binary<>>) {
  for (int const number : {SIGINT, SIGTERM, SIGHUP}) {
    outcome const result = run_to_end([number] {
      TRACELET_SCOPE(T, "serve");
      record_numbered<T>(100);
      die_by(number);
    });
    CHECK(result.signal == number);
    CHECK(files() == lines{"out.json"});
    CHECK(trace_file().named("work").size() == 100);
    CHECK(trace_file().only("serve").unfinished());
  }
}

TEST_CASE("unasked, there is no handler or thread, and no descriptor but the journal's") {
  run([] {
    long const threads = entries_in("/proc/self/task");
    long const descriptors = entries_in("/proc/self/fd");
    record_numbered<plain>(1);
    EXPECT(entries_in("/proc/self/task") == threads &&
           entries_in("/proc/self/fd") == descriptors + 1);
    for (int const number : {SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2})
      EXPECT(signal(number, SIG_DFL) == SIG_DFL);
  });
}

TEST_CASE("a signal that the program handles or ignores is left to it") {
  run([] {
    static std::atomic<int> handled = 0;
    signal(SIGTERM, [](int) { ++handled; });
    signal(SIGHUP, SIG_IGN);
    EXPECT(plain::handle_signals());
    raise(SIGTERM);
    raise(SIGHUP);
    EXPECT(handled == 1 && plain::recording());
  });
}

TEST_CASE("SIGUSR1 flips the switch, and SIGUSR2 dumps") {
  using off = tracer<filter::runtime<false>>;
  outcome const result = run(
      [] {
        record_numbered<off>(5);
        raise(SIGUSR1);
        wait_until(off::recording);
        record_numbered<off>(3);
        raise(SIGUSR2);
        wait_until([] { return access("out-n1.json", F_OK) == 0; });
        record_numbered<off>(1);
        raise(SIGUSR1);
        wait_until([] { return !off::recording(); });
        record_numbered<off>(5);
      },
      asked);
  CHECK(count_of(trace_file("out-n1.json")) == 3);
  CHECK(count_of(trace_file()) == 4);
  CHECK(result.errors ==
        "tracelet: recording is on\ntracelet: wrote out-n1.json\ntracelet: recording is "
        "off\ntracelet: wrote out.json\n");
}

TEST_CASE("the signal may land in a recording call, in malloc or in a dump") {
  using ring = tracer<storage::ring<64 * 1024>>;
  for (unsigned round = 0; round < 6; ++round) {
    outcome const result = run_to_end([round] {
      record_numbered<ring>(1);
      std::thread([round, main = pthread_self()] {
        usleep(1000 + 700 * round);
        pthread_kill(main, SIGTERM);  // NOLINT(bugprone-bad-signal-to-kill-thread): it is handled
      }).detach();
      static void* volatile block = nullptr;
      for (int i = 1;; ++i) {
        record_numbered<ring>(1, i);
        if (round % 3 == 1) block = std::realloc(block, static_cast<std::size_t>(2000 + i % 5000));
        if (round == 2) ring::dump("/dev/null");
      }
    });
    CHECK(result.signal == SIGTERM);
    trace_file const file;
    CHECK(count_of(file) + file.overwritten == file.named("work").back().number("i") + 1);
  }
}

TEST_CASE("a program that goes on to exit still dies by the signal") {
  outcome const result = run_to_end([] {
    record_numbered<plain>(1);
    plain::on_file([](std::string const&) { usleep(100'000); });
    std::thread([] { raise(SIGTERM); }).detach();
    wait_until([] { return !plain::recording(); });
  });
  CHECK(result.signal == SIGTERM);
  CHECK(result.lines_with("wrote") == 1);
}

TEST_CASE("all tracers are written, though one asked") {
  using other = tracer<tag<"other">>;
  outcome const result = run_to_end(
      [] {
        record_numbered<other>(2);
        plain::handle_signals();
        record_numbered<plain>(1);
        die_by(SIGTERM);
      },
      {});
  CHECK(result.signal == SIGTERM);
  CHECK(count_of(trace_file("out.json")) + count_of(trace_file("out-2.json")) == 3);
}

TEST_CASE("a forked child answers its own signals" * doctest::skip(thread_sanitized)) {
  run(
      [] {
        record_numbered<plain>(1);
        pid_t const child = fork();
        if (child == 0) {
          plain::set_output("child.json");
          record_numbered<plain>(7);
          die_by(SIGTERM);
        }
        EXPECT(finish(child).signal == SIGTERM && plain::recording());
        plain::set_output("out.json");
      },
      {{"TRACELET_SIGNALS", "yes"}, {"TRACELET_OUTPUT", ""}});
  CHECK(count_of(trace_file("child.json")) == 7);
  CHECK(count_of(trace_file()) == 1);
}

TEST_CASE("a second SIGINT ends a write that hangs") {
  outcome const result = run_to_end([] {
    record_numbered<plain>(1);
    plain::on_file([](std::string const&) {
      usleep(50'000);
      die_by(SIGINT);
    });
    die_by(SIGINT);
  });
  CHECK(result.signal == SIGINT);
}

TEST_CASE("the handler goes with an unloaded plugin") {
  run_program("host", {PROGRAMS_DIR "/plugin.so"}, asked);
  CHECK(files() == lines{"out-2.json", "out-3.json", "out.json"});
}

}  // namespace
}  // namespace test

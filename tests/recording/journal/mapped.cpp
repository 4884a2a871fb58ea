#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <random>
#include <sstream>
#include "analysis/import/memory/mapped_reader.hpp"

#include "support.hpp"

namespace test {
namespace {

using mapped = timed_with<storage::mapped<16384>>;

/// The fixtures were made by this, too. Version 1's has a constant name for "serve".
void die_by(int signal) {
  mapped::set_metadata("model", "tiny");
  TRACELET_THREAD_NAME(mapped, "server");
  TRACELET_SCOPE_DYNAMIC(mapped, mapped::intern("serve"), arg<"port">(80));
  record_numbered<mapped>(2000);
  TRACELET_ASYNC(request, mapped, "request", arg<"path">("/"));
  TRACELET_SPAN(phase, mapped, "parse");
  pass(10);
  TRACELET_NEXT(phase, "crash");
  TRACELET_ANNOTATE(phase, arg<"shape">(std::array{1.5, 2.5}));
  pass(5);
  TRACELET_COUNTER(mapped, "last words", 1);
  rlimit const no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  raise(signal);
}

void check_last_moments(std::string const& path) {
  trace_file const file(path);
  lines others = file.timeline();
  std::erase_if(others, [](std::string const& line) { return line.starts_with("work"); });
  CHECK(others == lines{R"(crash 10+5 {"shape":[1.5,2.5],"tracelet.unfinished":true})",
                        R"(last words 15+0 {"value":1})", "parse 0+10",
                        R"(request 0+15 {"path":"/","tracelet.unfinished":true})",
                        R"(serve 0+15 {"port":80,"tracelet.unfinished":true})"});
  CHECK(count_of(file) + file.overwritten == 2005);
  CHECK(file.named("work").back().number("i") == 1999);
  CHECK(is_unbroken(file));
  CHECK(file.thread_names.at(file.only("serve").tid) == "server");
  CHECK(file.other.at("metadata") == R"({"model":"tiny"})");
  CHECK(!file.other.contains("truncated"));
}

TEST_CASE("a mapped file survives a crash with its open scopes, and then a restart") {
  enter_empty_folder();
  for (int const signal : {SIGSEGV, SIGABRT, SIGKILL}) {
    CHECK(finish(start([=] { die_by(signal); })).exit_code == 128 + signal);
  }
  CHECK(finish(start([] { record_numbered<mapped>(1); })).exit_code == 0);
  REQUIRE(files() ==
          lines{"out-2.json.tracelet", "out-3.json.tracelet", "out.json", "out.json.tracelet"});
  for (std::string const& path : files()) {
    if (path != "out.json") check_last_moments(path);
  }
}

TEST_CASE("the mapped files of all versions are still read") {
  check_last_moments(FIXTURES_DIR "/mapped-2.tracelet");
  check_last_moments(FIXTURES_DIR "/mapped-1.tracelet");
}

TEST_CASE("no signal handler is installed, and the file follows set_output") {
  run(
      [] {
        record_numbered<mapped>(3);
        for (int const signal : {SIGSEGV, SIGABRT, SIGTERM})
          EXPECT(::signal(signal, SIG_DFL) == SIG_DFL);
        mapped::set_output("logs/a.json");
        mapped::set_output("logs/a.json");
        record_numbered<mapped>(1, 3);
        _exit(0);
      },
      no_output_setting);
  REQUIRE(files() == lines{"logs/a.json.tracelet"});
  CHECK(trace_file(files()[0]).items.size() == 4);
}

TEST_CASE("the mapped file stays if the final write fails") {
  run([] {
    record_numbered<mapped>(3);
    EXPECT(mkdir("out.json", 0777) == 0);
  });
  CHECK(trace_file("out.json.tracelet").items.size() == 3);
}

TEST_CASE("a disk without room is a message, and the events are kept in memory") {
  outcome const result = run([] {
    rlimit const limit{20'000, 20'000};
    setrlimit(RLIMIT_FSIZE, &limit);
    record_numbered<mapped>(10);
  });
  CHECK(result.lines_with("out.json.tracelet") == 1);
  CHECK(files() == lines{"out.json"});
  CHECK(trace_file().items.size() == 10);
}

TEST_CASE("a forked child that is killed leaves a mapped file of its own") {
  run([] {
    TRACELET_SCOPE(mapped, "outer");
    TRACELET_INSTANT(mapped, "parent");
    if (fork() == 0) {
      TRACELET_INSTANT(mapped, "child");
      raise(SIGKILL);
    }
    wait(nullptr);
  });
  REQUIRE(files().size() == 2);
  CHECK(trace_file(files()[0]).names() == lines{"child"});
  CHECK(trace_file().names() == lines{"outer", "parent"});
}

TEST_CASE("a thread may be named before another's first event maps the file") {
  using real = tracer<storage::mapped<16384>>;
  run([] {
    std::atomic<int> stage = 0;  // relaxed, so that it hides no race from ThreadSanitizer
    auto const wait_for = [&](int wanted) {
      while (stage.load(std::memory_order_relaxed) != wanted) std::this_thread::yield();
    };
    std::thread named([&] {
      TRACELET_THREAD_NAME(real, "named");
      stage.store(1, std::memory_order_relaxed);
      wait_for(2);
      TRACELET_SCOPE(real, "second");
    });
    wait_for(1);
    { TRACELET_SCOPE(real, "first"); }
    stage.store(2, std::memory_order_relaxed);
    named.join();
  });
  trace_file const file;
  CHECK(file.items.size() == 2);
  CHECK(file.thread_names.at(file.only("second").tid) == "named");
}

TEST_CASE("read while it runs and killed at 200 moments, each thread's newest run is unbroken") {
  using real = tracer<storage::mapped<16384>>;
  auto* const done = static_cast<std::atomic<int>*>(
      mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  std::mt19937 random(1);
  for (int round = 0; round < (sanitized ? 40 : 200); ++round) {
    enter_empty_folder();
    done[0] = done[1] = 0;
    pid_t const child = start([&] {
      in_threads(2, [&](int i) {
        TRACELET_THREAD_NAME(real, std::to_string(i));
        TRACELET_SCOPE(real, "thread");
        for (int n = 0;; done[i].store(++n, std::memory_order_relaxed)) record_numbered<real>(1, n);
      });
    });
    while (done[0] == 0 || done[1] == 0) std::this_thread::yield();
    if (round % 10 == 0) CHECK(is_unbroken(trace_file("out.json.tracelet")));
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 2000));
    kill(child, SIGKILL);
    finish(child);

    trace_file const file("out.json.tracelet");
    CHECK(is_unbroken(file));
    CHECK(file.nests());
    CHECK(file.named("thread").size() == 2);
    std::map<std::int64_t, std::int64_t> newest;
    for (item const& span : file.named("work")) newest[span.tid] = span.number("i");
    for (auto const& [tid, name] : file.thread_names) {
      CHECK(newest[tid] >= done[std::stoi(name)] - 1);
    }
  }
  munmap(done, 4096);
}

TEST_CASE("a damaged or cut mapped file gives a message or its readable part") {
  std::string const whole = read_file(FIXTURES_DIR "/mapped-2.tracelet");
  std::mt19937 random(2);
  int read = 0;
  int refused = 0;
  for (int round = 0; round < 600; ++round) {
    std::string bytes = whole;
    // Most of the file is unused catalog, so aim at its start and at the chunks.
    for (int i = 0; i < 4; ++i) {
      std::size_t const at =
          random() % 2 == 0 ? random() % 1500 : bytes.size() - 1 - random() % 16384;
      bytes[at] = static_cast<char>(random());
    }
    if (round % 4 == 0) bytes.resize(random() % bytes.size());
    std::istringstream in(bytes);
    struct : event_sink {
      void write(event const& /*e*/) override {}
    } sink;
    try {
      analysis::read_mapped(in, sink);
      ++read;
    } catch (trace_error const& error) {
      refused += std::string(error.what()).find("journal") != std::string::npos ? 1 : 0;
    }
  }
  CHECK(read + refused == 600);
  CHECK(read > 300);
}

}  // namespace
}  // namespace test

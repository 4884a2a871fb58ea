#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <filesystem>
#include <latch>

#include "support.hpp"

namespace test {
namespace {

using ring = tracer<storage::ring<65536>>;

TEST_CASE("a ring keeps the newest events and the open spans, and counts the rest") {
  outcome const result = run([] {
    using small = timed_with<storage::ring<8192>>;
    TRACELET_SCOPE_DYNAMIC(small, "outer", arg<"text">("kept"));
    pass(1ULL << 33U);
    TRACELET_SPAN(early, small, "early");
    TRACELET_SPAN(inner, small, "inner");
    TRACELET_ASYNC(async, small, "async");
    early.end();
    record_numbered<small>(5000);
    pass(5);
    EXPECT(small::dump("dump.json"));
  });
  for (char const* const path : {"dump.json", "out.json"}) {
    trace_file const file(path);
    CHECK(count_of(file) + file.overwritten == 5004);
    CHECK(file.named("work").size() > 200);
    CHECK(file.named("work").back().number("i") == 4999);
    CHECK(is_unbroken(file));
    CHECK(file.only("outer").args.starts_with(R"({"text":"kept")"));
    CHECK(file.only("outer").duration == (1LL << 33U) + 5);
    CHECK(file.only("inner").duration == 5);
    CHECK(file.only("async").duration == 5);
    CHECK(file.only("async").unfinished() == (path[0] == 'd'));
  }
  CHECK(result.lines_with("dropped") == 0);
}

TEST_CASE("an async span whose end was overwritten is not shown as open") {
  run([] {
    TRACELET_ASYNC(async, ring, "async");
    std::thread([&] {
      async.end();
      record_numbered<ring>(10'000);
    }).join();
  });
  trace_file const file;
  CHECK(file.named("async").empty());
  CHECK(count_of(file) + file.overwritten == 10'001);
}

TEST_CASE("a busy thread does not push the quiet ones out of a ring") {
  run([] {
    std::thread([] { TRACELET_SCOPE(ring, "finished thread"); }).join();
    for (int i = 0; i < 200; ++i) TRACELET_SCOPE(ring, "quiet");
    std::thread([] { record_numbered<ring>(50'000); }).join();
  });
  trace_file const file;
  CHECK(file.named("quiet").size() == 200);
  CHECK(file.named("finished thread").size() == 1);
  CHECK(file.named("work").size() > 2000);
}

TEST_CASE("dead threads' chunks are reused, so memory stays flat") {
  constexpr int count = sanitized ? 300 : 5000;
  run([] {
    long before = 0;
    for (int i = 0; i < count; ++i) {
      std::thread([i] { record_numbered<ring>(1, i); }).join();
      if (i == 200) before = resident_bytes();
    }
    EXPECT_RESIDENT_BELOW(before + 300'000);
  });
  trace_file const file;
  CHECK(file.dropped == 0);
  CHECK(count_of(file) + file.overwritten == count);
  CHECK(file.items.back().number("i") == count - 1);
}

TEST_CASE("more threads than chunks, and an event larger than one, are counted") {
  using tiny = tracer<storage::ring<4096>>;
  run([] {
    std::latch all(8);
    in_threads(8, [&](int) {
      TRACELET_INSTANT(tiny, "outsize", arg<"text">(std::string(2000, 'x')));
      record_numbered<tiny>(500);
      all.arrive_and_wait();
    });
  });
  trace_file const file;
  CHECK(count_of(file) + file.overwritten + file.dropped == 8 * 501);
  CHECK(file.dropped == 8 + 5 * 500);
}

TEST_CASE("snapshots of a ring under load are each of one moment") {
  run([] {
    std::atomic<bool> done = false;
    std::latch started(2);
    in_threads(3, [&](int role) {
      if (role == 0) started.wait();
      for (int i = 0; role == 0 && i < 15; done = ++i == 15) EXPECT(ring::dump());
      if (role == 0) return;
      TRACELET_SCOPE(ring, "thread");
      started.count_down();
      for (int n = 0; !done; n += 100) record_numbered<ring>(100, n);
    });
  });
  for (int n = 1; n <= 15; ++n) {
    trace_file const file("out-n" + std::to_string(n) + ".json");
    std::map<std::int64_t, std::int64_t> recorded;
    for (item const& span : file.named("work")) recorded[span.tid] = span.number("i") + 1;
    std::int64_t total = 2;
    for (auto const& thread : recorded) total += thread.second;
    CHECK(file.named("thread").size() == 2);
    CHECK(count_of(file) + file.overwritten == total);
    CHECK(is_unbroken(file));
    CHECK(file.nests());
  }
}

TEST_CASE("streaming that waits loses nothing, and streaming that drops counts it") {
  using waits = tracer<storage::streaming<8192, when_full::wait>, output::binary<"waits.gz">>;
  using drops = tracer<storage::streaming<8192>, output::binary<"drops">>;
  run(
      [] {
        in_threads(3, [](int) {
          TRACELET_SCOPE(waits, "thread");
          record_numbered<waits>(10'000);
          record_numbered<drops>(10'000);
        });
      },
      no_output_setting);
  trace_file const whole(files().at(1));
  CHECK(whole.items.size() == 30'003);
  CHECK(is_unbroken(whole));
  CHECK(whole.nests());
  trace_file const lossy("drops");
  CHECK(count_of(lossy) + lossy.dropped == 30'000);
}

using streamed = tracer<storage::streaming<>, output::binary<>>;

TEST_CASE("a quiet thread's events reach a streamed file while the program runs") {
  enter_empty_folder();
  pid_t const child = start([] {
    TRACELET_SCOPE(streamed, "open");
    TRACELET_INSTANT(streamed, "said once");
    for (;;) pause();
  });
  for (int i = 0;
       i < 3000 && (!std::filesystem::exists("out.json") || trace_file().items.size() < 2); ++i) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  kill(child, SIGKILL);
  finish(child);
  trace_file const file;
  CHECK(file.names() == lines{"open", "said once"});
  CHECK(file.only("open").unfinished());
  CHECK(file.other.at("truncated") == "true");
}

TEST_CASE("a child forked inside a scope has its own thread to flush its stream") {
  run([] {
    TRACELET_SCOPE(streamed, "outer");
    if (fork() != 0) return void(wait(nullptr));
    TRACELET_INSTANT(streamed, "first");
    std::string const path = "out-" + std::to_string(getpid()) + ".json";
    TRACELET_SCOPE_DYNAMIC(streamed, "flushed");
    for (int i = 0; i < 3000 && read_file(path).find("flushed") == std::string::npos; ++i)
      usleep(10'000);
    _exit(0);
  });
  CHECK(trace_file(files().at(0)).names() == lines{"first", "flushed"});
}

TEST_CASE("a ring keeps tensors' data however much has passed through it") {
  run([] {
    std::vector<float> const values(100);
    ring::set_tensor_detail(tensor_detail::data, 1000);
    for (int i = 0; i < 1000; ++i) TRACELET_VALUE(ring, "output", tensor(values.data(), {100}));
  });
  CHECK(trace_file().items.back().number("data") == 1000);
}

TEST_CASE("a dump of a stream is a whole copy so far, and set_output starts the next file") {
  run(
      [] {
        streamed::set_output("first.gz");
        TRACELET_SCOPE(streamed, "outer");
        record_numbered<streamed>(100);
        EXPECT(streamed::dump("copy").path() == "copy");
        record_numbered<streamed>(10);
        streamed::set_output("second");
        record_numbered<streamed>(1);
        streamed::set_output("second");
        streamed::set_output("third");
        record_numbered<streamed>(2);
      },
      no_output_setting);
  CHECK(trace_file("copy").items.size() == 101);
  CHECK(!trace_file("copy").other.contains("truncated"));
  CHECK(trace_file(files().at(1)).items.size() == 111);
  CHECK(trace_file("second").items.size() == 1);
  CHECK(trace_file("third").items.size() == 2);
}

TEST_CASE("a stream that cannot be written says so, and the program goes on") {
  using waits = tracer<storage::streaming<8192, when_full::wait>, output::binary<>>;
  outcome const result = run(
      [] {
        record_numbered<waits>(10'000);
        EXPECT(waits::shutdown().code() == ENOSPC);
      },
      {{"TRACELET_OUTPUT", "/dev/full"}});
  CHECK(result.lines_with("/dev/full") >= 1);
}

TEST_CASE("static memory is enough to write a full storage of distinct names and async spans") {
  using small = tracer<storage::fixed<1 << 20>, output::binary<>>;
  run([] {
    for (int i = 0; i < 20'000; ++i) {
      TRACELET_ASYNC(async, small, "async", arg<"i">(i));
      TRACELET_SCOPE_DYNAMIC(small, std::to_string(i));
    }
  });
  trace_file const file;
  CHECK(count_of(file) + file.dropped == 40'000);
  CHECK(file.named("async").size() > 1000);
}

TEST_CASE("totals can be read and reset while the program runs, and are printed at exit") {
  using profiler = timed_with<storage::totals<8192>, output::summary<>>;
  outcome const result = run([] {
    EXPECT(profiler::totals().empty());
    TRACELET_SCOPE(profiler, "main");
    for (std::uint64_t i = 1; i <= 10'000; ++i) {
      TRACELET_SCOPE(profiler, "outer");
      pass(3);
      TRACELET_SCOPE_DYNAMIC(profiler, "inner");
      pass(i);
    }
    std::vector<span_totals> const rows = profiler::reset_totals();
    EXPECT(rows.size() == 2 && rows[0].name == "inner" && rows[0].calls == 10'000);
    EXPECT(rows[0].min_ns == 1 && rows[0].max_ns == 10'000 &&
           std::abs(rows[0].p90_ns - 9000) <= 90);
    EXPECT(rows[1].self_ns == 30'000 && rows[1].total_ns == 50'035'000);
    in_threads(3, [](int) { record_numbered<profiler>(5000); });
    EXPECT(profiler::totals().size() == 1 && profiler::totals()[0].calls == 15'000);
  });
  CHECK(files().empty());
  CHECK(result.lines_with(" main") == 1);
  CHECK(result.lines_with("15000") == 1);
  CHECK(result.lines_with(" outer") == 0);
}

TEST_CASE_TEMPLATE("after reserve, recording takes no more memory", T, plain,
                   tracer<storage::ring<>>, tracer<storage::fixed<>>, tracer<storage::mapped<>>) {
  run([] {
    EXPECT(T::reserve(8'000'000));
    record_numbered<T>(1000);
    long const before = resident_bytes();
    record_numbered<T>(200'000);
    EXPECT_RESIDENT_BELOW(before + 200'000);
    _exit(0);
  });
}

TEST_CASE("a burst of async spans leaves room for later sites and threads") {
  using small = tracer<storage::fixed<256 * 1024>>;
  run([] {
    auto const begin = [] {
      TRACELET_ASYNC(span, small, "burst");
      return span;
    };
    std::vector<decltype(begin())> open(5000);
    for (auto& span : open) span = begin();
    open.clear();
    std::thread([] { TRACELET_ASYNC(span, small, "later"); }).join();
  });
  CHECK(trace_file().named("later").size() == 1);
  CHECK(trace_file().dropped > 0);
}

}  // namespace
}  // namespace test

// What a program meets only when it runs for long, or in a container.

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>
#include <algorithm>
#include <set>

#include <filesystem>

#include "support.hpp"

namespace {
bool is_all_mounted = false;
}  // namespace

// A real mount needs privileges, and this is all that a writer sees of one.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int rename(char const* from, char const* to) noexcept {
  if (!is_all_mounted) return renameat(AT_FDCWD, from, AT_FDCWD, to);
  errno = EBUSY;
  return -1;
}

namespace test {
namespace {

using totalled = timed_with<storage::totals<>, output::summary<>>;

template <class T>
auto begin_connection(int i) {
  TRACELET_ASYNC(connection, T, "connection", arg<"i">(i));
  return connection;
}

TEST_CASE("a ring says from when all threads are complete") {
  using small = timed_with<storage::ring<64 * 1024>>;
  run([] {
    for (int i = 0; i < 20; ++i) {
      TRACELET_SCOPE(small, "request");
      in_threads(1, [](int) {
        for (int op = 0; op < 1000; ++op) {
          TRACELET_SCOPE(small, "op");
          pass(10);
        }
      });
    }
  });
  trace_file const file;
  CHECK(file.named("request").size() == 20);
  std::int64_t const from = std::stoll(file.other.at("complete_from_ns"));
  CHECK(from > 100'000);
  CHECK(std::ranges::count_if(file.named("op"), [from](item const& op) {
          return op.start >= from;
        }) == (200'000 - from) / 10);

  run([] { record_numbered<small>(10); });
  CHECK(trace_file().other.count("complete_from_ns") == 0);
}

TEST_CASE("async spans that wait through many passes keep their arguments") {
  using streamed = tracer<storage::streaming<1 << 20, when_full::wait>, output::binary<>>;
  run([] {
    std::vector<decltype(begin_connection<streamed>(0))> open;
    for (int i = 0; i < 3000; ++i) {
      open.push_back(begin_connection<streamed>(i));
      TRACELET_ANNOTATE(open[open.size() / 2], arg<"seen">(i));
      if (i % 100 == 0) streamed::dump();
    }
  });
  trace_file const file;
  CHECK(count_of(file) == 3000);
  for (item const& span : file.items) {
    if (span.number("i") < 1500) CHECK(span.number("seen") == 2 * span.number("i"));
  }
}

TEST_CASE("many tracks, filters and facts stay apart") {
  run([] {
    for (int round = 0; round < 2; ++round) {
      for (int i = 0; i < 500; ++i) {
        track<plain> const stream("stream " + std::to_string(i), 0);
        EXPECT(plain::set_filter("k" + std::to_string(i)));
        TRACELET_TRACK_SPAN(stream, "k" + std::to_string(i), 0, 5);
        TRACELET_TRACK_SPAN(stream, "k" + std::to_string(i + 1), 0, 5);
        plain::set_metadata("key" + std::to_string(i), std::string(round == 0 ? 1 : 40, 'x'));
      }
    }
  });
  trace_file const file;
  CHECK(count_of(file) == 1000);
  for (item const& span : file.items)
    CHECK(file.thread_names.at(span.tid) == "stream " + span.name.substr(1));
  std::string expected;
  for (int i = 0; i < 500; ++i)
    expected += ",\"key" + std::to_string(i) + "\":\"" + std::string(40, 'x') + '"';
  CHECK(file.other.at("metadata") == "{" + expected.substr(1) + "}");
}

TEST_CASE("a mean stays right past 292 years in all") {
  constexpr std::int64_t month = 30 * 86'400'000'000'000;
  outcome const result = run([] {
    std::vector<decltype(begin_connection<totalled>(0))> open;
    open.reserve(4000);
    for (int i = 0; i < 4000; ++i) open.push_back(begin_connection<totalled>(i));
    pass(month);
    open.clear();
    EXPECT(totalled::totals().at(0).mean_ns == month);
  });
  CHECK(result.lines_with("292 years") == 1);
}

template <class T>
void record_without_heap() {
  run([] {
    record_numbered<T>(1);
    rlimit const none{0, RLIM_INFINITY};
    rlimit const all{RLIM_INFINITY, RLIM_INFINITY};
    setrlimit(RLIMIT_AS, &none);
    static void* volatile taken = nullptr;
    for (std::size_t size = 1 << 20; size >= 16; size /= 2) {
      do {
        taken = std::malloc(size);
      } while (taken != nullptr);
    }
    record_numbered<T>(100'000);
    if (T::policies::plan.full_chunks == storage::keep::fate::written) usleep(250'000);
    setrlimit(RLIMIT_AS, &all);
    if constexpr (std::is_same_v<T, totalled>) EXPECT(T::totals().at(0).calls == 100'001);
    EXPECT(T::shutdown());
  });
  if (!files().empty()) CHECK(count_of(trace_file()) == 100'001);
}

TEST_CASE("no event is lost while the heap is empty" * doctest::skip(sanitized)) {
  record_without_heap<totalled>();
  record_without_heap<tracer<storage::streaming<>, output::binary<>>>();
}

TEST_CASE("a trace goes to a socket") {
  run([] {
    int ends[2];
    EXPECT(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 && dup2(ends[0], STDOUT_FILENO) >= 0);
    EXPECT(plain::dump("/dev/stdout"));
    char first = 0;
    EXPECT(read(ends[1], &first, 1) == 1 && first == '{');
  });
}

TEST_CASE("a pipe whose reader stops reading is given up") {
  run([] {
    EXPECT(mkfifo("pipe", 0666) == 0 && open("pipe", O_RDONLY | O_NONBLOCK) >= 0);
    record_numbered<plain>(10'000);
    EXPECT(plain::dump("pipe").code() == ETIMEDOUT);
  });
}

TEST_CASE("a link to a file that is yet to be made is written through") {
  run([] {
    std::filesystem::create_directory("links");
    std::filesystem::create_symlink("../data/real.json", "links/next.json");
    std::filesystem::create_symlink("links/next.json", "out.json");
    record_numbered<plain>(3);
  });
  CHECK(std::filesystem::is_symlink("out.json"));
  CHECK(count_of(trace_file("data/real.json")) == 3);
}

TEST_CASE_TEMPLATE("a file that is a mount point is written through", T, plain,
                   tracer<storage::streaming<>, output::binary<>>) {
  run([] {
    write_file("outside", "old");
    std::filesystem::create_hard_link("outside", "out.json");
    is_all_mounted = true;
    record_numbered<T>(3);
  });
  CHECK(files() == lines{"out.json", "outside"});
  CHECK(count_of(trace_file("outside")) == 3);
}

TEST_CASE("a finished mapped file is removed, while a thread still records") {
  using always = tracer<storage::mapped<1 << 20>, filter::all>;
  run([] {
    TRACELET_SCOPE(always, "open");
    EXPECT(always::shutdown());
    EXPECT(files() == lines{"out.json"});
    record_numbered<always>(10'000);
    EXPECT(always::dump("late.json"));
  });
  CHECK(trace_file("late.json").named("open").size() == 1);
}

TEST_CASE("a suspend does not change the clock's rate" * doctest::skip(sanitized)) {
  run_program("suspended");
  trace_file const file;
  for (item const& span : file.named("work")) {
    CHECK(span.duration > span.number("ns") * 9 / 10);
  }
  CHECK(file.named("work").size() == 2);
}

TEST_CASE("fibers may change threads between spans, in a shared library" *
          doctest::skip(sanitized)) {
  run_program("fibers");
  trace_file const file;
  CHECK(file.dropped == 0);
  CHECK(count_of(file) == 2000);
  for (item const& span : file.items) REQUIRE(span.tid == span.number("tid"));
}

TEST_CASE("in a shared library, a thread never records as one that had its stack before" *
          doctest::skip(sanitized)) {
  run_program("crowd");
  for (auto const& [path, threads] : {std::pair("out.json", 1200U), {"child.json", 600U}}) {
    trace_file const file(path);
    std::set<std::pair<std::int64_t, std::int64_t>> pairs;
    std::set<std::int64_t> tids;
    for (item const& span : file.items) {
      pairs.emplace(span.tid, span.number("thread"));
      tids.insert(span.tid);
    }
    CHECK(file.items.size() == 82 * threads);
    CHECK(pairs.size() == threads);
    CHECK(tids.size() == threads);
  }

  run_program("crowd", {}, {{"LATE", "1"}});
  trace_file const file;
  CHECK(file.named("work").size() == 5 * 80);
  std::map<std::int64_t, std::int64_t> numbers;
  for (item const& span : file.items) {
    if (span.name == "filler") continue;
    REQUIRE(numbers.emplace(span.tid, span.number("thread")).first->second ==
            span.number("thread"));
  }
}

}  // namespace
}  // namespace test

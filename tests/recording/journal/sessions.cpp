// Events that leave a running tracer: by `clear`, and into the files of a journal's rotation.

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <filesystem>

#include "support.hpp"

namespace test {
namespace {

TEST_CASE_TEMPLATE("clear forgets the finished events, and keeps the open spans", T, timed,
                   timed_with<storage::growing<1 << 20>>, timed_with<storage::fixed<1 << 20>>,
                   timed_with<storage::ring<1 << 20>>, timed_with<storage::mapped<1 << 20>>) {
  run([] {
    TRACELET_SCOPE(T, "main", arg<"port">(80));
    TRACELET_ASYNC(request, T, "request");
    // Together they are more than the storage holds.
    for (int session = 0; session < 8; ++session) {
      pass(1);
      T::clear();
      std::thread([] { record_numbered<T>(10); }).join();
      record_numbered<T>(10'000);
    }
  });
  trace_file const file;
  CHECK(file.named("work").size() == 10'010);
  CHECK(file.only("main").args == R"({"port":80})");
  CHECK(file.only("main").duration == 8);
  CHECK(file.only("request").duration == 8);
  CHECK(file.other.at("since_ns") == "8");
  CHECK(file.dropped + file.overwritten == 0);
}

TEST_CASE("clear gives a journal's room back to the disk, and holds after a crash") {
  run([] {
    auto const blocks = [] {
      struct stat info {};
      return stat("out.json.tracelet", &info), info.st_blocks;
    };
    record_numbered<timed>(400'000);
    auto const before = blocks();
    timed::clear();
    EXPECT(blocks() < before / 4);
    record_numbered<timed>(50'000);
    _exit(0);
  });
  trace_file const file("out.json.tracelet");
  CHECK(file.items.size() == 50'000);
  CHECK(file.overwritten == 0);
  CHECK(!file.other.contains("truncated"));
}

TEST_CASE("clear resets totals, and leaves a stream's file alone") {
  run([] {
    using totalled = tracer<storage::totals<>, output::on_demand<output::summary<>>>;
    using streamed = tracer<storage::streaming<>, output::binary<>>;
    record_numbered<totalled>(5), record_numbered<streamed>(5);
    totalled::clear(), streamed::clear();
    record_numbered<totalled>(2), record_numbered<streamed>(2);
    EXPECT(totalled::totals().at(0).calls == 2);
  });
  CHECK(trace_file().items.size() == 7);
}

settings rotate(char const* rule) { return {{"TRACELET_ROTATE", rule}}; }

/// By the number of their part.
std::map<int, trace_file> read_parts() {
  std::map<int, trace_file> parts;
  for (std::string const& path : files()) {
    trace_file file(path);
    parts.insert_or_assign(std::stoi(file.other.at("part")), std::move(file));
  }
  return parts;
}

TEST_CASE("a journal rotates by size, and a span counts whole in the file where it ends") {
  run(
      [] {
        TRACELET_SPAN(main, timed, "main");
        TRACELET_ANNOTATE(main, arg<"early">(1));
        TRACELET_ASYNC(request, timed, "request", arg<"path">("/"));
        record_numbered<timed>(100'000);
        pass(9);
      },
      rotate("size=1M"));
  auto const parts = read_parts();
  REQUIRE(parts.size() >= 6);
  std::int64_t next = 0;
  for (auto const& [number, file] : parts) {
    bool const is_last = number == std::ssize(parts);
    CHECK(file.other.contains("continued") == !is_last);
    for (item const& span : file.named("work")) REQUIRE(span.number("i") == next++);
    CHECK(file.named("main").size() + file.named("request").size() == (is_last ? 2 : 0));
    auto const size = std::filesystem::file_size("out-n" + std::to_string(number) + ".json");
    CHECK(size < 1'300'000);
  }
  CHECK(next == 100'000);
  CHECK(parts.rbegin()->second.only("main").args == R"({"early":1})");
  CHECK(parts.rbegin()->second.only("request").args == R"({"path":"/"})");
  CHECK(parts.rbegin()->second.only("request").duration == 9);
}

TEST_CASE("a journal rotates by age, keeps the newest files, and has the rest after a crash") {
  run(
      [] {
        static std::atomic<int> announced = 0;
        plain::on_file([](std::string const& path) {
          EXPECT(std::filesystem::exists(path));
          ++announced;
        });
        write_file("out-n2.json", "an earlier run's");
        TRACELET_SCOPE(plain, "main");
        for (int i = 0; i < 3; ++i) {
          record_numbered<plain>(1, i);
          wait_until([&] { return announced > i; });
        }
        wait_until([] { return !std::filesystem::exists("out-n1.json"); });
        plain::set_schedule("skip=1,active=1");  // no file is begun outside a window
        _exit(0);
      },
      rotate("every=1ms,keep=2"));
  CHECK(read_file("out-n2.json") == "an earlier run's");
  trace_file const rest("out.json.tracelet");
  CHECK(rest.only("main").unfinished());
  CHECK(std::stoi(rest.other.at("part")) >= 4);
  CHECK(files().size() == 4);
}

TEST_CASE("a file of a rotation that cannot be written costs no event" *
          doctest::skip(needs_descriptors)) {
  outcome const result = run(
      [] {
        record_numbered<timed>(1);
        rlimit limit{};
        getrlimit(RLIMIT_NOFILE, &limit);
        rlimit const none{3, limit.rlim_max};
        setrlimit(RLIMIT_NOFILE, &none);
        record_numbered<timed>(20'000, 1);
        struct stat errors {};
        wait_until([&] { return fstat(STDERR_FILENO, &errors) == 0 && errors.st_size != 0; });
        setrlimit(RLIMIT_NOFILE, &limit);
      },
      rotate("size=1M"));
  CHECK(result.lines_with("Too many open files") == 1);
  std::size_t spans = 0;
  for (auto const& part : read_parts()) spans += part.second.items.size();
  CHECK(spans == 20'001);
}

TEST_CASE("a rotation makes room before the journal is full, though a thread has ended") {
  run(
      [] {
        static std::atomic<int> announced = 0;
        plain::on_file([](std::string const& /*path*/) { ++announced; });
        record_numbered<plain>(1);
        std::thread([] { record_numbered<plain>(1); }).join();
        for (int round = 0; round < 6; ++round) {
          record_numbered<plain>(24'000);  // just over a quarter of the limit
          wait_until([&] { return announced > round; });
        }
      },
      {{"TRACELET_ROTATE", "every=1h"}, {"TRACELET_LIMIT", "2M"}});
  std::size_t spans = 0;
  for (auto const& part : read_parts()) spans += part.second.items.size();
  CHECK(spans == 144'002);
}

TEST_CASE("a callback of a rotation may record, while a thread starts to") {
  run(
      [] {
        static std::atomic<bool> is_called = false;
        plain::on_file([](std::string const& /*path*/) {
          if (is_called.exchange(true)) return;
          usleep(50'000);
          TRACELET_SCOPE(plain, "upload");
        });
        std::thread([] { record_numbered<plain>(1), usleep(2000); }).join();
        wait_until([] { return is_called.load(); });
        std::thread([] { record_numbered<plain>(1); }).join();
      },
      rotate("every=1ms"));
  std::size_t spans = 0;
  for (auto const& part : read_parts()) spans += part.second.named("work").size();
  CHECK(spans == 2);
}

}  // namespace
}  // namespace test

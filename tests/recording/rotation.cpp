// TRACELET_ROTATE, and what a stream does when its file fails.

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <algorithm>

#include <atomic>
#include <csignal>
#include <filesystem>
#include <set>

#include "support.hpp"

namespace test {
namespace {

using rotating = tracer<storage::streaming<1 << 20, when_full::wait>, output::binary<>>;
using dropping = tracer<storage::streaming<64 * 1024>, output::binary<>>;

using perfetto_stream = tracer<storage::streaming<1 << 20, when_full::wait>, output::perfetto<>>;

settings rotate(std::string const& rule) {
  return {{"TRACELET_ROTATE", rule}, {"TRACELET_OUTPUT", "out.tracelet"}};
}

/// The items and drops of all files.
trace_file all_parts() {
  lines const paths = files();
  trace_file all(paths.at(0));
  for (std::size_t i = 1; i < paths.size(); ++i) {
    trace_file const part(paths[i]);
    all.items.insert(all.items.end(), part.items.begin(), part.items.end());
    all.dropped += part.dropped;
  }
  return all;
}

std::size_t distinct_numbers(std::vector<item> const& spans) {
  std::set<std::int64_t> numbers;
  for (item const& span : spans) numbers.insert(span.number("i"));
  return numbers.size();
}

void limit_file_size(rlim_t bytes) {
  rlimit const limit{bytes, RLIM_INFINITY};
  EXPECT(setrlimit(RLIMIT_FSIZE, &limit) == 0);
}

template <class T>
auto begin_request(int i) {
  TRACELET_ASYNC(request, T, "request", arg<"i">(i));
  return request;
}

TEST_CASE("each span is in one rotated file, whole") {
  using T = timed_with<storage::streaming<1 << 20, when_full::wait>, output::binary<>>;
  run(
      [] {
        TRACELET_THREAD_NAME(T, "main");
        TRACELET_SCOPE(T, "serve", arg<"port">(80));
        std::vector<decltype(begin_request<T>(0))> open(50);
        for (int i = 0; i < 20'000; ++i) {
          TRACELET_SCOPE(T, "step", arg<"i">(i));
          open[static_cast<std::size_t>(i) % open.size()] = begin_request<T>(i);
          record_numbered<T>(1, i);
          pass(10);
        }
      },
      rotate("size=32K"));
  CHECK(files().size() > 10);
  for (std::string const& path : files()) {
    CHECK(std::filesystem::file_size(path) < 64 * 1024);
    CHECK(trace_file(path).thread_names.begin()->second == "main");
    CHECK(trace_file(path).other.count("truncated") == 0);
  }
  trace_file const all = all_parts();
  for (char const* const name : {"step", "request", "work"}) {
    CHECK(all.named(name).size() == 20'000);
    CHECK(distinct_numbers(all.named(name)) == 20'000);
  }
  CHECK(std::ranges::none_of(all.items, &item::unfinished));
  CHECK(all.only("serve").duration == 200'000);
  CHECK(all.only("serve").args == R"({"port":80})");
}

TEST_CASE("rotation removes only its own files, and stays flat") {
  enter_empty_folder();
  write_file("out-n2.tracelet", "an earlier run's");
  outcome const result = finish(start(
      [] {
        auto const descriptors = [] {
          return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
        };
        record_numbered<rotating>(1);
        EXPECT(chdir("..") == 0);
        // The chunks that only a backlog would touch are no growth.
        EXPECT(rotating::reserve(1 << 20));
        record_numbered<rotating>(300'000);
        rotating::dump();
        // Twice, since the first call makes its own code resident.
        auto const open = descriptors();
        long const memory = std::max(resident_bytes(), resident_bytes());
        record_numbered<rotating>(sanitized ? 100'000 : 2'500'000);
        rotating::dump();
        EXPECT(descriptors() == open);
        EXPECT_RESIDENT_BELOW(memory + 256 * 1024);
      },
      rotate("size=1k, keep=3")));
  INFO(result.errors.substr(result.errors.rfind("tracelet: ")));
  REQUIRE(result.exit_code == 0);
  CHECK(read_file("out-n2.tracelet") == "an earlier run's");
  lines left = files();
  std::erase(left, "out-n2.tracelet");
  REQUIRE(left.size() == 3);
  CHECK(std::stoi(trace_file(left[0]).other.at("part")) > (sanitized ? 100 : 1000));
}

TEST_CASE("an earlier run's files stay, though this run cannot open them" *
          doctest::skip(needs_descriptors)) {
  void (*const obstacles[])() = {
      [] {
        rlimit const none{0, 1024};
        rlimit const some{1024, 1024};
        EXPECT(setrlimit(RLIMIT_NOFILE, &none) == 0);
        record_numbered<rotating>(1);
        EXPECT(setrlimit(RLIMIT_NOFILE, &some) == 0);
      },
      [] {
        EXPECT(chmod(".", 0777) == 0 && chmod("out-n1.tracelet", 0200) == 0);
        EXPECT(getuid() != 0 || seteuid(65534) == 0);
        record_numbered<rotating>(1);
        EXPECT(seteuid(getuid()) == 0 && chmod("out-n1.tracelet", 0600) == 0);
      }};
  for (auto const first_event : obstacles) {
    run(
        [=] {
          write_file("out-n1.tracelet", "an earlier run's");
          first_event();
          record_numbered<rotating>(20'000);
        },
        rotate("size=8K,keep=2"));
    CHECK(read_file("out-n1.tracelet") == "an earlier run's");
    CHECK(files().size() == 3);
  }
}

TEST_CASE("no rotated file is removed before on_file has had it") {
  outcome const result = run(
      [] {
        static std::atomic<int> calls = 0;
        rotating::on_file([](std::string const& path) {
          EXPECT(path.ends_with("-n" + std::to_string(++calls) + ".tracelet"));
          EXPECT(access(path.c_str(), F_OK) == 0);
        });
        record_numbered<rotating>(200'000);
        EXPECT(rotating::shutdown());
      },
      rotate("size=8K,keep=1"));
  REQUIRE(files().size() == 1);
  CHECK(result.lines_with("wrote") > 20);
  CHECK(result.lines_with("wrote") == std::stoi(trace_file(files()[0]).other.at("part")));
}

TEST_CASE("a rotated file that someone has replaced is theirs") {
  run(
      [] {
        record_numbered<rotating>(1);
        wait_until([] { return access("out-n2.tracelet", F_OK) == 0; });
        write_file("out-n1.tracelet", "edited");
        for (char const* const next : {"out-n3.tracelet", "out-n4.tracelet"}) {
          record_numbered<rotating>(1);
          wait_until([next] { return access(next, F_OK) == 0; });
        }
      },
      rotate("every=1ms,keep=2"));
  CHECK(files() == lines{"out-n1.tracelet", "out-n3.tracelet", "out-n4.tracelet"});
}

TEST_CASE("on_file gets each rotated file, and an idle program makes no empty ones") {
  outcome const result = run(
      [] {
        static std::atomic<int> announced = 0;
        rotating::on_file(
            [](std::string const& path) { announced += access(path.c_str(), F_OK) == 0 ? 1 : 0; });
        record_numbered<rotating>(1);
        wait_until([] { return announced == 1; });
        usleep(250'000);
      },
      rotate("EVERY = 1 ms"));
  CHECK(files() == lines{"out-n1.tracelet", "out-n2.tracelet"});
  CHECK(result.lines_with("wrote") == 2);
}

TEST_CASE("a thread that comes and goes during the writer's last flush is flushed too") {
  enter_empty_folder();
  auto const body = [] {
    static std::atomic<int> announced = 0;
    // The writer calls this at the end of a flush, which it began with no thread left.
    rotating::on_file([](std::string const& /*path*/) {
      if (announced == 0) std::thread([] { record_numbered<rotating>(1, 1); }).join();
      ++announced;
    });
    std::thread([] { record_numbered<rotating>(1); }).join();
    for (int ms = 0; ms < 10'000 && announced < 2; ++ms) usleep(1000);
    raise(SIGKILL);
  };
  CHECK(finish(start(body, rotate("every=1ms"))).signal == SIGKILL);
  CHECK(distinct_numbers(all_parts().named("work")) == 2);
}

TEST_CASE("a rule that cannot work gets one line") {
  for (char const* const rule :
       {"keep=3", "size=big", "every=60", "size=0", "size=1M,keep=0", "100M"}) {
    CHECK(run([] { record_numbered<rotating>(1); }, rotate(rule))
              .lines_with("is ignored: write size") == 1);
    CHECK(files() == lines{"out.tracelet"});
  }
  CHECK(run([] { record_numbered<tracer<storage::ring<>>>(1); }, rotate("size=1M"))
            .lines_with("needs a journal or a stream") == 1);
}

TEST_CASE("a full disk is counted and said once, and writing resumes") {
  for (char const* const rule : {"", "size=40K"}) {
    outcome const result = run(
        [] {
          record_numbered<dropping>(1);
          for (int round = 0; round < 2; ++round) {
            limit_file_size(3000);
            for (int i = 0; i < 20; ++i) {
              record_numbered<dropping>(1000, 1 + 1000 * (21 * round + i));
              dropping::dump();
            }
            limit_file_size(RLIM_INFINITY);
            EXPECT(dropping::dump());
            record_numbered<dropping>(1000, 1 + 1000 * (21 * round + 20));
            EXPECT(dropping::dump());
          }
        },
        rotate(rule));
    trace_file const all = all_parts();
    CHECK(all.dropped > 0);
    CHECK(count_of(all) + all.dropped == 42'001);
    CHECK(std::ranges::any_of(all.items,
                              [](item const& span) { return span.number("i") == 42'000; }));
    CHECK(result.lines_with("events dropped") == 1);
  }
}

TEST_CASE("a disk that stays full fails the write, with one line for the cause") {
  outcome const result = run(
      [] {
        limit_file_size(3000);
        record_numbered<rotating>(200'000);
        EXPECT(rotating::shutdown().code() == EFBIG);
      },
      rotate(""));
  CHECK(result.lines_with("too large") == 1);
  CHECK(result.lines_with("may be missing") == 1);
  CHECK(result.lines_with("wrote") == 0);
}

TEST_CASE("a stream whose folder is removed is put back") {
  run(
      [] {
        record_numbered<rotating>(1000);
        EXPECT(rotating::dump());
        EXPECT(chmod("logs/out.tracelet", 0600) == 0);
        std::filesystem::remove_all("logs");
        record_numbered<rotating>(1000);
        EXPECT(rotating::shutdown());
      },
      {{"TRACELET_OUTPUT", "logs/out.tracelet"}});
  CHECK(count_of(trace_file("logs/out.tracelet")) == 2000);
  CHECK(std::filesystem::status("logs/out.tracelet").permissions() == std::filesystem::perms{0600});
}

/// Runs `check(T{}, suffix)` for each format of a stream.
void for_each_format(auto const& check) {
  for (std::string const packing : {"", ".gz"}) {
    if (!packing.empty() && TRACELET_DETAIL_ZLIB == 0) continue;
    check(rotating{}, ".tracelet" + packing);
    check(perfetto_stream{}, ".pftrace" + packing);
  }
}

std::int64_t count_spans(std::string const& path) {
  return path.find(".pftrace") != path.npos ? count_perfetto_spans(path)
                                            : count_of(trace_file(path));
}

TEST_CASE("a restart replaces a stream that finished, and never that of a crash") {
  for_each_format([]<class T>(T /*tracer*/, std::string const& suffix) {
    auto const restart = [&](int spans, int signal) {
      auto const body = [=] {
        record_numbered<T>(spans);
        EXPECT(T::dump());
        if (signal != 0) raise(signal);
      };
      outcome result = finish(start(body, {{"TRACELET_OUTPUT", "out" + suffix}}));
      CHECK(result.signal == signal);
      return result;
    };
    enter_empty_folder();
    restart(1, 0);
    REQUIRE(chmod(files().at(0).c_str(), 0600) == 0);
    restart(2, SIGKILL);
    CHECK(files() == lines{"out" + suffix});
    std::string const crashed = read_file("out" + suffix);
    // More of them than a tracer remembers names.
    for (int crash = 2; crash <= 10; ++crash) restart(3, SIGKILL);
    restart(4, 0);
    CHECK(restart(5, 0).lines_with("so it stays") == 1);
    CHECK(files().size() == 11);
    CHECK(read_file("out" + suffix) == crashed);
    CHECK(count_spans("out-11" + suffix) == 5);
    CHECK(std::filesystem::status("out-11" + suffix).permissions() == std::filesystem::perms{0600});
  });
}

TEST_CASE("a stream that is truncated starts anew, and counts what it lost") {
  for_each_format([]<class T>(T /*tracer*/, std::string const& suffix) {
    std::string const path = "out" + suffix;
    outcome const result = run(
        [&] {
          TRACELET_THREAD_NAME(T, "main");
          TRACELET_SCOPE(T, "serve");
          for (off_t const size : {0, 100}) {
            record_numbered<T>(1000);
            EXPECT(T::dump() && truncate(path.c_str(), size) == 0 && T::dump());
          }
          record_numbered<T>(500);
          EXPECT(T::dump("copy" + suffix));
        },
        {{"TRACELET_OUTPUT", path}});
    CHECK(result.lines_with("was truncated") == 2);
    CHECK(count_spans(path) == 501);
    if (!std::is_same_v<T, rotating>) return;
    trace_file const left(path);
    CHECK(left.dropped == 2000);
    CHECK(left.other.count("truncated") == 0);
    CHECK(!left.only("serve").unfinished());
    CHECK(left.thread_names.begin()->second == "main");
    CHECK(trace_file("copy" + suffix).dropped == 2000);
  });
}

TEST_CASE("a truncation at any moment leaves each span in the file, or counted") {
  run(
      [] {
        record_numbered<rotating>(1);
        std::thread work([] { record_numbered<rotating>(100'000); });
        for (int cut = 0; cut < 20; ++cut) {
          EXPECT(truncate("out.tracelet", 0) == 0);
          record_numbered<rotating>(5000);
        }
        work.join();
      },
      rotate(""));
  trace_file const left("out.tracelet");
  CHECK(count_of(left) + left.dropped == 200'001);
}

TEST_CASE("a stream keeps off descriptors 0 to 2, which a daemon closes and still writes to") {
  run([] {
    for (int number = 0; number <= 2; ++number) close(number);
    for (int i = 0; i < 20; ++i) {
      record_numbered<rotating>(1000);
      for (int number = 0; number <= 2; ++number) EXPECT(write(number, "log\n", 4) < 0);
    }
  });
  CHECK(count_of(trace_file()) == 20'000);
}

TEST_CASE("an async span is in one file, however often set_output changes it") {
  run(
      [] {
        rotating::set_output("part0.tracelet");
        std::atomic<bool> is_done = false;
        std::thread requests([&] {
          std::vector<decltype(begin_request<rotating>(0))> open(500);
          for (int i = 0; i < 30'000; ++i)
            open[static_cast<std::size_t>(i) % open.size()] = begin_request<rotating>(i);
          is_done = true;
        });
        for (int i = 1; !is_done; ++i)
          rotating::set_output("part" + std::to_string(i) + ".tracelet");
        requests.join();
      },
      no_output_setting);
  trace_file const all = all_parts();
  CHECK(count_of(all) == 30'000);
  CHECK(distinct_numbers(all.items) == 30'000);
}

}  // namespace
}  // namespace test

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <boost/hana/for_each.hpp>
#include <boost/hana/tuple.hpp>
#include <fstream>
#include <random>
#include <sstream>

#include "../../docs/examples/own_ring.hpp"
#include "support.hpp"

// A seeded random program runs against every storage and output, beside a naive recorder.
namespace test {
namespace {

namespace hana = boost::hana;

/// The naive recorder: the lines of `trace_file::timeline`, one for each event.
struct model {
  std::mt19937 random;
  std::ofstream expected{"expected"};
  bool on = true;
  int events = 0, dumps = 0;

  bool one_in(unsigned n) { return random() % n == 0; }
  static std::uint64_t now() { return clock::manual::now(); }

  struct open_span {
    std::string name;
    std::uint64_t start;
    int number;  // negative if it is not recorded
  };
  open_span begin(std::string name) { return {std::move(name), now(), on ? events++ : -1}; }
  void end(open_span const& span) {
    if (span.number < 0) return;
    expected << span.name << ' ' << span.start << '+' << now() - span.start << R"( {"i":)"
             << span.number << "}\n";
  }
};

template <class T>
void act(model& m, int depth) {
  for (auto left = m.random() % (depth < 5 ? 7 : 1); left != 0; --left) {
    pass(m.one_in(50) ? 1ULL << 32U : m.random() % 3);
    auto const choice = m.random() % 20;
    auto const span = m.begin(choice < 6    ? "scope"
                              : choice < 9  ? std::string(m.random() % 40, 'd')
                              : choice < 12 ? "phase"
                              : choice < 14 ? "async"
                                            : "instant");
    if (choice < 6) {
      TRACELET_SCOPE(T, "scope", arg<"i">(span.number));
      act<T>(m, depth + 1);
    } else if (choice < 9) {
      TRACELET_SCOPE_DYNAMIC(T, span.name, arg<"i">(span.number));
      act<T>(m, depth + 1);
    } else if (choice < 12) {
      TRACELET_SPAN(phase, T, "phase", arg<"i">(span.number));
      act<T>(m, depth + 1);
      m.end(span);
      auto const second = m.begin("next");
      TRACELET_NEXT(phase, "next", arg<"i">(second.number));
      act<T>(m, depth + 1);
      m.end(second);
      continue;
    } else if (choice < 14) {
      TRACELET_ASYNC(async, T, "async", arg<"i">(span.number));
      std::thread([&m, depth, moved = std::move(async)]() mutable {
        act<T>(m, depth + 2);
        moved.end();
      }).join();
    } else {
      TRACELET_INSTANT(T, "instant", arg<"i">(span.number));
      if (choice == 14) (m.on = !m.on || m.one_in(2)) ? T::start() : T::stop();
      if (choice == 15 && m.one_in(20)) EXPECT(T::dump("dump" + std::to_string(++m.dumps)));
    }
    m.end(span);
  }
}

template <class T>
void run_model(unsigned seed) {
  run([=] {
    model m{std::mt19937(seed)};
    m.end(m.begin("instant"));
    TRACELET_INSTANT(T, "instant", arg<"i">(0));
    while (m.events < 1500) act<T>(m, 0);
  });
}

lines expected_lines() {
  std::istringstream text(read_file("expected"));
  lines all;
  for (std::string line; std::getline(text, line);) all.push_back(line);
  std::sort(all.begin(), all.end());
  return all;
}

/// A ring may have overwritten an async span's arguments, though not the span.
bool is_expected(lines const& expected, std::string const& line) {
  auto const found = std::lower_bound(expected.begin(), expected.end(), line);
  return found != expected.end() &&
         (*found == line || (line.starts_with("async") && found->starts_with(line + " ")));
}

void check_against_model(std::string const& path, bool may_lose) {
  lines const expected = expected_lines();
  trace_file const file(path);
  lines unexpected = file.timeline();
  std::erase_if(unexpected, [&](std::string const& line) { return is_expected(expected, line); });
  CHECK(unexpected == lines{});
  CHECK(count_of(file) + file.dropped + file.overwritten == std::ssize(expected));
  CHECK((may_lose || file.timeline() == expected));
  CHECK(file.items.size() > 20);
}

constexpr std::size_t many_bytes = 1 << 20;
constexpr std::size_t few_bytes = 16384;

template <class Storage, bool MayLose>
struct storage_case {
  using policy = Storage;
  static constexpr bool may_lose = MayLose;
};

namespace memory = storage::memory;

constexpr auto storages = hana::tuple_t<
    storage_case<storage::growing<many_bytes>, false>,
    storage_case<storage::growing<few_bytes>, true>,
    storage_case<storage::fixed<many_bytes>, false>, storage_case<storage::fixed<few_bytes>, true>,
    storage_case<storage::ring<4 * many_bytes>, false>,
    storage_case<storage::ring<few_bytes>, true>,
    storage_case<storage::mapped<4 * many_bytes>, false>,
    storage_case<storage::mapped<few_bytes>, true>,
    storage_case<storage::streaming<few_bytes, when_full::wait>, false>,
    storage_case<storage::streaming<few_bytes>, true>,
    // A user's ring, and other pairs of a memory and a keep.
    storage_case<own_ring<4 * many_bytes>, false>, storage_case<own_ring<few_bytes>, true>,
    storage_case<storage::basic<memory::file<few_bytes>, live_threads_first>, true>,
    storage_case<storage::basic<memory::fixed<few_bytes>, keep::newest>, true>,
    storage_case<storage::basic<array_memory<many_bytes>, keep::oldest>, false>,
    storage_case<storage::basic<array_memory<few_bytes>, keep::draining<when_full::wait>>, false>>;

TEST_CASE("every storage and output gives the naive recorder's trace, less the counted losses") {
  unsigned seed = 0;
  hana::for_each(storages, [&](auto type) {
    using chosen = typename decltype(type)::type;
    // One tracer writes all formats, since each further one takes a second to compile.
    constexpr bool has_json = !chosen::policy::plan.is_drained();
    using outputs = output::tee<output::binary<>, output::perfetto<>,
                                std::conditional_t<has_json, output::json<>, output::null>>;
    for (int round = 0; round < 2; ++round) {
      ++seed;
      INFO("seed ", seed);
      run_model<timed_with<typename chosen::policy, outputs>>(seed);
      check_against_model("out.json", chosen::may_lose);
      if (has_json) check_against_model("out.json.json", chosen::may_lose);
      // Nothing here reads all of Perfetto's format, so it is held against the binary file.
      CHECK(
          count_perfetto_spans("out.json.pftrace") ==
          std::ranges::count_if(trace_file().items, [](item const& i) { return i.phase != 'i'; }));
      for (std::string const& path : files()) {
        if (path.starts_with("dump") && !path.ends_with(".pftrace"))
          CHECK(trace_file(path).nests());
      }
    }
  });
}

/// Leaves a file for each call of a hook.
struct hooked_keep : keep::newest {
  void on_fork() noexcept { write_file("fork-" + std::to_string(++calls), ""); }
  void on_close() noexcept { write_file("close-" + std::to_string(++calls), ""); }
  int calls = 0;
};

TEST_CASE("a keep hears of a fork in the child, and of the close once") {
  using hooked = tracer<storage::basic<array_memory<few_bytes>, hooked_keep>,
                        output::on_demand<output::json<>>>;
  run([] {
    record_numbered<hooked>(5000);
    if (fork() == 0) {
      record_numbered<hooked>(5000);
      EXPECT(hooked::dump("child.json"));
      return;
    }
    wait(nullptr);
    EXPECT(hooked::shutdown() && hooked::shutdown());
  });
  CHECK(files() == lines{"child.json", "close-1", "close-2", "fork-1"});
  trace_file const child("child.json");
  CHECK(count_of(child) + child.overwritten == 5000);
}

TEST_CASE("storage::totals counts what the naive recorder has") {
  using profiler = timed_with<storage::totals<few_bytes>, output::on_demand<output::summary<>>>;
  run([] {
    model m{std::mt19937(99)};
    while (m.events < 1500) act<profiler>(m, 0);
    std::ofstream out("totals");
    for (span_totals const& row : profiler::totals()) {
      if (row.name == "scope") out << row.calls << ' ' << row.max_ns;
    }
  });
  std::int64_t calls = 0;
  long long longest = 0;
  for (std::string const& line : expected_lines()) {
    if (!line.starts_with("scope")) continue;
    ++calls;
    longest = std::max(longest, std::stoll(line.substr(line.find('+') + 1)));
  }
  CHECK(read_file("totals") == std::to_string(calls) + " " + std::to_string(longest));
}

}  // namespace
}  // namespace test

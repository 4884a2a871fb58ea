// One policy of each kind, and a test of a function's instrumentation.

#include <array>
#include <atomic>
#include <string>
#include <tracelet/tracelet.hpp>
#include <vector>

/// Lends the chunks of one array, once each.
struct arena_storage {
  std::span<std::byte> acquire(std::size_t size) noexcept {
    if (size > bytes.size() - used) return {};
    used += size;
    return {bytes.data() + used - size, size};
  }
  static void release(std::span<std::byte> /*chunk*/) noexcept {}

  alignas(std::max_align_t) std::array<std::byte, 65536> bytes;
  std::size_t used = 0;
};

/// Compiles out the category "verbose", and records every other "poll".
struct sampling_filter {
  static constexpr bool accepts(std::string_view category, tracelet::level /*level*/) {
    return category != "verbose";
  }
  static bool passes(std::string_view name, std::string_view /*category*/) noexcept {
    thread_local unsigned polls = 0;
    return name != "poll" || polls++ % 2 == 0;
  }
};

/// A simulator's cycles, at 1 MHz.
struct cycle_clock {
  static constexpr double ticks_per_second = 1e6;
  static std::uint64_t now() noexcept { return cycles; }

  static inline std::atomic<std::uint64_t> cycles = 0;
};

/// Keeps the spans in memory. An event's text lasts for one call, so it is copied.
struct collector {
  struct span {
    std::string name;
    std::int64_t duration_ns, rows;
  };
  static inline auto& spans = *new std::vector<span>;  // outlives the write at exit

  static void start(tracelet::trace_info const& /*info*/) { spans.clear(); }
  static void write(tracelet::event const& e) {
    if (e.kind != tracelet::event_kind::span) return;
    tracelet::field const* const rows = e.find("rows");
    spans.push_back({std::string(e.name), e.duration_ns, rows != nullptr ? rows->as_integer() : 0});
  }
};

/// Writes a file. The tracer names it, compresses it and renames it into place.
struct names_file {
  static constexpr std::string_view suffix = ".txt";
  explicit names_file(tracelet::byte_sink& sink) : out(&sink) {}

  void write(tracelet::event const& e) const {
    if (e.kind == tracelet::event_kind::span) out->write(std::string(e.name) + '\n');
  }
  tracelet::byte_sink* out;
};

using outputs = tracelet::output::on_demand<tracelet::output::tee<collector, names_file>>;
using trace = tracelet::tracer<arena_storage, sampling_filter, cycle_clock, outputs>;

void multiply(int rows) {
  TRACELET_SCOPE(trace, "multiply", tracelet::arg<"rows">(rows));
  for (int i = 0; i < 4; ++i) TRACELET_SCOPE(trace, "poll");
  cycle_clock::cycles += 3;
}

int main() {
  multiply(64);
  TRACELET_CHECK(trace::dump("names.txt").path() == "names.txt");
  TRACELET_CHECK(collector::spans.size() == 3);
  TRACELET_CHECK(collector::spans[2].name == "multiply" && collector::spans[2].rows == 64);
  TRACELET_CHECK(collector::spans[2].duration_ns == 3000);
  static_assert(!tracelet::category<trace, "verbose">::enabled);
}

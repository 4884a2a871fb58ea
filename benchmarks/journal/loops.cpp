// Times the default tracer of whichever version it is built with, and prints the figures.

// With this version's engine, another's declarations would find none.
#undef TRACELET_DECLARATIONS_ONLY

#include "harness/loops.hpp"

#include <algorithm>
#include <cstdio>
#include <string>

#include "timing/span_figures.hpp"

namespace {

#ifdef BENCH_IN_MEMORY
using trace = tracelet::tracer<tracelet::storage::growing<>>;
#else
using trace = tracelet::tracer<>;
#endif

/// As many operators as 256 MiB hold.
constexpr std::int64_t span_count = 6'000'000;

/// JSON has one span to a line.
struct span_counter final : tracelet::byte_sink {
  bool write(std::string_view text) override {
    for (std::size_t at = 0; (at = text.find(R"("cat":"","ph":"X")", at)) != std::string_view::npos;
         ++at) {
      ++spans;
    }
    return true;
  }
  std::int64_t spans = 0;
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return std::fprintf(stderr, "usage: %s empty|operator THREADS\n", argv[0]);
  bench::span_loop const loop =
      std::string(argv[1]) == "empty" ? bench::empty_spans<trace> : bench::operator_spans<trace>;
  bench::timed_spans const timed(loop, span_count, std::stoi(argv[2]));
  span_counter kept;
  if (!trace::dump(kept)) return 1;
  for (double const figure : timed.with_losses(static_cast<double>(span_count - kept.spans), 0))
    std::printf("%f ", figure);
  std::puts("");
  std::fflush(stdout);
  std::_Exit(0);  // the write is no part of this
}

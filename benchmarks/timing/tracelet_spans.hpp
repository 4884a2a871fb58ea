#pragma once

#include "harness/loops.hpp"
#include "harness/tally.hpp"
#include "timing/span_figures.hpp"

namespace bench {

inline constexpr std::int64_t span_count = 10'000'000;

/// One repeat of a loop that records into `T`.
template <class T, span_loop Loop = empty_spans<T>, int Threads = 1>
figures spans() {
  timed_spans const timed(Loop, span_count, Threads);
  tally const found = settle<T>(span_count);
  return timed.with_losses(static_cast<double>(found.dropped),
                           static_cast<double>(found.overwritten));
}

/// What a shared library times, with tracers of its own.
struct library_spans {
  figures (*calls)();
  figures (*operators)();
};

}  // namespace bench

#pragma once

#include <cstdint>
#include <vector>

#include "harness/meters.hpp"
#include "harness/table.hpp"

// The columns that tracelet and its peers share.

namespace bench {

inline std::vector<column> span_columns() {
  return {{"Thread CPU, floors", 3},
          {"Process CPU, floors"},
          {"Span, ns", 1},
          {"Floor, ns", 1},
          {"Spans", 0},
          {"Dropped", 0, true},
          {"Overwritten", 0},
          {"Memory, B a span", 1},
          {"Huge pages, MiB", 0}};
}

/// Times a loop. The caller then counts what was lost, which must not disturb the measurement.
struct timed_spans {
  timed_spans(span_loop loop, std::int64_t spans, int threads = 1)
      : count(static_cast<double>(spans)), each(time_spans(loop, spans, threads)) {}

  figures with_losses(double dropped, double overwritten) const {
    return {each.thread_ns / each.floor_ns,
            each.process_ns / each.floor_ns,
            each.thread_ns,
            each.floor_ns,
            count,
            dropped,
            overwritten,
            each.bytes,
            huge_bytes / mebibyte};
  }

  double count;
  cost each;
  double huge_bytes = huge_page_bytes();
};

}  // namespace bench

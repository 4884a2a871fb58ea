#pragma once

#include <cstdint>

namespace bench {

double thread_cpu_ns();
double process_cpu_ns();
double wall_ns();

struct cpu_time {
  double user_ns, system_ns;
};
/// `who` is RUSAGE_SELF or RUSAGE_CHILDREN.
cpu_time cpu_used(int who);

double resident_bytes();
double peak_resident_bytes();
double huge_page_bytes();
inline constexpr double mebibyte = 1024 * 1024;

/// For this process and its children.
void refuse_huge_pages();

/// The floor: this thread's CPU time for two bare reads of `tracelet::clock::fast`, now.
double floor_ns();

/// Records this many spans.
using span_loop = void (*)(std::int64_t count);

/// Per span.
struct cost {
  double floor_ns = 0, thread_ns = 0, process_ns = 0, wall_ns = 0, bytes = 0;
};

/// Shares `count` spans among threads that start together. Each takes its own floor just before and
/// just after, so that whatever slows a core slows both.
cost time_spans(span_loop loop, std::int64_t count, int threads = 1);

}  // namespace bench

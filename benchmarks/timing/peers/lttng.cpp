// A span is two of LTTng's events. lttng_session.sh runs this program.

#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE

#include <cmath>

#include "timing/peers/lttng_events.h"
#include "timing/peers/peer.hpp"

namespace {

void empty(std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i) {
    lttng_ust_tracepoint(spans, begin);
    bench::unknown_work();
    lttng_ust_tracepoint(spans, end);
  }
}

void integers(std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i) {
    lttng_ust_tracepoint(spans, begin_integers, static_cast<int>(i), static_cast<int>(count));
    bench::unknown_work();
    lttng_ust_tracepoint(spans, end);
  }
}

void name(std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i) {
    std::string_view const text = bench::run_time_name();
    lttng_ust_tracepoint(spans, begin_named, text.data(), text.size());
    bench::unknown_work();
    lttng_ust_tracepoint(spans, end);
  }
}

/// Only the daemon knows, so the script fills this in.
double dropped() { return NAN; }

}  // namespace

int main(int argc, char** argv) {
  if (!lttng_ust_tracepoint_enabled(spans, end)) {
    std::fputs("no LTTng session is recording\n", stderr);
    return EXIT_FAILURE;
  }
  return bench::run_peer({empty, integers, name}, dropped, argc, argv);
}

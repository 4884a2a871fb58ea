// Built twice: as a library that the program links, and as a plugin that it loads.

#include "timing/tracelet_spans.hpp"

namespace {

using namespace bench;
using trace = counted<tracelet::tag<BENCH_LIBRARY>>;
using ring = counted<tracelet::tag<BENCH_LIBRARY>, tracelet::storage::ring<>>;

}  // namespace

extern "C" library_spans const BENCH_SPANS{spans<trace, traced_calls<trace>>,
                                           spans<ring, operator_spans<ring>>};

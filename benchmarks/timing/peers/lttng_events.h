// LTTng-UST reads this file several times, so it has that library's guard.
// clang-format off
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER spans
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "timing/peers/lttng_events.h"

#if !defined(BENCH_LTTNG_EVENTS) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define BENCH_LTTNG_EVENTS

#include <lttng/tracepoint.h>

// NOLINTBEGIN: the library's macros
LTTNG_UST_TRACEPOINT_EVENT(spans, begin, LTTNG_UST_TP_ARGS(), LTTNG_UST_TP_FIELDS())
LTTNG_UST_TRACEPOINT_EVENT(spans, end, LTTNG_UST_TP_ARGS(), LTTNG_UST_TP_FIELDS())
LTTNG_UST_TRACEPOINT_EVENT(spans, begin_integers, LTTNG_UST_TP_ARGS(int, row, int, rows),
    LTTNG_UST_TP_FIELDS(lttng_ust_field_integer(int, row, row)
                        lttng_ust_field_integer(int, rows, rows)))
LTTNG_UST_TRACEPOINT_EVENT(spans, begin_named, LTTNG_UST_TP_ARGS(char const*, text, size_t, size),
    LTTNG_UST_TP_FIELDS(lttng_ust_field_sequence_text(char, name, text, size_t, size)))
// NOLINTEND

#endif

#include <lttng/tracepoint-event.h>

/* tracelet for C99 and C++11. The manual is docs/c.md.
 *
 * One C++20 file of the program says TRACELET_DEFINE_C(trace), or the program links tracelet::c.
 * With TRACELET_DISABLE no argument is evaluated, and there is nothing to link.
 *
 * All text is copied, and may be a null pointer. Any thread may make any call. */

#pragma once

#include <tracelet/base/c_types.h>

#ifdef __cplusplus
#define TRACELET_DETAIL_C_NOEXCEPT noexcept
extern "C" {
#else
#define TRACELET_DETAIL_C_NOEXCEPT
#endif

/* NOLINTBEGIN(modernize-use-using,modernize-redundant-void-arg) */

/* A span that has begun. It may be copied. One that is all zeros, or has ended, is ignored. */
typedef struct tracelet_detail_span tracelet_span;

/* Stands for a span, also after its end. Its `id` is that of C++'s tracelet::span_context. */
typedef struct tracelet_detail_context tracelet_span_context;

/* What tracelet_usage_begin returns. */
typedef struct tracelet_detail_usage tracelet_usage;
/* What tracelet_intern returns. */
typedef char const* tracelet_name;

#define TRACELET_DETAIL_C_CALL(result, name, parameters) \
  TRACELET_C_API result name parameters TRACELET_DETAIL_C_NOEXCEPT

/* clang-format off */

/* A span that ends on this thread, and one that may end on any. */
TRACELET_DETAIL_C_CALL(tracelet_span, tracelet_begin, (char const* category, char const* name));
TRACELET_DETAIL_C_CALL(tracelet_span, tracelet_async, (char const* category, char const* name));
TRACELET_DETAIL_C_CALL(void, tracelet_end, (tracelet_span span));

/* Arguments of a span that is open. */
TRACELET_DETAIL_C_CALL(void, tracelet_arg_int, (tracelet_span span, char const* key, int64_t value));
TRACELET_DETAIL_C_CALL(void, tracelet_arg_real, (tracelet_span span, char const* key, double value));
TRACELET_DETAIL_C_CALL(void, tracelet_arg_text,
                       (tracelet_span span, char const* key, char const* text));
TRACELET_DETAIL_C_CALL(void, tracelet_arg_ints,
                       (tracelet_span span, char const* key, int64_t const* values, size_t count));

/* The context of an open span. Each call adds an argument to the span, so keep the result. */
TRACELET_DETAIL_C_CALL(tracelet_span_context, tracelet_context, (tracelet_span span));
/* Says that an open span is part of the one with this context, or of each of several. */
TRACELET_DETAIL_C_CALL(void, tracelet_part_of, (tracelet_span span, tracelet_span_context whole));
TRACELET_DETAIL_C_CALL(void, tracelet_part_of_all,
                       (tracelet_span span, tracelet_span_context const* wholes, size_t count));

/* The second adds to the span what its thread has used since the first: cpu_ns, faults, waits and
 * preemptions. */
TRACELET_DETAIL_C_CALL(tracelet_usage, tracelet_usage_begin, (tracelet_span span));
TRACELET_DETAIL_C_CALL(void, tracelet_usage_end, (tracelet_usage usage));

/* A moment, a number over time, and a moment with the argument "value". */
TRACELET_DETAIL_C_CALL(void, tracelet_instant, (char const* category, char const* name));
TRACELET_DETAIL_C_CALL(void, tracelet_counter,
                       (char const* category, char const* name, double value));
TRACELET_DETAIL_C_CALL(void, tracelet_value, (char const* category, char const* name, double value));

/* An array in the CPU's memory. `type` is "f32", "f16", "i8" or the like. `strides` count elements,
 * and may be null for a dense array in row-major order. */
TRACELET_DETAIL_C_CALL(void, tracelet_tensor,
                       (char const* category, char const* name, void const* data, char const* type,
                        size_t rank, int64_t const* shape, int64_t const* strides));

/* The trace's own copy of the text. An event with this pointer as its name does not copy it again. */
TRACELET_DETAIL_C_CALL(tracelet_name, tracelet_intern, (char const* text));

TRACELET_DETAIL_C_CALL(void, tracelet_thread_name, (char const* name));
TRACELET_DETAIL_C_CALL(int, tracelet_recording, (void));
TRACELET_DETAIL_C_CALL(void, tracelet_start, (void));
TRACELET_DETAIL_C_CALL(void, tracelet_stop, (void));
TRACELET_DETAIL_C_CALL(void, tracelet_step, (void));
TRACELET_DETAIL_C_CALL(void, tracelet_set_output, (char const* pattern));
TRACELET_DETAIL_C_CALL(void, tracelet_set_metadata, (char const* key, char const* text));

/* These return 0, or an errno value. A null path is the output's next file. */
TRACELET_DETAIL_C_CALL(int, tracelet_set_filter, (char const* patterns));
TRACELET_DETAIL_C_CALL(int, tracelet_set_schedule, (char const* schedule));
TRACELET_DETAIL_C_CALL(int, tracelet_reserve, (size_t bytes));
TRACELET_DETAIL_C_CALL(int, tracelet_dump, (char const* path));
TRACELET_DETAIL_C_CALL(void, tracelet_clear, (void));
TRACELET_DETAIL_C_CALL(int, tracelet_shutdown, (void));
TRACELET_DETAIL_C_CALL(int, tracelet_handle_signals, (void));

TRACELET_DETAIL_C_CALL(tracelet_span, tracelet_detail_begin_site,
                       (struct tracelet_detail_site* site));

/* clang-format on */

/* Points to 0 while nothing can be recorded. The name is what a failed link shows. */
/* NOLINTNEXTLINE(readability-identifier-naming) */
TRACELET_C_API extern uint32_t const* const tracelet_needs_TRACELET_DEFINE_C_or_tracelet_c;

#ifdef __cplusplus
}
#define TRACELET_DETAIL_C_NO_SPAN tracelet_span()
#define TRACELET_DETAIL_C_NOTHING void()
#else
#define TRACELET_DETAIL_C_NO_SPAN ((tracelet_span){0, 0})
#define TRACELET_DETAIL_C_NOTHING ((void)0)
#endif

#define TRACELET_DETAIL_C_PASTE(a, b) a##b
#define TRACELET_DETAIL_C_JOIN(a, b) TRACELET_DETAIL_C_PASTE(a, b)

#ifdef __GNUC__
#define TRACELET_DETAIL_C_UNUSED __attribute__((unused))
#else
#define TRACELET_DETAIL_C_UNUSED
#endif

/* Not static where that can be helped: a user's inline function may not use what is. */
#if defined(__cplusplus)
#define TRACELET_DETAIL_C_INLINE inline
#elif defined(__GNUC__)
#define TRACELET_DETAIL_C_INLINE extern inline __attribute__((gnu_inline, always_inline))
#else
#define TRACELET_DETAIL_C_INLINE static inline
#endif

#ifndef TRACELET_DISABLE

#ifdef TRACELET_STRIP_MESSAGES
#define TRACELET_DETAIL_C_FILE ""
#else
#define TRACELET_DETAIL_C_FILE __FILE__
#endif

/* While recording is off, a span makes no call. */

TRACELET_DETAIL_C_INLINE int tracelet_detail_may_record(void) {
#ifdef __GNUC__
  return __atomic_load_n(tracelet_needs_TRACELET_DEFINE_C_or_tracelet_c, __ATOMIC_RELAXED) != 0;
#else
  uint32_t const volatile* const gate = tracelet_needs_TRACELET_DEFINE_C_or_tracelet_c;
  return *gate != 0;
#endif
}

TRACELET_DETAIL_C_INLINE tracelet_span tracelet_detail_begin(char const* category,
                                                             char const* name) {
  return tracelet_detail_may_record() ? tracelet_begin(category, name) : TRACELET_DETAIL_C_NO_SPAN;
}

TRACELET_DETAIL_C_INLINE void tracelet_detail_end(tracelet_span span) {
  if (span.token != 0) tracelet_end(span);
}

#define tracelet_begin(...) tracelet_detail_begin(__VA_ARGS__)
#define tracelet_end(...) tracelet_detail_end(__VA_ARGS__)

/* Declares `var`, a span whose category and name are string literals. */
#define TRACELET_C_BEGIN(var, category, name)  \
  TRACELET_DETAIL_C_SITE(var, category, name); \
  tracelet_span var = TRACELET_DETAIL_C_START(var)

#define TRACELET_DETAIL_C_SITE(var, category, name)                                     \
  static struct tracelet_detail_site TRACELET_DETAIL_C_JOIN(tracelet_site_of_, var) = { \
      0, 1, "" category, "" name, TRACELET_DETAIL_C_FILE, __LINE__}

#define TRACELET_DETAIL_C_START(var)                                                 \
  (tracelet_detail_may_record()                                                      \
       ? tracelet_detail_begin_site(&TRACELET_DETAIL_C_JOIN(tracelet_site_of_, var)) \
       : TRACELET_DETAIL_C_NO_SPAN)

/* The same to the end of the block, in C++ and GNU C. A line holds one. */
#define TRACELET_C_SCOPE(category, name) \
  TRACELET_DETAIL_C_SCOPE(TRACELET_DETAIL_C_JOIN(tracelet_c_scope_, __LINE__), category, name)

#if defined(__cplusplus)
class tracelet_detail_scope {
 public:
  explicit tracelet_detail_scope(tracelet_span span) noexcept : span_(span) {}
  tracelet_detail_scope(tracelet_detail_scope const&) = delete;
  tracelet_detail_scope& operator=(tracelet_detail_scope const&) = delete;
  ~tracelet_detail_scope() {
    if (span_.token != 0) (tracelet_end)(span_);
  }

 private:
  tracelet_span span_;
};

#define TRACELET_DETAIL_C_SCOPE(var, category, name) \
  TRACELET_DETAIL_C_SITE(var, category, name);       \
  tracelet_detail_scope const var(TRACELET_DETAIL_C_START(var))
#elif defined(__GNUC__)
TRACELET_DETAIL_C_INLINE void tracelet_detail_leave(tracelet_span const* span) {
  tracelet_detail_end(*span);
}

#define TRACELET_DETAIL_C_SCOPE(var, category, name)                                \
  TRACELET_DETAIL_C_SITE(var, category, name);                                      \
  __attribute__((cleanup(tracelet_detail_leave), unused)) tracelet_span const var = \
      TRACELET_DETAIL_C_START(var)
#endif

#else

/* A call that is never made still has its arguments checked, and counts as their use. */
#define TRACELET_DETAIL_C_OFF(call, result) (0 ? call : result)
#define TRACELET_DETAIL_C_VOID(call) TRACELET_DETAIL_C_OFF(call, TRACELET_DETAIL_C_NOTHING)
#define TRACELET_DETAIL_C_SPAN(call) tracelet_detail_span_of(TRACELET_DETAIL_C_OFF(call.token, 0))
#define TRACELET_DETAIL_C_ZERO(call) tracelet_detail_int(TRACELET_DETAIL_C_OFF(call, 0))

/* A result may be ignored, and GCC warns of that unless it comes from a function. */
TRACELET_DETAIL_C_INLINE int tracelet_detail_int(int result) { return result; }
TRACELET_DETAIL_C_INLINE char const* tracelet_detail_text(char const* result) { return result; }
/* Clang would keep the call in a conditional whose type is a struct. */
TRACELET_DETAIL_C_INLINE tracelet_span tracelet_detail_span_of(uint64_t token) {
  tracelet_span const span = {token, 0};
  return span;
}
TRACELET_DETAIL_C_INLINE tracelet_span_context tracelet_detail_context_of(uint64_t id) {
  tracelet_span_context const context = {id};
  return context;
}
TRACELET_DETAIL_C_INLINE tracelet_usage tracelet_detail_usage_of(uint64_t token) {
  tracelet_usage const usage = {{token, 0}, {0, 0, 0, 0, 0, 0, 0}};
  return usage;
}

#define tracelet_begin(...) TRACELET_DETAIL_C_SPAN(tracelet_begin(__VA_ARGS__))
#define tracelet_async(...) TRACELET_DETAIL_C_SPAN(tracelet_async(__VA_ARGS__))
#define tracelet_end(...) TRACELET_DETAIL_C_VOID(tracelet_end(__VA_ARGS__))
#define tracelet_arg_int(...) TRACELET_DETAIL_C_VOID(tracelet_arg_int(__VA_ARGS__))
#define tracelet_arg_real(...) TRACELET_DETAIL_C_VOID(tracelet_arg_real(__VA_ARGS__))
#define tracelet_arg_text(...) TRACELET_DETAIL_C_VOID(tracelet_arg_text(__VA_ARGS__))
#define tracelet_arg_ints(...) TRACELET_DETAIL_C_VOID(tracelet_arg_ints(__VA_ARGS__))
#define tracelet_context(...) \
  tracelet_detail_context_of(TRACELET_DETAIL_C_OFF(tracelet_context(__VA_ARGS__).id, 0))
#define tracelet_part_of(...) TRACELET_DETAIL_C_VOID(tracelet_part_of(__VA_ARGS__))
#define tracelet_part_of_all(...) TRACELET_DETAIL_C_VOID(tracelet_part_of_all(__VA_ARGS__))
#define tracelet_usage_begin(...) \
  tracelet_detail_usage_of(TRACELET_DETAIL_C_OFF(tracelet_usage_begin(__VA_ARGS__).span.token, 0))
#define tracelet_usage_end(...) TRACELET_DETAIL_C_VOID(tracelet_usage_end(__VA_ARGS__))
#define tracelet_instant(...) TRACELET_DETAIL_C_VOID(tracelet_instant(__VA_ARGS__))
#define tracelet_counter(...) TRACELET_DETAIL_C_VOID(tracelet_counter(__VA_ARGS__))
#define tracelet_value(...) TRACELET_DETAIL_C_VOID(tracelet_value(__VA_ARGS__))
#define tracelet_tensor(...) TRACELET_DETAIL_C_VOID(tracelet_tensor(__VA_ARGS__))
#define tracelet_intern(...) \
  tracelet_detail_text(TRACELET_DETAIL_C_OFF(tracelet_intern(__VA_ARGS__), ""))
#define tracelet_thread_name(...) TRACELET_DETAIL_C_VOID(tracelet_thread_name(__VA_ARGS__))
#define tracelet_recording() 0
#define tracelet_start() TRACELET_DETAIL_C_NOTHING
#define tracelet_stop() TRACELET_DETAIL_C_NOTHING
#define tracelet_step() TRACELET_DETAIL_C_NOTHING
#define tracelet_set_output(...) TRACELET_DETAIL_C_VOID(tracelet_set_output(__VA_ARGS__))
#define tracelet_set_metadata(...) TRACELET_DETAIL_C_VOID(tracelet_set_metadata(__VA_ARGS__))
#define tracelet_set_filter(...) TRACELET_DETAIL_C_ZERO(tracelet_set_filter(__VA_ARGS__))
#define tracelet_set_schedule(...) TRACELET_DETAIL_C_ZERO(tracelet_set_schedule(__VA_ARGS__))
#define tracelet_reserve(...) TRACELET_DETAIL_C_ZERO(tracelet_reserve(__VA_ARGS__))
#define tracelet_dump(...) TRACELET_DETAIL_C_ZERO(tracelet_dump(__VA_ARGS__))
#define tracelet_clear() TRACELET_DETAIL_C_NOTHING
#define tracelet_shutdown() TRACELET_DETAIL_C_ZERO(tracelet_shutdown())
#define tracelet_handle_signals() TRACELET_DETAIL_C_ZERO(tracelet_handle_signals())

#define TRACELET_C_BEGIN(var, category, name) \
  TRACELET_DETAIL_C_UNUSED tracelet_span var = tracelet_begin("" category, "" name)
#define TRACELET_C_SCOPE(category, name) \
  enum { TRACELET_DETAIL_C_JOIN(tracelet_c_scope_, __LINE__) = sizeof("" category "" name) }

#endif

/* NOLINTEND(modernize-use-using,modernize-redundant-void-arg) */

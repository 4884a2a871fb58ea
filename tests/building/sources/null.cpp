// Compiled with every macro (TRACED) and without any, to compare the objects.

#include <string>
#include <vector>

#ifdef TRACED
#include <tracelet/tracelet.hpp>
#define TRACE(...) __VA_ARGS__
using namespace tracelet;
#else
#define TRACE(...)
#endif

int work(int input);
std::string secret_text();

#define FUNCTION(function, ...)                                                          \
  int function(int input, [[maybe_unused]] float const* data) {                          \
    TRACE(using T = __VA_ARGS__;)                                                        \
    TRACE(TRACELET_FUNCTION(T); TRACELET_THREAD_NAME(T, "secret_thread");)               \
    TRACE(TRACELET_SCOPE(T, "secret_scope", arg<"secret_key">(secret_text()));)          \
    int sum = 0;                                                                         \
    for (int i = 0; i < input; ++i) {                                                    \
      TRACE(TRACELET_SCOPE_DYNAMIC(T, with_id(secret_text(), i), flow_out(1), usage());) \
      TRACE(TRACELET_SPAN(span, T, "secret_span"); TRACELET_ASYNC(async, T, "secret");)  \
      sum += work(i);                                                                    \
      TRACE(TRACELET_NEXT(span, "secret_phase"); TRACELET_ANNOTATE(async, arg<"n">(i));) \
      TRACE(TRACELET_SCOPE(T, "secret", part_of(span.context()),                         \
                           part_of(std::vector{async.context()}));)                      \
      OPTIMIZED(TRACE(if (span.context() != async.context()) work(0);))                  \
      TRACE(span.end(); async.end();)                                                    \
      TRACE(TRACELET_SPAN_DYNAMIC(named, T, T::intern("secret_name")); named.end();)     \
      TRACE(TRACELET_COUNTER(T, "secret_counter", work(sum));)                           \
    }                                                                                    \
    TRACE(TRACELET_INSTANT(T, "secret_instant", arg<"shape">(std::vector{1, 2}));)       \
    TRACE(TRACELET_VALUE(T, "secret_tensor", tensor(data, {input}));)                    \
    TRACE(TRACELET_ALLOC(T, "secret_pool", work(1)); TRACELET_FREE(T, "secret", 1);)     \
    TRACE(T::start(); T::step(); T::clear();)                                            \
    OPTIMIZED(TRACE(if (T::recording()) work(0);))                                       \
    OPTIMIZED(TRACE(track<T> const gpu("secret_track", 0);))                             \
    OPTIMIZED(TRACE(TRACELET_TRACK_SPAN(gpu, "secret_kernel", 1, 2);))                   \
    OPTIMIZED(TRACE(T::set_metadata("secret", 1); T::dump("secret.json");))              \
    return sum;                                                                          \
  }

// Without optimization, the argument of an ordinary function stays even if nothing uses it.
#ifdef __OPTIMIZE__
#define OPTIMIZED(...) __VA_ARGS__
#else
#define OPTIMIZED(...)
#endif

#ifdef DEFAULT_TRACER
FUNCTION(by_default, tracer<>)
#else
FUNCTION(by_storage, null_tracer)
FUNCTION(by_filter, tracer<filter::all_of<filter::runtime<>, filter::null>>)
FUNCTION(by_output, tracer<storage::ring<>, output::null>)
FUNCTION(by_category, category<tracer<filter::categories<"kept">>, "secret_category">)
FUNCTION(by_level, category<tracer<filter::min_level<level::info>>, "secret", level::debug>)
#endif

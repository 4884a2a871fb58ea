#pragma once

#include <tracelet/record/log_value.hpp>
#include <tracelet/record/memory_use.hpp>
#include <tracelet/record/site.hpp>
#include <tracelet/record/track.hpp>

// A macro names a constant site and keeps arguments from being evaluated; functions do the rest.
// T is an alias of a tracer or of a category.

/// A span to the end of the block.
#define TRACELET_SCOPE(T, name, ...)                                                  \
  TRACELET_DETAIL_ALLOW_COUNTER                                                       \
  TRACELET_DETAIL_SPAN(scope, TRACELET_DETAIL_UNIQUE, T, name,                        \
                       template scope_passes<(0 __VA_OPT__(+1) != 0)>(), __VA_ARGS__) \
  TRACELET_DETAIL_END_ALLOW

/// The same, named after the function.
#define TRACELET_FUNCTION(T, ...) TRACELET_SCOPE(T, __func__, __VA_ARGS__)

/// The same, named at run time by text, which is copied, by an interned `name`, or by `with_id` of
/// either.
#define TRACELET_SCOPE_DYNAMIC(T, text, ...)                                                \
  TRACELET_DETAIL_ALLOW_COUNTER                                                             \
  TRACELET_DETAIL_DYNAMIC_SPAN(dynamic_scope, TRACELET_DETAIL_UNIQUE, T, text, __VA_ARGS__) \
  TRACELET_DETAIL_END_ALLOW

/// Declares `var`, a span that `var.end()` can end early.
#define TRACELET_SPAN(var, T, name, ...) \
  TRACELET_DETAIL_SPAN(span, var, T, name, passes(), __VA_ARGS__)

/// The same, named as in TRACELET_SCOPE_DYNAMIC.
#define TRACELET_SPAN_DYNAMIC(var, T, text, ...) \
  TRACELET_DETAIL_DYNAMIC_SPAN(dynamic_span, var, T, text, __VA_ARGS__)

/// Declares `var`, a span that can be moved, and ended on any thread.
#define TRACELET_ASYNC(var, T, name, ...) \
  TRACELET_DETAIL_SPAN(async_span, var, T, name, passes(), __VA_ARGS__)

/// Ends the span `var` and begins the next phase in it, with one reading of the clock.
#define TRACELET_NEXT(var, name, ...)                                                     \
  TRACELET_DETAIL_STATEMENT(                                                              \
      TRACELET_DETAIL_TYPE(var), name,                                                    \
      (tracelet_site::passes() && tracelet_site::next(var __VA_OPT__(, ) __VA_ARGS__)) || \
          ((var).end(), false))

/// Adds arguments to the open span `var`.
#define TRACELET_ANNOTATE(var, ...)  \
  TRACELET_DETAIL_STATEMENT(         \
      TRACELET_DETAIL_TYPE(var), "", \
      tracelet_site::is_open(var) && tracelet_site::annotate(var, __VA_ARGS__))

/// A moment.
#define TRACELET_INSTANT(T, name, ...) \
  TRACELET_DETAIL_STATEMENT(T, name, tracelet_site::passes() && tracelet_site::instant(__VA_ARGS__))

/// A number over time.
#define TRACELET_COUNTER(T, name, ...) \
  TRACELET_DETAIL_STATEMENT(T, name, tracelet_site::passes() && tracelet_site::counter(__VA_ARGS__))

/// A scalar, a tensor or a list of tensors, named as in TRACELET_SCOPE_DYNAMIC.
#define TRACELET_VALUE(T, text, ...) \
  TRACELET_DETAIL_DYNAMIC_STATEMENT( \
      T, text, ::tracelet::detail::log_value(tracelet_site{}, tracelet_holder, __VA_ARGS__))

/// A finished span on a `track`, from `begin` to `end` by the track's clock.
#define TRACELET_TRACK_SPAN(on, text, begin, end, ...)                                   \
  TRACELET_DETAIL_DYNAMIC_STATEMENT(                                                     \
      TRACELET_DETAIL_TYPE(on), text,                                                    \
      ::tracelet::detail::track_access::log(tracelet_site{}, tracelet_holder, on, begin, \
                                            end __VA_OPT__(, ) __VA_ARGS__))

/// The named allocator's live and peak bytes. `bytes` is evaluated even while recording is off.
#define TRACELET_ALLOC(T, name, bytes) \
  TRACELET_DETAIL_STATEMENT(T, name,   \
                            ::tracelet::detail::log_memory<name>(tracelet_site{}, 1, bytes))
#define TRACELET_FREE(T, name, bytes) \
  TRACELET_DETAIL_STATEMENT(T, name,  \
                            ::tracelet::detail::log_memory<name>(tracelet_site{}, -1, bytes))

/// This thread's name. It is kept even while recording is off.
#define TRACELET_THREAD_NAME(T, ...)                                   \
  do {                                                                 \
    [[maybe_unused]] ::tracelet::detail::null_scope tracelet_done =    \
        T::enabled && ::tracelet::detail::name_thread<T>(__VA_ARGS__); \
  } while (false)

#define TRACELET_DETAIL_PASTE(a, b) a##b
#define TRACELET_DETAIL_JOIN(a, b) TRACELET_DETAIL_PASTE(a, b)
#define TRACELET_DETAIL_UNIQUE TRACELET_DETAIL_JOIN(tracelet_scope_, __COUNTER__)
#define TRACELET_DETAIL_TYPE(var) ::std::remove_cvref_t<decltype(var)>

#define TRACELET_DETAIL_SOURCE(T, name) ::tracelet::detail::checked<T, decltype(name)>::source
#define TRACELET_DETAIL_SITE(T, name) \
  ::tracelet::detail::site_for<typename T::source, name, TRACELET_DETAIL_TEXT(__FILE__), __LINE__>

// One declaration, so that it can be the body of an `if`: the span, and a spare variable whose
// initializer begins it. No lambda, which Clang 14 would not let see a structured binding, and no
// `sizeof`, which cannot hold a `co_await`. A null tracer's false comes first, so that even -O0
// drops the rest.
#define TRACELET_DETAIL_SPAN(type, var, T, name, passes, ...)                       \
  [[maybe_unused]] typename TRACELET_DETAIL_SOURCE(T, name)::type var,              \
      TRACELET_DETAIL_SPARE(TRACELET_DETAIL_JOIN(tracelet_spare_, var)) =           \
          T::source::active && TRACELET_DETAIL_SITE(T, name)::passes                \
              ? TRACELET_DETAIL_SITE(T, name)::type(var __VA_OPT__(, ) __VA_ARGS__) \
              : ::tracelet::detail::no_span()

// The name is evaluated once, and then the arguments only if it passes.
#define TRACELET_DETAIL_DYNAMIC_SPAN(type, var, T, text, ...) \
  TRACELET_DETAIL_SPAN(type, var, T, "",                      \
                       may_pass() && (TRACELET_DETAIL_SITE(T, "")::admit(var, text)), __VA_ARGS__)

// `tracelet_site` goes to functions as an object: nvcc cannot write it out as a template argument.
// An initializer, because GCC 12 runs a `co_await` argument twice in a plain expression statement.
#define TRACELET_DETAIL_STATEMENT(T, name, ...)                                            \
  do {                                                                                     \
    using tracelet_source = typename TRACELET_DETAIL_SOURCE(T, name);                      \
    using tracelet_site = TRACELET_DETAIL_SITE(T, name);                                   \
    [[maybe_unused]] ::tracelet::detail::name_holder_for<tracelet_source> tracelet_holder; \
    [[maybe_unused]] typename tracelet_source::result tracelet_done =                      \
        tracelet_source::active && (__VA_ARGS__);                                          \
  } while (false)

#define TRACELET_DETAIL_DYNAMIC_STATEMENT(T, text, ...) \
  TRACELET_DETAIL_STATEMENT(                            \
      T, "",                                            \
      tracelet_site::may_pass() && tracelet_site::admit(tracelet_holder, text) && __VA_ARGS__)

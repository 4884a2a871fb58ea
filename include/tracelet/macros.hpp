#pragma once

#include <tracelet/record/function/function_name.hpp>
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

/// The same, named after the function, as in "Cache::get" or "gemm<float>".
#define TRACELET_FUNCTION(T, ...) TRACELET_SCOPE(T, TRACELET_DETAIL_FUNCTION_NAME(T), __VA_ARGS__)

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
#define TRACELET_NEXT(var, name, ...) \
  TRACELET_DETAIL_STATEMENT(NEXT, TRACELET_DETAIL_TYPE(var), name, var __VA_OPT__(, ) __VA_ARGS__)

/// Adds arguments to the open span `var`.
#define TRACELET_ANNOTATE(var, ...) \
  TRACELET_DETAIL_STATEMENT(ANNOTATE, TRACELET_DETAIL_TYPE(var), "", var, __VA_ARGS__)

/// A moment.
#define TRACELET_INSTANT(T, name, ...) \
  TRACELET_DETAIL_STATEMENT(IF_PASSES, T, name, instant, __VA_ARGS__)

/// A number over time.
#define TRACELET_COUNTER(T, name, ...) \
  TRACELET_DETAIL_STATEMENT(IF_PASSES, T, name, counter, __VA_ARGS__)

/// A scalar, a tensor or a list of tensors, named as in TRACELET_SCOPE_DYNAMIC.
#define TRACELET_VALUE(T, text, ...) TRACELET_DETAIL_STATEMENT(VALUE, T, "", text, __VA_ARGS__)

/// A finished span on a `track`, from `begin` to `end` by the track's clock.
#define TRACELET_TRACK_SPAN(on, text, begin, end, ...)                            \
  TRACELET_DETAIL_STATEMENT(TRACK, TRACELET_DETAIL_TYPE(on), "", on, text, begin, \
                            end __VA_OPT__(, ) __VA_ARGS__)

/// The named allocator's live and peak bytes. `bytes` is evaluated even while recording is off.
#define TRACELET_ALLOC(T, name, bytes) TRACELET_DETAIL_STATEMENT(MEMORY, T, name, name, 1, bytes)
#define TRACELET_FREE(T, name, bytes) TRACELET_DETAIL_STATEMENT(MEMORY, T, name, name, -1, bytes)

/// This thread's name. It is kept even while recording is off.
#define TRACELET_THREAD_NAME(T, ...)                                         \
  do {                                                                       \
    TRACELET_DETAIL_ALLOW_COUNTER                                            \
    [[maybe_unused]] ::tracelet::detail::null_scope TRACELET_DETAIL_UNIQUE = \
        T::enabled && ::tracelet::detail::name_thread<T>(__VA_ARGS__);       \
    TRACELET_DETAIL_END_ALLOW                                                \
  } while (false)

#define TRACELET_DETAIL_PASTE(a, b) a##b
#define TRACELET_DETAIL_JOIN(a, b) TRACELET_DETAIL_PASTE(a, b)
#define TRACELET_DETAIL_UNIQUE TRACELET_DETAIL_JOIN(tracelet_scope_, __COUNTER__)
#define TRACELET_DETAIL_TYPE(var) ::std::remove_cvref_t<decltype(var)>

#define TRACELET_DETAIL_SOURCE(T, name) ::tracelet::detail::checked<T, decltype(name)>::source
#define TRACELET_DETAIL_FUNCTION_NAME(T) \
  (::tracelet::detail::function_name<TRACELET_DETAIL_SOURCE(T, "")::active, TRACELET_DETAIL_FUNCTION, TRACELET_DETAIL_TEXT(__FILE__), __LINE__>.text)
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

// A statement does one of the expressions below. Its names are unique, since a lambda in an
// argument may hold another statement.
#define TRACELET_DETAIL_STATEMENT(what, ...)                                                     \
  do {                                                                                           \
    TRACELET_DETAIL_ALLOW_COUNTER                                                                \
    TRACELET_DETAIL_STATEMENT_AS(TRACELET_DETAIL_UNIQUE, TRACELET_DETAIL_DO_##what, __VA_ARGS__) \
    TRACELET_DETAIL_END_ALLOW                                                                    \
  } while (false)

// An initializer, because GCC 12 runs a `co_await` argument twice in a plain expression statement.
#define TRACELET_DETAIL_STATEMENT_AS(id, what, T, name, ...)                                \
  using id = typename TRACELET_DETAIL_SOURCE(T, name);                                      \
  using TRACELET_DETAIL_JOIN(id, _site) = TRACELET_DETAIL_SITE(T, name);                    \
  [[maybe_unused]] ::tracelet::detail::name_holder_for<id> TRACELET_DETAIL_JOIN(id, _name); \
  [[maybe_unused]] typename id::result TRACELET_DETAIL_JOIN(id, _done) =                    \
      id::active &&                                                                         \
      (what(TRACELET_DETAIL_JOIN(id, _site), TRACELET_DETAIL_JOIN(id, _name), __VA_ARGS__));

// A site goes to functions as an object: nvcc cannot write it out as a template argument.
#define TRACELET_DETAIL_DO_IF_PASSES(site, holder, member, ...) \
  site::passes() && site::member(__VA_ARGS__)
#define TRACELET_DETAIL_DO_NEXT(site, holder, var, ...) \
  (site::passes() && site::next(var __VA_OPT__(, ) __VA_ARGS__)) || site::skip_phase(var)
#define TRACELET_DETAIL_DO_ANNOTATE(site, holder, var, ...) \
  site::is_open(var) && site::annotate(var, __VA_ARGS__)
#define TRACELET_DETAIL_DO_VALUE(site, holder, text, ...) \
  site::may_pass() && site::admit(holder, text) &&        \
      ::tracelet::detail::log_value(site{}, holder, __VA_ARGS__)
#define TRACELET_DETAIL_DO_TRACK(site, holder, on, text, begin, ...)                         \
  ::tracelet::detail::track_access::may_pass<typename TRACELET_DETAIL_TYPE(on)::source>() && \
      ::tracelet::detail::track_access::admit(holder, on, text, begin) &&                    \
      ::tracelet::detail::track_access::log<TRACELET_DETAIL_TYPE(on)>(site{}, holder, __VA_ARGS__)
#define TRACELET_DETAIL_DO_MEMORY(site, holder, name, ...) \
  ::tracelet::detail::log_memory<name>(site{}, __VA_ARGS__)

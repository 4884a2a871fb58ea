#pragma once

#include <cerrno>
#include <tracelet/c_api/c_events.hpp>
#include <tracelet/tracer.hpp>

/// Makes a tracer the one that <tracelet/tracelet.h> records into. It stands in one file of
/// the program, at global scope.
#ifdef TRACELET_DISABLE
#define TRACELET_DEFINE_C(...) static_assert(true)
#else
// The names are in parentheses, because the C header also has macros for some.
// clang-format off
#define TRACELET_DEFINE_C(...)                                                                     \
  using tracelet_detail_c = ::tracelet::detail::c_calls<__VA_ARGS__>;                              \
  extern "C" {                                                                                     \
  TRACELET_C_API extern uint32_t const* const tracelet_needs_TRACELET_DEFINE_C_or_tracelet_c;      \
  constinit uint32_t const* const tracelet_needs_TRACELET_DEFINE_C_or_tracelet_c =                 \
      tracelet_detail_c::gate();                                                                   \
  TRACELET_DETAIL_C(tracelet_detail_span, detail_begin_site, (tracelet_detail_site* site),         \
                    begin_site(*site))                                                             \
  TRACELET_DETAIL_C(tracelet_detail_span, begin, (char const* category, char const* name),         \
                    begin(category, name))                                                         \
  TRACELET_DETAIL_C(tracelet_detail_span, async, (char const* category, char const* name),         \
                    async(category, name))                                                         \
  TRACELET_DETAIL_C(void, end, (tracelet_detail_span span), end(span))                             \
  TRACELET_DETAIL_C(tracelet_detail_context, context, (tracelet_detail_span span), context(span))  \
  TRACELET_DETAIL_C(void, part_of, (tracelet_detail_span span, tracelet_detail_context whole),     \
                    add_whole(span, whole))                                                        \
  TRACELET_DETAIL_C(void, part_of_all,                                                             \
                    (tracelet_detail_span span, tracelet_detail_context const* wholes,             \
                     size_t count),                                                                \
                    add_wholes(span, wholes, count))                                               \
  TRACELET_DETAIL_C(tracelet_detail_usage, usage_begin, (tracelet_detail_span span),               \
                    usage_begin(span))                                                             \
  TRACELET_DETAIL_C(void, usage_end, (tracelet_detail_usage usage), usage_end(usage))              \
  TRACELET_DETAIL_C(void, arg_int, (tracelet_detail_span span, char const* key, int64_t value),    \
                    add(span, key, value))                                                         \
  TRACELET_DETAIL_C(void, arg_real, (tracelet_detail_span span, char const* key, double value),    \
                    add(span, key, value))                                                         \
  TRACELET_DETAIL_C(void, arg_text,                                                                \
                    (tracelet_detail_span span, char const* key, char const* text),                \
                    add(span, key, text))                                                          \
  TRACELET_DETAIL_C(void, arg_ints,                                                                \
                    (tracelet_detail_span span, char const* key, int64_t const* values,            \
                     size_t count),                                                                \
                    add_all(span, key, values, count))                                             \
  TRACELET_DETAIL_C(void, instant, (char const* category, char const* name),                       \
                    instant(category, name))                                                       \
  TRACELET_DETAIL_C(void, counter, (char const* category, char const* name, double value),         \
                    counter(category, name, value))                                                \
  TRACELET_DETAIL_C(void, value, (char const* category, char const* name, double value),           \
                    log(category, name, value))                                                    \
  TRACELET_DETAIL_C(void, tensor,                                                                  \
                    (char const* category, char const* name, void const* data, char const* type,   \
                     size_t rank, int64_t const* shape, int64_t const* strides),                   \
                    log_view(category, name, data, type, rank, shape, strides))                    \
  TRACELET_DETAIL_C(char const*, intern, (char const* text), intern(text))                         \
  TRACELET_DETAIL_C(void, thread_name, (char const* name), thread_name(name))                      \
  TRACELET_DETAIL_C(int, recording, (), calls::recording() ? 1 : 0)                                \
  TRACELET_DETAIL_C(void, start, (), set_switch(true))                                             \
  TRACELET_DETAIL_C(void, stop, (), set_switch(false))                                             \
  TRACELET_DETAIL_C(void, step, (), calls::step())                                                 \
  TRACELET_DETAIL_C(void, set_output, (char const* pattern), calls::set_output(pattern))           \
  TRACELET_DETAIL_C(void, set_metadata, (char const* key, char const* text),                       \
                    calls::set_metadata(key, text))                                                \
  TRACELET_DETAIL_C(int, set_filter, (char const* patterns), set_filter(patterns))                 \
  TRACELET_DETAIL_C(int, set_schedule, (char const* schedule), set_schedule(schedule))             \
  TRACELET_DETAIL_C(int, reserve, (size_t bytes), calls::reserve(bytes).code())                    \
  TRACELET_DETAIL_C(int, dump, (char const* path), calls::dump(path).code())                       \
  TRACELET_DETAIL_C(void, clear, (), calls::clear())                                               \
  TRACELET_DETAIL_C(int, handle_signals, (), calls::handle_signals().code())                       \
  TRACELET_DETAIL_C(int, shutdown, (), calls::shutdown().code())                                   \
  }                                                                                                \
  static_assert(true)
// clang-format on

// It is declared first, for -Wmissing-declarations.
#define TRACELET_DETAIL_C(result, name, parameters, ...)      \
  TRACELET_C_API result(tracelet_##name) parameters noexcept; \
  result(tracelet_##name) parameters noexcept { return tracelet_detail_c::__VA_ARGS__; }
#endif

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// The C functions that need more than a call of the same name in `T` or in `c_events`.
template <class T>
struct c_calls : c_events<typename T::policies> {
  using calls = T;
  using policies = typename T::policies;

  static constexpr std::uint32_t closed = 0, open = 1;

  /// What C code tests before it makes a call.
  static constexpr std::uint32_t const* gate() noexcept {
    if constexpr (!policies::enabled) {
      return &closed;
    } else if constexpr (!needs_switch<typename policies::filter> ||
                         trace_access<typename policies::key>::is_remote) {
      return &open;
    } else {
      return &trace_state<typename policies::key>::gate;
    }
  }

  static void add(tracelet_detail_span span, char const* key, auto content) noexcept {
    c_calls::annotate(span, key, capture(content));
  }
  static void add_all(tracelet_detail_span span, char const* key, std::int64_t const* values,
                      std::size_t count) noexcept {
    struct integers {
      std::int64_t const* first;
      std::size_t count;
      std::int64_t const* begin() const noexcept { return first; }
      std::size_t size() const noexcept { return count; }
    };
    add(span, key, integers{values, values != nullptr ? count : 0});
  }

  static void add_whole(tracelet_detail_span span, tracelet_detail_context whole) noexcept {
    if (whole.id != 0) c_calls::annotate_timeless(span, part_of(span_context{whole.id}));
  }
  static void add_wholes(tracelet_detail_span span, tracelet_detail_context const* wholes,
                         std::size_t count) noexcept {
    for (std::size_t at = 0; wholes != nullptr && at < count;) {
      span_context some[range_limit];
      std::size_t size = 0;
      while (size < range_limit && at < count) some[size++].id = wholes[at++].id;
      c_calls::annotate_timeless(span, part_of(std::span(some, size)));
    }
  }

  static void instant(char const* category, char const* text) noexcept {
    c_calls::template moment<site_kind::instant>(category, text);
  }
  static void counter(char const* category, char const* text, double sample) noexcept {
    c_calls::template moment<site_kind::counter>(category, text, arg<"value">(sample));
  }
  static void log(char const* category, char const* text, double content) noexcept {
    c_calls::template moment<site_kind::instant>(category, text, arg<"value">(content));
  }

  /// A tensor of an unknown type is logged by its shape.
  static void log_view(char const* category, char const* text, void const* data,
                       char const* type_text, std::size_t rank, std::int64_t const* shape,
                       std::int64_t const* strides) noexcept {
    c_calls::tensor_moment(category, text, [&] {
      tensor view(nullptr, dtype::u8, std::span(shape, shape != nullptr ? rank : 0),
                  std::span(strides, strides != nullptr ? rank : 0));
      for (int number = 0; number <= static_cast<int>(dtype::boolean); ++number) {
        if (as_text(type_text) != facts_of(static_cast<dtype>(number)).name) continue;
        view.type = static_cast<dtype>(number);
        view.data = data;
      }
      return view;
    });
  }

  static char const* intern(char const* text) noexcept {
    return std::string_view(T::intern(text)).data();
  }
  static void thread_name(char const* text) noexcept { name_thread<T>(text); }

  // C code is compiled without knowing the tracer, so the lack of a switch is no error.

  static void set_switch([[maybe_unused]] bool on) noexcept {
    if constexpr (policies::is_switched) on ? T::start() : T::stop();
  }
  static int set_filter([[maybe_unused]] char const* patterns) noexcept {
    if constexpr (policies::is_switched) return T::set_filter(patterns).code();
    return policies::enabled ? ENOTSUP : 0;
  }
  static int set_schedule([[maybe_unused]] char const* text) noexcept {
    if constexpr (policies::is_switched) return T::set_schedule(text).code();
    return policies::enabled ? ENOTSUP : 0;
  }
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet

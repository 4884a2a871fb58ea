// What python/tracelet/_hooks/ calls through ctypes. It cannot count on the package `tracelet`,
// since `record` runs any Python.

#include <chrono>

#include "operator_sites.hpp"

namespace tracelet::hooks {

extern "C" {

[[gnu::visibility("default")]] void tracelet_hooks_found(char const* runtime) noexcept {
  report_found(runtime);
}

[[gnu::visibility("default")]] void tracelet_hooks_step() noexcept { mark_step(); }

/// An `id` of 0 is this thread.
[[gnu::visibility("default")]] void tracelet_hooks_name_thread(std::uint32_t id,
                                                               char const* name) noexcept {
  id == 0 ? thread_names::give_own(name) : thread_names::give_other(id, name);
}

[[gnu::visibility("default")]] void tracelet_hooks_become_worker() noexcept {
  trace_access::request<&detail::services::name_files_as_child>(0U);
  detail::say_failure("a worker that is terminated will leave its trace unfinished: ",
                      trace::handle_signals());
}

/// The tracer says what goes wrong.
[[gnu::visibility("default")]] void tracelet_hooks_shutdown() noexcept {
  static_cast<void>(trace::shutdown());
}

/// A call of ONNX Runtime's session. `record` puts its nodes into this span by the wall clock, so
/// no pattern may filter it out.
[[gnu::visibility("default")]] detail::claimed tracelet_hooks_begin_call(
    char const* name, std::int64_t session) noexcept {
  using session_value = decltype(arg<session_key>(session));
  using clock_value = decltype(arg<wall_clock_key>(session));
  static constexpr auto schema =
      detail::concatenate(detail::label::schema, session_value::schema, clock_value::schema);
  detail::runtime_site const* const site =
      sites::of_category(detail::site_kind::span, session_category, schema.bytes());
  if (site == nullptr || !trace::recording()) return {};
  thread_names::apply();
  trace::thread_id();  // a thread's first event is slow, and must not lie between the two clocks
  std::int64_t const now_ns =
      std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
  return writer::append<detail::site_kind::span, detail::span_end_size>(
      site->words.head, nullptr, detail::make_label(name), arg<session_key>(session),
      arg<wall_clock_key>(now_ns));
}

[[gnu::visibility("default")]] void tracelet_hooks_end_call(detail::claimed span) noexcept {
  end_span(span);
}

}  // extern "C"
}  // namespace tracelet::hooks

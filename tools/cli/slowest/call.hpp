#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <tracelet/analysis/keyed_list.hpp>
#include <tracelet/analysis/read/thread_time.hpp>
#include <tracelet/event/thread_key.hpp>

#include "common/library.hpp"

namespace tracelet::cli {

/// What `usage()` says of a span, or sums of that. Chrome's thread time gives the first alone.
struct thread_usage {
  static std::optional<double> number(event const& e, std::string_view key) {
    field const* const found = e.find(key);
    bool const is_usable =
        found != nullptr && found->is_number() && found->as_real() >= 0 && found->as_real() < 1e19;
    return is_usable ? std::optional(found->as_real()) : std::nullopt;
  }

  static thread_usage of(event const& e) {
    auto const cpu_ns = number(e, "cpu_ns"), cpu_us = number(e, thread_length_key),
               waits = number(e, "waits");
    if (!cpu_ns && !cpu_us) return {};
    return {cpu_ns.value_or(1000 * cpu_us.value_or(0)),
            number(e, "faults").value_or(0),
            waits.value_or(0),
            number(e, "preemptions").value_or(0),
            true,
            waits.has_value()};
  }

  double cpu_ns = 0, faults = 0, waits = 0, preemptions = 0;
  bool has_time = false, has_counts = false;
};

/// The spans on which others nest: a thread's, or those of an async id.
struct call_lane {
  static call_lane of(event const& e) noexcept {
    bool const async = e.kind == event_kind::async_span;
    return {async ? e.id ^ fingerprint(e.pid, e.category) : thread_key(e), async};
  }

  bool operator==(call_lane const&) const = default;

  std::uint64_t key;
  bool async;
};

/// One call of a name that is asked about.
struct call {
  std::int64_t end_ns() const noexcept { return start_ns + duration_ns; }

  std::int64_t start_ns, duration_ns;
  std::uint64_t arrival;  // its number among the trace's spans
  call_lane lane;
  std::uint64_t thread;
};

}  // namespace tracelet::cli
